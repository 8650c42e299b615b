// What to ask the sources: who else may use what this update takes away or alters. With no query, none is loaded.
import { trustsAccount, trustsService } from "../formats/trust-policy";
import { groupBy } from "../model/group-by";
import type { Links, ObjectKind } from "../model/links";
import type { Query } from "../model/query";
import type { Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import { differs, isOpaque, valueAt } from "../model/value";
import { remembered } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { Providers } from "../plan/provider-model";
import { doubtOf } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { PodIdentity } from "../providers/aws/eks";
import { Attachment, Role } from "../providers/aws/iam";
import { POLICY, TRUSTED_ISSUER } from "../providers/aws/object-kinds";
import { Release } from "../providers/kubernetes/cluster-wide";
import { ServiceAccount } from "../providers/kubernetes/config";
import { NodeClass } from "../providers/kubernetes/karpenter";
import { isAutoNamed } from "../providers/kubernetes/model";
import { identityOf, isCustomResource, KubernetesObject } from "../providers/kubernetes/object";
import {
  ALB_GROUP,
  CLAIM,
  CONFIG_MAP,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  SECRET,
  SERVICE_ACCOUNT,
} from "../providers/kubernetes/object-kinds";
import { PersistentVolumeClaim } from "../providers/kubernetes/storage";
import { CronJob, DaemonSet, Deployment, Rollout, StatefulSet } from "../providers/kubernetes/workloads";
import { HOLD_IDENTIFIERS, identifiersOf } from "./identifiers";
import { idIn, type Key } from "./identity";
import { INDEX_KEYS, type Inventory, inventoryOf } from "./inventory";
import { removalOf } from "./removals";

const typesBy = (
  providers: Providers,
  kindsOf: (links: Links) => (ObjectKind | undefined)[],
): Map<string, ResourceType[]> => {
  const pairs = providers.declared.flatMap((type) =>
    [...new Set(kindsOf(type.links ?? {}).flatMap((kind) => kind?.name ?? []))].map((name) => ({
      name,
      type,
    })),
  );
  return new Map(
    [...groupBy(pairs, ({ name }) => name)].map(([name, some]) => [name, some.map(({ type }) => type)]),
  );
};

/** By the name of a kind of object: the types that use one, and those that are one. */
const typesOf = remembered((_, providers: Providers) => ({
  users: typesBy(providers, ({ refers = {}, selects = [] }) => [...Object.values(refers), ...selects]),
  objects: typesBy(providers, ({ is }) => [is]),
}));

/** For an object that no stack which has been read declares. */
export function queryForObject(inventory: Inventory, key: Key): Query {
  const { kind, clusterId, namespace } = inventory.placeOf(key) ?? {};
  const [type] = typesOf(inventory.of, inventory.of.providers).objects.get(kind?.name ?? "") ?? [];
  const wanted = identityOf(idIn(key)).name;
  return { type, clusterId, namespace, mayBeNamed: (_, name) => name === wanted };
}

/** Undefined if nothing of that type can use the object: a role's trust policy says who may. */
export function queryForUsers(inventory: Inventory, key: Key, type: ResourceType): Query | undefined {
  const { clusterId, namespace } = inventory.placeOf(key) ?? {};
  const role =
    type === ServiceAccount || type === NodeClass
      ? inventory.everUnder(INDEX_KEYS.object(key)).find(Role.is)
      : undefined;
  const policy = role?.inputs.assumeRolePolicy;
  if (!role || isOpaque(policy)) return { type, clusterId, namespace };
  if (type === NodeClass) return trustsService(policy, "ec2.amazonaws.com") ? { type } : undefined;
  return inventory.refs(role, TRUSTED_ISSUER).length > 0
    ? { type, mayBeNamed: (inNamespace, name) => trustsAccount(policy, inNamespace, name) }
    : undefined;
}

/**
 * The references through which it gives something, as an attachment does to its role or a workload to its labels. A
 * Kubernetes object gives nothing to the objects that it names, nor an attachment to its policy.
 */
function servedBy(inventory: Inventory, resource: Resource): Key[] {
  const { objects } = typesOf(inventory.of, inventory.of.providers);
  const { refers = {}, serves } = resource.kind.links ?? {};
  const referred = [...new Set(Object.values(refers))]
    .filter((kind) => kind !== POLICY && (!KubernetesObject.is(resource) || !objects.has(kind.name)))
    .flatMap((kind) => inventory.refs(resource, kind))
    .filter((key) => typeof key === "string");
  return serves && inventory.clusterIdOf(resource) !== undefined
    ? [...referred, inventory.key(serves, "all", resource)]
    : referred;
}

/** Whether the update removes or edits it in a way that a user of it could notice. */
function isNoticeable(plan: Plan, resource: Resource): boolean {
  const { links } = resource.kind;
  if (!links && !Release.is(resource)) return false;
  const { prior, desired } = plan.pairOf(resource);
  if (!prior) return links?.takesOver?.(resource) === true || (links?.exclusive !== undefined && !links.is);
  const inventory = inventoryOf(plan);
  const removal = removalOf(plan, prior);
  if (removal?.op === "replace" && links?.isReplacedByEdits) {
    // Nobody else can name an object whose name is made up.
    if (KubernetesObject.is(prior) && isAutoNamed(prior)) return false;
    if (differs(inventory.keysOf(prior), inventory.keysOf(removal.desired))) return true;
  } else if (removal || doubtOf(stepOf(plan, resource))) return true;
  if (!links || !desired || !differs(prior.inputs, desired.inputs)) return false;
  const { offers } = links;
  if (!offers)
    return Object.keys(resource.kind.inputs).some((input) =>
      differs(valueAt(prior.inputs, [input]), valueAt(desired.inputs, [input])),
    );
  const offered = (each: Resource): string[] => [...offers(each), ...servedBy(inventory, each)];
  const kept = new Set(offered(desired));
  return offered(prior).some((each) => !kept.has(each));
}

/** A stack with nothing on a cluster is left in peace: nearly every resource has an ARN. */
function queriesForIdentifiers(plan: Plan): Query[] {
  const isOwn = ({ inStack }: Resource): boolean => !inStack;
  const losesOne = plan.deployed
    .all()
    .some((each) => isOwn(each) && identifiersOf(each).length > 0 && removalOf(plan, each));
  return losesOne && plan.deployed.of(Cluster, KubernetesObject).some(isOwn)
    ? HOLD_IDENTIFIERS.map((type) => ({ type, isForIdentifier: true }))
    : [];
}

/** What a pod cannot start without. */
const NEEDED = [CLAIM, CONFIG_MAP, PRIORITY_CLASS, RUNTIME_CLASS, SECRET, SERVICE_ACCOUNT];

/** A workload that gains a name which the program does not declare may have a slip in it. */
function queriesForNewNames(plan: Plan): Query[] {
  const inventory = inventoryOf(plan);
  return plan.program.of(Deployment, StatefulSet, DaemonSet, CronJob, Rollout).flatMap((workload) => {
    const prior = plan.priorOf(workload);
    if (!prior || workload.renderedBy || !differs(prior.inputs, workload.inputs)) return [];
    return NEEDED.flatMap((kind) => {
      const before = inventory.refs(prior, kind);
      return inventory
        .refs(workload, kind)
        .filter((key) => typeof key === "string")
        .filter((key) => !before.includes(key) && inventory.under(INDEX_KEYS.object(key)).length === 0)
        .map((key) => ({ ...queryForObject(inventory, key), isOnlyLive: true }));
    });
  });
}

/** An operator's claims go with the custom resource that owns them. */
function queriesForOwned(plan: Plan): Query[] {
  const inventory = inventoryOf(plan);
  return plan.deployed
    .of(KubernetesObject)
    .filter(
      (each) =>
        !each.inStack && isCustomResource(each) && inventory.isInNamespace(each) && removalOf(plan, each),
    )
    .map((each) => ({
      type: PersistentVolumeClaim,
      clusterId: inventory.clusterIdOf(each),
      isOnlyLive: true,
    }));
}

/** Asks for the users of each object that changes noticeably, and for those who use it through one of these. */
export function queriesOfChanges(plan: Plan): Query[] {
  const changed = [
    ...plan.program.all(),
    ...plan.deployed.all().filter((prior) => !prior.inStack && !plan.successorOf(prior)),
  ].filter((resource) => isNoticeable(plan, resource));
  const inventory = inventoryOf(plan);
  const { users } = typesOf(plan, plan.providers);
  const keysOf = (resource: Resource): Key[] => [
    ...inventory.keysOf(resource),
    ...servedBy(inventory, resource),
  ];
  const keys = new Set(
    changed.flatMap((each) => [
      ...keysOf(plan.pairOf(each).prior ?? each),
      // An Ingress can harm a group by joining it.
      ...inventory.refs(each, ALB_GROUP).filter((key) => typeof key === "string"),
    ]),
  );
  const queries = [...queriesForIdentifiers(plan), ...queriesForOwned(plan), ...queriesForNewNames(plan)];
  for (const key of keys) {
    const { kind, namespace } = inventory.placeOf(key) ?? {};
    // An access entry's key has no place, and only other stacks can use one.
    if (!kind) queries.push({});
    for (const type of users.get(kind?.name ?? "") ?? []) {
      const query = queryForUsers(inventory, key, type);
      if (query) queries.push(query);
      // A route reaches pods through a Service in their namespace.
      if (query && namespace !== undefined)
        queries.push(
          ...(users.get(type.links?.is?.name ?? "") ?? []).map((next) => ({ ...query, type: next })),
        );
      // Pods use a role through a service account, which may be anywhere, and a role has a policy through an attachment.
      if (type === ServiceAccount || type === PodIdentity || (type === Attachment && kind === POLICY))
        for (const user of inventory.under(INDEX_KEYS.users(key, type)))
          for (const each of keysOf(user)) keys.add(each);
    }
  }
  return queries;
}
