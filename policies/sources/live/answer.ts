// Lists what a query asks for.
import type { Query } from "../../model/query";
import type { DeployedResource, Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { Crd, Namespace } from "../../providers/kubernetes/cluster-wide";
import { AwsAuth } from "../../providers/kubernetes/config";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import type { ApiResource, ListOptions, Served } from "../../run/cluster-reader";
import { API_RESOURCES, formOf, holdsData, PODS } from "./kinds";
import { OTHER_PODS, toFound } from "./objects";
import { type ClusterReading, isFirstAsk } from "./readings";

/** These say nothing of what a namespace holds: they are records, or Kubernetes derives them. */
const NO_CONTENTS = /^(?:events|endpoints|leases|ciliumendpoints)$/;
const isDerived = ({ group, plural }: ApiResource): boolean =>
  NO_CONTENTS.test(plural) || group.endsWith("metrics.k8s.io");

/** False if it could not be listed. */
async function list(
  plan: Plan,
  { reader, cluster, found }: ClusterReading,
  resource: ApiResource,
  { namespace, isOptional }: Pick<ListOptions, "namespace" | "isOptional"> = {},
  isWanted: (object: Resource) => boolean = (): boolean => true,
): Promise<boolean> {
  const isPods = resource.group === "" && resource.kind === PODS.kind;
  const options = {
    namespace,
    isOptional,
    form: formOf(resource),
    labelSelector: isPods ? OTHER_PODS : undefined,
  };
  const listed = await reader.list(resource, options, (raw, version) =>
    toFound(plan, cluster.provider, resource, version, raw),
  );
  for (const each of listed ?? [])
    // aws-auth is read with its data, when that is needed.
    if (each.resource.kind !== AwsAuth && isWanted(each.resource)) found.set(each.resource.urn, each);
  return listed !== undefined;
}

/** What each version of each group serves, and undefined for a version that did not say. */
async function servedBy(
  { reader }: ClusterReading,
  isWanted: (group: string) => boolean,
): Promise<(Served[] | undefined)[]> {
  const groups = await reader.groups();
  if (!groups) return [undefined];
  const wanted = [...groups].filter(([group]) => isWanted(group));
  return Promise.all(
    wanted.flatMap(([group, versions]) => versions.map((version) => reader.resourcesOf(group, version))),
  );
}

async function listContents(
  plan: Plan,
  reading: ClusterReading,
  container: DeployedResource,
): Promise<boolean> {
  const isCrd = Crd.is(container);
  const served = await servedBy(reading, (group) =>
    isCrd ? container.id.endsWith(`.${group}`) : !group.endsWith("metrics.k8s.io"),
  );
  const byName = new Map(
    served.flatMap((some) => some ?? []).map((each) => [`${each.plural}.${each.group}`, each]),
  );
  const lists = [...byName].flatMap(([name, resource]) => {
    if (isCrd) return name === container.id ? list(plan, reading, resource) : [];
    if (!resource.isNamespaced || !resource.verbs.includes("list") || isDerived(resource)) return [];
    // What has an owner goes with that, and only a claim has anything to lose.
    return list(
      plan,
      reading,
      resource,
      { namespace: container.id },
      (object) => !object.observed?.owner || PersistentVolumeClaim.is(object),
    );
  });
  return (await Promise.all(lists)).every(Boolean) && !served.includes(undefined);
}

export const isForClusters = ({ type, container, namespace }: Query): boolean =>
  container
    ? Namespace.is(container) || Crd.is(container)
    : (type && API_RESOURCES.get(type))?.some(
        (resource) => namespace !== undefined || !holdsData(resource),
      ) === true;

/** Whether it was asked for the first time. A kind is listed for the whole cluster, so that it is listed once. */
export async function answer(
  plan: Plan,
  reading: ClusterReading,
  { type, container, ...query }: Query,
): Promise<boolean> {
  const resources = (type && API_RESOURCES.get(type)) ?? [];
  const namespace = resources.some(holdsData) ? query.namespace : undefined;
  if (!isFirstAsk(reading, `${container?.urn ?? type?.noun ?? ""} ${namespace ?? ""}`)) return false;
  const isComplete =
    container?.side === "deployed"
      ? await listContents(plan, reading, container)
      : (
          await Promise.all(
            resources.map((resource) =>
              list(plan, reading, resource, { namespace, isOptional: holdsData(resource) }),
            ),
          )
        ).every(Boolean);
  if (isComplete) reading.coverage.push({ type, container, namespace });
  return true;
}
