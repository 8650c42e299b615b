import { input, phrase, quote, setting } from "../formats/phrase";
import { isLeftBehind, renamedCluster } from "../inventory/cluster-fate";
import type { Explanation } from "../model/explanation";
import type { Deployed } from "../model/resource";
import { at, type Value, valueAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { replacementOf } from "../plan/predict";
import type { Replace } from "../plan/step";
import { isNative } from "../providers/aws/aws-type";
import { Cluster, CREATOR_FLAG } from "../providers/aws/cluster";
import { pageAt } from "../run/pages";
import { otherStackFix, referenceBehind } from "./other-stack";
import { explainRename } from "./rename";
import { explainCause } from "./step";
import { clusterName } from "./wording";

const IF_MEANT = `To replace the cluster on purpose, follow ${pageAt("guides/replacing-a-cluster.md")}.`;

export const KEEP_CREATOR = phrase`set ${setting("bootstrapClusterCreatorAdminPermissions", true)} in ${input("accessConfig")}.`;

export const explainRegion = (plan: Plan, cluster: Cluster): Explanation => ({
  cause: `${clusterName(plan, cluster)} is replaced because its provider's region changes.`,
  fix: `restore the region of its AWS provider. ${IF_MEANT}`,
});

export function explainClusterReplacement(plan: Plan, step: Replace<Cluster>): Explanation {
  const { desired: cluster, cause: replacement } = step;
  const subject = clusterName(plan, cluster);
  if (replacement.kind === "requested") {
    const fix = `leave it out of --replace, or run \`pulumi state untaint\` on it. ${IF_MEANT}`;
    return { cause: `${subject} is replaced because --replace or a taint asks for it.`, fix };
  }
  if (replacement.kind === "provider" && !replacement.byOldCli) return explainRegion(plan, cluster);
  if (replacement.kind === "outputs") {
    const fix = `undo the change that \`pulumi preview --diff\` shows on the cluster or its AWS provider. ${IF_MEANT}`;
    return { cause: `${subject} is replaced: the preview shows it with a new ARN and endpoint.`, fix };
  }
  if (replacement.kind !== "input") {
    const { cause, fix } = explainCause(plan, step);
    return { cause: phrase`${subject} is replaced because ${cause}`, fix: phrase`${fix} ${IF_MEANT}` };
  }
  const { path, unknown } = replacement;
  const property = input(path);
  if (path.join(".") === CREATOR_FLAG && valueAt(cluster.inputs, path) === undefined && !isNative(cluster)) {
    return {
      cause: `${subject} is replaced because accessConfig lacks bootstrapClusterCreatorAdminPermissions, which then counts as false.`,
      fix: phrase`${KEEP_CREATOR} ${IF_MEANT}`,
    };
  }
  const reference = unknown ? undefined : referenceBehind(plan, cluster, path[0]);
  if (reference)
    return {
      cause: phrase`${subject} is replaced because ${property} changes, and came from stack ${quote(reference.id)}.`,
      fix: phrase`${otherStackFix(reference, phrase`write the deployed value of ${property} here.`)} ${IF_MEANT}`,
    };
  if (!unknown)
    return {
      cause: phrase`${subject} is replaced because ${property} changes.`,
      fix: phrase`restore ${property} to its deployed value. ${IF_MEANT}`,
    };
  return {
    cause: phrase`${subject} is replaced because ${property} is unknown: it comes from a resource that this update creates or replaces.`,
    fix: phrase`keep the resource that ${property} came from; if you renamed it, give it an alias. ${IF_MEANT}`,
  };
}

export function explainClusterDeletion(plan: Plan, prior: Deployed<Cluster>): Explanation {
  const renamed = renamedCluster(plan, prior);
  if (renamed) return explainRename(plan, prior, renamed);
  return {
    cause: `${clusterName(plan, prior)} is no longer in the program.`,
    fix: phrase`put it back. To stop managing it, or to read it with .get() instead, first deploy ${setting("retainOnDelete", true)} on it. To take it down on purpose, follow ${pageAt("guides/taking-a-cluster-down.md")}.`,
  };
}

/** Why the stack leaves this cluster behind, if it does; or why it has this new one, if that is the old one renamed. */
export function explainCluster(plan: Plan, cluster: Cluster | undefined): Explanation | undefined {
  if (!cluster) return undefined;
  const prior =
    plan.pairOf(cluster).prior ??
    plan.deployed.of(Cluster).find((old) => renamedCluster(plan, old) === cluster);
  if (!prior || !isLeftBehind(plan, prior)) return undefined;
  const replacement = replacementOf(plan, prior);
  return replacement ? explainClusterReplacement(plan, replacement) : explainClusterDeletion(plan, prior);
}

const caOf = ({ outputs }: Cluster): Value =>
  at(outputs, "certificateAuthority", "data") ?? outputs.certificateAuthorityData;

/** The explanation of a deployed cluster whose CA is missing both from state and, so far, from this run. */
export function explainMissingCa(plan: Plan, cluster: Cluster | undefined): Explanation | undefined {
  const { prior, desired } = cluster ? plan.pairOf(cluster) : {};
  const deployed = desired?.outputsFrom === "audit" ? desired : prior;
  if (!deployed || caOf(deployed) || (desired && caOf(desired))) return undefined;
  return {
    cause: `the state of ${clusterName(plan, deployed)} has no certificate authority.`,
    fix: `run \`pulumi refresh\`, which reads it from AWS again. If that fails, see ${pageAt("guides/recovery.md")}.`,
  };
}
