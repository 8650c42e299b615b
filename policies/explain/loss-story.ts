import { clusterAt, type Site } from "../locate/site";
import { victimOf } from "../world/twins";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { lookAlikeOf } from "../plan/renames";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import type { Story } from "../rule";
import { optionOn } from "./option-fix";
import { objectRenameStory, renameStory } from "./rename-story";
import { causeStory } from "./step-story";
import { clusterName, listed, named, quoted } from "./wording";

/** Why a resource goes, and how to keep it. */
export function lossStory(plan: Plan, loss: Loss): Story {
  const { prior } = loss;
  if (loss.op === "replace") {
    const { cause, fix } = causeStory(plan, loss);
    return { cause: `${named(prior)} is replaced because ${cause}`, fix };
  }
  const twin = victimOf(plan, loss);
  if (twin && !plan.priorOf(twin)) return renameStory(plan, prior, twin);
  const alike = lookAlikeOf(plan, prior);
  const renamed = alike ? renameStory(plan, prior, alike) : objectRenameStory(plan, prior);
  if (renamed) return renamed;
  const outermost = plan
    .ancestorsOf(prior)
    .filter((ancestor) => stepOf(plan, ancestor).op === "delete")
    .pop();
  const retain = outermost ? "retainOnDelete: true on it" : optionOn(plan, prior, "retainOnDelete", "it");
  return {
    cause: `${named(prior)} is no longer in the program${outermost ? `, nor is its parent ${quoted(outermost)}` : ""}.`,
    fix: `put it back. If you renamed it, give it an alias. To stop managing it, first deploy ${retain}.`,
  };
}

export function siteName(plan: Plan, site: Site | undefined): string {
  const cluster = clusterAt(plan, site);
  return cluster ? clusterName(plan, cluster) : "a cluster of another stack";
}

/** Such as `node group "workers" and cluster "prod"`. */
export const allNamed = (plan: Plan, resources: readonly Resource[]): string =>
  listed([...new Set(resources.map((each) => (Cluster.is(each) ? clusterName(plan, each) : named(each))))]);

export const OTHER_STACKS = "The pack has not seen every other stack.";
