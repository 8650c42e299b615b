// Reads one cluster: paged lists, with retries and limits. It keeps what it could not read, and never throws for that.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import * as v from "valibot";
import type { Problem } from "../model/explanation";
import type { ApiAnswer, ApiRequest, Send } from "./cluster-connection";
import { ClusterUnread, NoContext } from "./cluster-login";

export const MOST_OBJECTS = 200_000;
export const MOST_READING_SECONDS = 120;
const PAGE_SIZE = 500;
const MOST_TRIES = 5;
const AT_A_TIME = 4;

/** What the API calls a resource. The core group is "". */
export interface ApiResource {
  readonly group: string;
  readonly plural: string;
  readonly kind: string;
}

export interface ListOptions {
  readonly namespace?: string;
  /** `names` is for kinds whose data the pack must not be sent: an annotation may hold a copy of it. */
  readonly form?: "metadata" | "names";
  readonly labelSelector?: string;
  /** It can only settle a doubt that has been said already, so a refusal is no news. */
  readonly isOptional?: boolean;
}

const ACCEPTS = {
  metadata: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
  names: "application/json;as=Table;g=meta.k8s.io;v=v1",
};

const groupsSchema = v.object({
  groups: v.array(v.object({ name: v.string(), versions: v.array(v.object({ version: v.string() })) })),
});
const resourcesSchema = v.object({
  resources: v.nullish(
    v.array(
      v.object({
        name: v.string(),
        kind: v.string(),
        namespaced: v.boolean(),
        verbs: v.nullish(v.array(v.string()), []),
      }),
    ),
    [],
  ),
});
const pageSchema = v.object({
  metadata: v.object({ continue: v.optional(v.string()) }),
  items: v.nullish(v.array(v.unknown()), []),
  rows: v.nullish(v.array(v.object({ cells: v.array(v.unknown()) })), []),
});

export type Served = ApiResource & { readonly isNamespaced: boolean; readonly verbs: readonly string[] };

export const pathOf = (group: string, version: string, namespace?: string, ...rest: string[]): string =>
  [
    group ? "/apis" : "/api",
    ...[group || [], version, namespace ? ["namespaces", namespace] : [], rest]
      .flat()
      .map(encodeURIComponent),
  ].join("/");

export class ClusterReader {
  /** Why nothing more can be read. */
  problem?: Problem;
  /** It has no context in this machine's kubeconfig. */
  lacksContext = false;
  /** What this identity may not list. */
  readonly refused: (ApiResource & Pick<ListOptions, "isOptional">)[] = [];
  /** What the server failed to give, though it gave the rest. */
  readonly failed = new Set<string>();
  private connection?: Promise<Send>;
  private versions?: Promise<ReadonlyMap<string, string[]> | undefined>;
  private readonly served = new Map<string, Promise<Served[] | undefined>>();
  private readonly inTurn = pLimit(AT_A_TIME);
  private objects = 0;
  private milliseconds = 0;

  constructor(private readonly open: () => Promise<Send>) {}

  /** Undefined once there is a `problem`. */
  async send(request: ApiRequest): Promise<ApiAnswer | undefined> {
    for (let tries = 1; ; tries++) {
      const answer = await this.inTurn(() => this.sendOnce(request));
      if (answer?.status !== 429) return answer;
      if (tries === MOST_TRIES)
        return this.giveUp({
          cause: `it answered 429 (too many requests) ${MOST_TRIES} times.`,
          fix: "preview again when it is less busy.",
        });
      await sleep(Math.min(answer.retryAfterSeconds ?? 1, 2) * 1000);
    }
  }

  private async sendOnce(request: ApiRequest): Promise<ApiAnswer | undefined> {
    if (this.problem) return undefined;
    if (this.milliseconds > MOST_READING_SECONDS * 1000)
      return this.giveUp({
        cause: `its requests took more than the limit of ${MOST_READING_SECONDS} s.`,
        fix: BY_KUBECTL,
      });
    const start = performance.now();
    try {
      const answer = await (await (this.connection ??= this.open()))(request);
      if (answer.status !== 401) return answer;
      return this.giveUp({
        cause: "it refused the kubeconfig's credentials (401).",
        fix: "give that identity access to the cluster.",
      });
    } catch (error) {
      if (!(error instanceof ClusterUnread)) throw error;
      this.lacksContext = error instanceof NoContext;
      return this.giveUp(error.problem);
    } finally {
      this.milliseconds += performance.now() - start;
    }
  }

  private giveUp(problem: Problem): undefined {
    this.problem ??= problem;
    return undefined;
  }

  /** The versions of each API group, the preferred one first. Every other request waits for this one. */
  groups(): Promise<ReadonlyMap<string, string[]> | undefined> {
    return (this.versions ??= this.send({ path: "/apis" }).then((answer) => {
      const read = v.safeParse(groupsSchema, answer?.body);
      if (!read.success)
        return (
          answer &&
          this.giveUp({
            cause: `it did not list its APIs (${answer.status}).`,
            fix: "check that `kubectl api-versions` works with that kubeconfig.",
          })
        );
      const groups = read.output.groups.map(
        ({ name, versions }) => [name, versions.map(({ version }) => version)] as const,
      );
      return new Map([["", ["v1"]], ...groups]);
    }));
  }

  /** What one version of a group serves. */
  resourcesOf(group: string, version: string): Promise<Served[] | undefined> {
    const path = pathOf(group, version);
    const known =
      this.served.get(path) ??
      this.send({ path }).then((answer) => {
        const read = v.safeParse(resourcesSchema, answer?.status === 200 && answer.body);
        if (answer && !read.success) this.failed.add(`${group}/${version}`);
        if (!read.success) return undefined;
        return read.output.resources
          .filter(({ name }) => !name.includes("/"))
          .map(({ name, kind, namespaced, verbs }) => ({
            group,
            plural: name,
            kind,
            isNamespaced: namespaced,
            verbs,
          }));
      });
    this.served.set(path, known);
    return known;
  }

  /** What `keep` makes of each object. None if the cluster has no such kind, and undefined if it could not be listed. */
  async list<Kept>(
    resource: ApiResource,
    options: ListOptions,
    keep: (object: unknown, version: string) => Kept | undefined,
  ): Promise<Kept[] | undefined> {
    const groups = await this.groups();
    if (!groups) return undefined;
    for (const version of groups.get(resource.group) ?? []) {
      const listed = await this.listVersion(resource, version, options, keep);
      if (listed !== "not served") return listed;
    }
    return [];
  }

  private async listVersion<Kept>(
    resource: ApiResource,
    version: string,
    { namespace, form, labelSelector, isOptional }: ListOptions,
    keep: (object: unknown, version: string) => Kept | undefined,
  ): Promise<Kept[] | "not served" | undefined> {
    let kept: Kept[] = [];
    let token: string | undefined;
    for (let restarts = 0; ;) {
      const query = new URLSearchParams({
        limit: `${PAGE_SIZE}`,
        ...(token && { continue: token }),
        ...(labelSelector && { labelSelector }),
        ...(form === "names" && { includeObject: "None" }),
      });
      const path = `${pathOf(resource.group, version, namespace, resource.plural)}?${query.toString()}`;
      const answer = await this.send({ path, accept: form && ACCEPTS[form] });
      if (!answer) return undefined;
      if (answer.status === 404 && !token) return "not served";
      // The page token has expired, and only a new list is consistent.
      if (answer.status === 410 && ++restarts < MOST_TRIES) {
        kept = [];
        token = undefined;
        continue;
      }
      const page = v.safeParse(pageSchema, answer.status === 200 && answer.body);
      if (!page.success) {
        if (answer.status === 403) this.refused.push({ ...resource, isOptional });
        else this.failed.add(resource.plural);
        return undefined;
      }
      const { items, rows, metadata } = page.output;
      const objects = [...items, ...rows.map(({ cells: [name] }) => ({ metadata: { name, namespace } }))];
      if ((this.objects += objects.length) > MOST_OBJECTS)
        return this.giveUp({
          cause: `it has more than the limit of ${MOST_OBJECTS} objects to read.`,
          fix: BY_KUBECTL,
        });
      kept.push(...objects.flatMap((object) => keep(object, version) ?? []));
      token = metadata.continue;
      if (!token) return kept;
    }
  }
}

const BY_KUBECTL = "check with `kubectl` that nothing uses what this update removes.";
