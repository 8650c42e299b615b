// Asks the API server whether it would take what a release's upgrade changes. Helm's own dry run does not.
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { isRecord } from "../../formats/parsed";
import { inventoryOf } from "../../inventory/inventory";
import type { DesiredResource } from "../../model/resource";
import { SEALED } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { identityOf, kindOf, KubernetesObject } from "../../providers/kubernetes/object";
import { pathOf } from "../../run/cluster-reader";
import { type ClusterReading, isFirstAsk } from "./readings";

const MOST_DRY_RUNS = 200;

/** The fields that the API server refuses. With none, it takes the object. */
const refusals = new WeakMap<DesiredResource, readonly string[]>();

/** Undefined if there was no dry run, as when this identity may not write. */
export const refusedFieldsOf = (object: DesiredResource): readonly string[] | undefined =>
  refusals.get(object);

const invalidSchema = v.object({
  details: v.object({
    causes: v.pipe(v.array(v.object({ field: v.optional(v.string(), "") })), v.nonEmpty()),
  }),
});

/** The JSON merge patch from one rendering to the next. As in Helm's upgrade, what the chart does not change stays. */
function patchBetween(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return after ?? null;
  return Object.fromEntries(
    Object.keys({ ...before, ...after })
      .filter((key) => !isDeepStrictEqual(before[key], after[key]))
      .map((key) => [key, patchBetween(before[key], after[key])]),
  );
}

const hasSealedPart = (value: unknown): boolean =>
  value === SEALED ||
  (typeof value === "object" && value !== null && Object.values(value).some(hasSealedPart));

/** The answer to a dry run holds the object, so there is none of a Secret or a ConfigMap. */
export const upgradedObjects = (plan: Plan): DesiredResource[] =>
  plan.program
    .of(KubernetesObject)
    .filter(
      (object) =>
        object.renderedBy && !object.inRelease && !/:core\/v1:(?:Secret|ConfigMap)$/.test(object.type),
    )
    .filter((object) => !isDeepStrictEqual(plan.priorOf(object)?.raw?.inputs, object.raw?.inputs))
    .filter((object) => !hasSealedPart(object.raw?.inputs))
    .slice(0, MOST_DRY_RUNS);

export async function dryRun(plan: Plan, reading: ClusterReading, object: DesiredResource): Promise<void> {
  const { reader } = reading;
  if (!isFirstAsk(reading, `dry run ${object.urn}`)) return;
  const [, group = "", version = ""] = /^kubernetes:(?:core|([^/]*))\/([^:]*):/.exec(object.type) ?? [];
  if (!(await reader.groups())?.get(group)?.includes(version)) return;
  const resource = (await reader.resourcesOf(group, version))?.find(({ kind }) => kind === kindOf(object));
  const rendered = object.raw?.inputs;
  if (!resource || !isRecord(rendered)) return;
  const namespace = resource.isNamespaced ? inventoryOf(plan).namespaceOf(object) : undefined;
  const prior = plan.priorOf(object);
  const answer = await reader.send(
    prior
      ? {
          path: pathOf(group, version, namespace, resource.plural, identityOf(prior.id).name),
          dryRun: { method: "PATCH", body: patchBetween(prior.raw?.inputs, rendered) as object },
        }
      : {
          path: pathOf(group, version, namespace, resource.plural),
          dryRun: { method: "POST", body: rendered },
        },
  );
  if (answer && answer.status < 300) refusals.set(object, []);
  // Its messages may quote a value, and so may what a field's path has in brackets.
  const invalid = v.safeParse(invalidSchema, answer?.status === 422 && answer.body);
  if (invalid.success)
    refusals.set(object, [
      ...new Set(invalid.output.details.causes.map(({ field }) => field.replace(/\[.*/s, "") || "content")),
    ]);
}
