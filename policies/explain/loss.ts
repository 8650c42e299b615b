import { phrase, setting } from "../formats/phrase";
import { victimOf } from "../inventory/twins";
import type { Explanation } from "../model/explanation";
import type { DeployedResource, Resource } from "../model/resource";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { lookAlikeOf } from "../plan/renames";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { isAutoNamed } from "../providers/kubernetes/model";
import { KubernetesObject } from "../providers/kubernetes/object";
import { optionOn } from "./option-fix";
import { explainObjectRename, explainRename } from "./rename";
import { isWorthRetaining, safeRemoval, safeReplacement } from "./safe-change";
import { explainCause } from "./step";
import { clusterName, listed, named, quoted, sentences } from "./wording";

/** What two resources share if one is the other under a new name. Their providers make up another name for each. */
function likenessOf(resource: Resource, madeUp: readonly string[]): string {
  const isAutoNamedObject = KubernetesObject.is(resource) && isAutoNamed(resource);
  const ignored = [...madeUp, ...(isAutoNamedObject ? ["metadata"] : [])];
  return JSON.stringify([
    resource.type,
    Object.entries(resource.inputs).filter(([input]) => !ignored.includes(input)),
  ]);
}

const newcomersLike = perPlanState((plan, madeUp: string) => {
  const newcomers = plan.program.all().filter((desired) => !plan.priorOf(desired));
  return new Set(newcomers.map((each) => likenessOf(each, madeUp.split(","))));
});

/** An alias helps only if a new resource has the same inputs. */
const mayBeRenamed = (plan: Plan, prior: DeployedResource): boolean =>
  newcomersLike(plan, prior.defaulted.join()).has(likenessOf(prior, prior.defaulted));

/** Why a resource goes, how to keep it, and how to make the change safely if it is meant. */
export function explainLoss(plan: Plan, loss: Loss): Explanation {
  const { prior } = loss;
  if (loss.op === "replace") {
    const { cause, fix } = explainCause(plan, loss);
    return {
      cause: phrase`${named(prior)} is replaced because ${cause}`,
      fix: sentences(fix, safeReplacement(loss)),
    };
  }
  const twin = victimOf(plan, loss);
  if (twin && !plan.priorOf(twin)) return explainRename(plan, prior, twin);
  const alike = lookAlikeOf(plan, prior);
  const renamed = alike ? explainRename(plan, prior, alike) : explainObjectRename(plan, prior);
  if (renamed) return renamed;
  const outermost = plan
    .ancestorsOf(prior)
    .filter((ancestor) => stepOf(plan, ancestor).op === "delete")
    .pop();
  const retain = outermost
    ? phrase`${setting("retainOnDelete", true)} on it`
    : optionOn(plan, prior, "retainOnDelete", "it");

  return {
    cause: `${named(prior)} is no longer in the program${outermost ? `, nor is its parent ${quoted(outermost)}` : ""}.`,
    fix: sentences(
      "if that was not meant, put it back.",
      mayBeRenamed(plan, prior) && "If you only renamed it, give it an alias.",
      safeRemoval(prior),
      isWorthRetaining(prior) && phrase`To keep it and stop managing it, first deploy ${retain}.`,
    ),
  };
}

/** Such as `node group "workers" and cluster "prod"`. */
export const allNamed = (plan: Plan, resources: readonly Resource[]): string =>
  listed([...new Set(resources.map((each) => (Cluster.is(each) ? clusterName(plan, each) : named(each))))]);

/** The same, in words that take a verb in the singular. */
export const eachNamed = (plan: Plan, resources: readonly Resource[]): string =>
  `${new Set(resources.map(named)).size > 1 ? "each of " : ""}${allNamed(plan, resources)}`;

export const OTHER_STACKS = "Anything that is set up outside the stacks that were read was not checked.";

/** Only the cluster can show that nothing uses a shared object. */
export const CLUSTER_UNREAD =
  "The cluster was not checked for objects that Argo CD, Flux, Helm or an operator has deployed.";

/** The fix for the loss of something whose users the pack cannot see. `command` lists them. */
export const lookFirst = (command: string): string =>
  `run \`${command}\`. If anything still uses it, keep it until nothing does.`;

export const explainUnseenUsers = (plan: Plan, loss: Loss, command: string): Explanation => ({
  cause: explainLoss(plan, loss).cause,
  fix: lookFirst(command),
});
