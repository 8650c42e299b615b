// `eks-guard up --verify`: waits for what was healthy before the update to be healthy again.
import { setTimeout as sleep } from "node:timers/promises";
import { isElsewhere } from "../../policies/inventory/cluster-id";
import type { Problem } from "../../policies/model/explanation";
import { Plan } from "../../policies/plan/plan";
import { providers } from "../../policies/providers";
import { Release } from "../../policies/providers/kubernetes/cluster-wide";
import { groupAndKind, identityOf, KubernetesObject } from "../../policies/providers/kubernetes/object";
import { contentsOfRelease } from "../../policies/providers/kubernetes/release-contents";
import { connect, type Connect } from "../../policies/run/cluster-connection";
import { askCli, type Cli } from "../../policies/run/export-command";
import { findProject } from "../../policies/run/project";
import { runWithNoEngine } from "../../policies/run/run";
import { readExports } from "../../policies/run/state-reader";
import { type LiveCluster, liveClusters, readerFor } from "../../policies/sources/live/clusters";
import { gapsOf } from "../../policies/sources/live/gaps";
import { commandProgress } from "../progress";
import { type ClusterHealth, healthOf, unhealthySince } from "./health";

export interface Verification {
  readonly result: "healthy" | "unhealthy" | "could-not-check";
  /** Each names an object, and says what is wrong with it. */
  readonly unhealthy: readonly string[];
  /** What could not be read. */
  readonly gaps: readonly Problem[];
}

const SECONDS_BETWEEN_LOOKS = 5;
/** Right after an update, controllers may not have acted on it yet. */
const HEALTHY_LOOKS = 2;

/** The stack as it is deployed now. Its providers say how to reach its clusters. */
async function deployedPlan(cli: Cli, stack: string | undefined): Promise<Plan> {
  const { directory } = cli;
  const run = { ...runWithNoEngine("preview"), directory, project: findProject(directory) };
  const state = await readExports(
    (showSecrets) => askCli(cli, ["stack", "export"], stack ? [`--stack=${stack}`] : [], showSecrets),
    providers,
  );
  return new Plan(providers, run, state);
}

/** Its Kubernetes objects and those of its releases, as `<groupAndKind> <id>`. */
const objectsOf = ({ deployed }: Plan): Set<string> =>
  new Set([
    ...deployed.of(KubernetesObject).map(({ type, id }) => `${groupAndKind(type)} ${id}`),
    ...deployed
      .of(Release)
      .flatMap((release) =>
        contentsOfRelease(release).flatMap(({ kind, name }) => [
          `${kind} ${name}`,
          `${kind} ${identityOf(release.id).namespace ?? ""}/${name}`,
        ]),
      ),
  ]);

async function look(
  cluster: LiveCluster,
  open: Connect,
): Promise<{ health?: ClusterHealth; gaps: Problem[] }> {
  const reader = readerFor(cluster, open, process.env);
  const health = await healthOf(reader);
  return { health: reader.problem ? undefined : health, gaps: gapsOf({ cluster, reader }) };
}

export class Verifier {
  private constructor(
    private readonly cli: Cli,
    private readonly stack: string | undefined,
    private readonly first: Plan,
    private readonly before: ReadonlyMap<string, ClusterHealth>,
    private readonly gaps: readonly Problem[],
  ) {}

  /** Looks at each cluster of the stack, before the update. */
  static async start(cli: Cli, stack: string | undefined): Promise<Verifier> {
    const plan = await deployedPlan(cli, stack);
    const looks = await Promise.all(
      liveClusters(plan).map(async (cluster) => ({ cluster, ...(await look(cluster, connect)) })),
    );
    const before = new Map(
      looks.flatMap(({ cluster, health }) => (health ? [[cluster.clusterId, health] as const] : [])),
    );
    const gaps = [
      plan.state.problem ?? (looks.length === 0 ? NO_CLUSTER : []),
      ...looks.map((each) => each.gaps),
    ].flat();
    return new Verifier(cli, stack, plan, before, gaps);
  }

  async finish(minutes: number, isStackRemoved = false): Promise<Verification> {
    const { before, gaps, first, cli } = this;
    console.error(`eks-guard: waiting up to ${minutes} min for the cluster to be as healthy as it was.`);
    if (before.size === 0) return { result: "could-not-check", unhealthy: [], gaps };
    const deadline = Date.now() + minutes * 60_000;
    const plan = isStackRemoved ? first.holding([]) : await deployedPlan(cli, this.stack);
    if (!plan.state.resources)
      return { result: "could-not-check", unhealthy: [], gaps: [...gaps, plan.state.problem ?? []].flat() };
    const declared = objectsOf(first);
    const kept = objectsOf(plan);
    const isRemoved = (object: string): boolean => declared.has(object) && !kept.has(object);
    const unhealthyOn = async (cluster: LiveCluster): Promise<string[]> => {
      const old = before.get(cluster.clusterId);
      if (!old) return [];
      const { health, gaps: unread } = await look(cluster, connect);
      if (health?.unread.every((plural) => old.unread.includes(plural)))
        return unhealthySince(old, health, isRemoved);
      // It could be read before the update, so the update may be what broke that.
      return unread.map(({ cause }) => `The API server: ${cause}`);
    };
    // A cluster that the update has taken out of the stack is not looked at. One that the stack only deployed to is.
    const now = liveClusters(plan);
    const left = liveClusters(first).filter(
      ({ clusterId }) => isElsewhere(first, clusterId) && !now.some((each) => each.clusterId === clusterId),
    );
    const clusters = [...now, ...left];
    const progress = commandProgress();
    for (let healthyLooks = 0; ;) {
      const unhealthy = (await Promise.all(clusters.map(unhealthyOn))).flat();
      healthyLooks = unhealthy.length > 0 ? 0 : healthyLooks + 1;
      const isOver = Date.now() >= deadline || cli.signal?.aborted;
      if (healthyLooks >= HEALTHY_LOOKS || isOver) {
        progress.end();
        return { result: unhealthy.length > 0 ? "unhealthy" : "healthy", unhealthy, gaps };
      }
      progress.set(`verifying, with ${unhealthy.length} not healthy yet`);
      const wait = Math.min(SECONDS_BETWEEN_LOOKS * 1000, deadline - Date.now());
      await sleep(wait, undefined, { signal: cli.signal }).catch(() => undefined);
    }
  }
}

const NO_CLUSTER: Problem = {
  cause: "the stack had no cluster and no Kubernetes provider before this update.",
  fix: "leave out --verify for a first deployment.",
};
