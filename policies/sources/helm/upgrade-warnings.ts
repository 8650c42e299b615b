// What a chart does at every upgrade, whatever changes.
import { named } from "../../explain/wording";
import { hasClaims } from "../../checks/storage/volumes";
import { snapshotsOf } from "../../inventory/snapshot";
import type { DesiredResource, Resource } from "../../model/resource";
import { keysOf, SEALED, textOf, type Value, valueAt, valuesAlong } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { Secret } from "../../providers/kubernetes/config";
import { StatefulSet } from "../../providers/kubernetes/workloads";
import type { Finding } from "../../rule";
import { upgradeOf } from "./join";
import { annotationOf, type ChartObject } from "./manifest";

/** With no delete policy, Helm deletes the last copy of a hook before it creates the next. */
const isDeletedFirst = (hook: ChartObject): boolean =>
  ["Deployment", "StatefulSet", "DaemonSet"].includes(hook.kind) &&
  /\b(?:pre|post)-upgrade\b/.test(annotationOf(hook, "helm.sh/hook") ?? "") &&
  (annotationOf(hook, "helm.sh/hook-delete-policy") ?? "before-hook-creation").trim() ===
    "before-hook-creation";

function hookedWorkload(plan: Plan, release: DesiredResource): Finding | undefined {
  const hook = upgradeOf(plan, release)?.hooks?.find(isDeletedFirst);
  if (!hook || valueAt(release.raw?.inputs as Value, ["disableWebhooks"]) === true) return undefined;
  return {
    id: "hook",
    resource: release,
    consequence: `Upgrading ${named(release)} deletes one of its ${hook.kind}s before it creates it again. Its pods all stop meanwhile.`,
    cause: `the chart marks that ${hook.kind} as a hook.`,
    fix: "take the annotation helm.sh/hook off it, or upgrade when a gap does no harm.",
    canBeDeliberate: true,
    onlyWarns: true,
  };
}

/** A certificate is meant to be made again. */
const IS_CERTIFICATE = /\.(?:crt|key|pem)$/;

/** A value that differs between two renderings reads as sealed. */
const randomKeysOf = ({ inputs }: Resource): string[] =>
  ["data", "stringData"].flatMap((field) =>
    keysOf(valueAt(inputs, [field])).filter(
      (key) => valueAt(inputs, [field, key]) === SEALED && !IS_CERTIFICATE.test(key),
    ),
  );

/** It reads the whole Secret, unless it names single keys of it. */
function readsAnyOf({ inputs }: Resource, secret: Resource, keys: readonly string[]): boolean {
  const own = valuesAlong(inputs, "spec.template.spec.containers.env.valueFrom.secretKeyRef").filter(
    (reference) => valueAt(reference, ["name"]) === valueAt(secret.inputs, ["metadata", "name"]),
  );
  return (
    own.length === 0 || own.some((reference) => keys.includes(textOf(valueAt(reference, ["key"])) ?? ""))
  );
}

function newPassword(plan: Plan, secret: DesiredResource): Finding | undefined {
  const release = plan.deployed.get(secret.renderedBy);
  const keys =
    release && plan.priorOf(secret) && upgradeOf(plan, release)?.usesLookup === false
      ? randomKeysOf(secret)
      : [];
  if (keys.length === 0) return undefined;
  const { after } = snapshotsOf(plan);
  const reader = after
    .users(after.keyOf(secret), StatefulSet)
    .find((set) => after.isOfToday(set) && hasClaims(set) && readsAnyOf(set, secret, keys));
  if (!reader) return undefined;
  return {
    id: "password",
    resource: secret,
    consequence: `This upgrade puts a new random value in ${named(secret)}, which ${named(reader)} reads. The data on its volumes may still need the old one.`,
    cause: "that value differs each time, and the chart has no lookup to keep the deployed one.",
    fix: "give the deployed password in the chart's values, or point the chart at a Secret of your own.",
    onlyWarns: true,
  };
}

export const upgradeWarnings = (plan: Plan): Finding[] =>
  [
    ...plan.program.of(Release).map((release) => hookedWorkload(plan, release)),
    ...plan.program.of(Secret).map((secret) => newPassword(plan, secret)),
  ].filter((finding) => finding !== undefined);
