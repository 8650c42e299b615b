import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { ResourceType } from "../model/resource-type";
import { textOf } from "../model/value";
import { groupBy, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import type { Cluster } from "../providers/aws/cluster";
import { rendersToYaml } from "../providers/kubernetes/provider";
import { survivingCluster } from "./cluster-fate";
import { clusterOfMember, clusterOfObject, type Member, type MemberType } from "./clusters";

/** A cluster of this stack or, for one that another stack manages, its name. */
export type Site = Cluster | string;

export const siteOf = (plan: Plan, member: Member): Site =>
  clusterOfMember(plan, member) ?? textOf(member.inputs.clusterName) ?? "";
export const clusterAt = (site: Site | undefined): Cluster | undefined =>
  typeof site === "string" ? undefined : site;

/** Whether the rest of the cluster may well be in another stack. */
export const isElsewhere = (site: Site): boolean =>
  typeof site === "string" || (site.side === "deployed" && site.external);

/** Whether the cluster itself goes in this update. Its own rules then tell that story, and the others are silent. */
export function isDoomed(plan: Plan, site: Site | undefined): boolean {
  const cluster = clusterAt(site);
  return (
    cluster !== undefined && plan.pairOf(cluster).prior !== undefined && !survivingCluster(plan, cluster)
  );
}

const deployedBySite = perPlanState((plan, type: MemberType) =>
  groupBy(plan.deployed.of(type), (member) => siteOf(plan, member)),
);
const declaredBySite = perPlanState((plan, type: MemberType) =>
  groupBy(plan.program.of(type), (member) => siteOf(plan, member)),
);

export const deployedAt = <Type extends MemberType>(
  plan: Plan,
  type: Type,
  site: Site,
): (DeployedResource & FieldsOf<Type>)[] =>
  (deployedBySite(plan, type).get(site) ?? []) as (DeployedResource & FieldsOf<Type>)[];
export const declaredAt = <Type extends MemberType>(
  plan: Plan,
  type: Type,
  site: Site,
): (DesiredResource & FieldsOf<Type>)[] =>
  (declaredBySite(plan, type).get(site) ?? []) as (DesiredResource & FieldsOf<Type>)[];

const objectsByCluster = perPlanState((plan, type: ResourceType) =>
  groupBy(plan.latestOf(type), (object) => clusterOfObject(plan, object)),
);

/** The Kubernetes objects on a cluster of this stack: as declared or, failing that, as deployed. */
export function objectsAt<Type extends ResourceType>(
  plan: Plan,
  type: Type,
  site: Site | undefined,
): (Resource & FieldsOf<Type>)[] {
  const cluster = clusterAt(site);
  return (cluster && objectsByCluster(plan, type).get(cluster)) ?? [];
}

/** An object's loss, unless its whole cluster goes or only an unknown provider calls for it. */
export function lossOnCluster<R extends Resource>(plan: Plan, object: R): Loss<R> | undefined {
  const loss = ownLossOf(plan, object);
  const isMoot =
    loss && (rendersToYaml(plan.providerOf(loss.prior)) || isDoomed(plan, clusterOfObject(plan, loss.prior)));
  return isMoot ? undefined : loss;
}
