// Another stack may use what this update takes away, behind a secret or a kubeconfig that the pack cannot read.
import { HttpRoute, Ingress, Service } from "../providers/kubernetes/traffic";
import { SEALED } from "../model/value";
import type { Gap } from "../run/other-stacks";
import { accessIn } from "../aws/access";
import { isNodeEntry } from "../aws/nodes";
import { WORKLOADS } from "../kubernetes/pods";
import { clusterOfProvider } from "../locate/clusters";
import { Site, siteOfCluster } from "../locate/site";
import { ThingKind } from "../model/links";
import { Resource } from "../model/resource";
import { withKind } from "../model/urn";
import { Plan } from "../plan/plan";
import { AccessEntry, AccessPolicy } from "../providers/aws/eks";
import { AwsAuth, ConfigMap, Secret, ServiceAccount } from "../providers/kubernetes/config";
import { isAutoNamed } from "../providers/kubernetes/model";
import {
  KubernetesProvider,
  rendersToYaml,
  serverOf,
  connection,
  providerOfObject,
} from "../providers/kubernetes/provider";
import { Claim } from "../providers/kubernetes/storage";
import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT, CLAIM, SERVICE } from "../providers/kubernetes/things";
import { idIn, Reference } from "../world/identity";
import { Worlds, worldsOf } from "../world/world";
import { groupBy } from "../model/group-by";

const NAMED_KINDS = [CONFIG_MAP, SECRET, SERVICE_ACCOUNT, CLAIM, SERVICE];

/** `estate` holds this stack and the others. */
export const hiddenUsers = (estate: Plan): Gap[] => [
  ...hiddenIdentities(estate),
  ...hiddenReferences(estate),
];

/** Whether its kubeconfig is a secret or the machine's own, and nothing else shows its cluster. */
const isClusterUnknown = (plan: Plan, provider: KubernetesProvider | undefined): boolean =>
  provider !== undefined &&
  !rendersToYaml(provider) &&
  !serverOf(plan, provider) &&
  !clusterOfProvider(plan, provider);

function losesAccess({ before, after }: Worlds, site: Site): boolean {
  if (!after.hasSite(site)) return false;
  const now = accessIn(after, site);
  const isForNodes = (each: Resource): boolean => AccessEntry.is(each) && isNodeEntry(each);
  const losesRole = [...accessIn(before, site).values()]
    .filter(({ through }) => !through.some(isForNodes))
    .some(({ role, isAdmin }) => !now.has(role) || (isAdmin && !now.get(role)?.isAdmin));
  return losesRole || before.at(site, AccessPolicy).some((policy) => !after.now(policy));
}

function hiddenIdentities(estate: Plan): Gap[] {
  const worlds = worldsOf(estate);
  const sites = new Set(
    worlds.before
      .all(AccessEntry, AccessPolicy, AwsAuth)
      .filter(({ inStack }) => !inStack)
      .flatMap((each) => worlds.before.siteOf(each) ?? []),
  );
  const reduced = new Set([...sites].filter((site) => losesAccess(worlds, site)));
  if (reduced.size === 0) return [];
  const mayBeOnReduced = (provider: KubernetesProvider): boolean => {
    const cluster = clusterOfProvider(estate, provider);
    return cluster ? reduced.has(siteOfCluster(estate, cluster)) : isClusterUnknown(estate, provider);
  };
  return estate.deployed
    .of(KubernetesProvider)
    .filter((provider) => provider.inStack && estate.deployed.onProvider(provider.urn).length > 0)
    .filter((provider) => connection(estate, provider).state !== "active" && mayBeOnReduced(provider))
    .map(({ inStack }) => ({
      stack: inStack,
      cause:
        "its kubeconfig is a secret or a file, so the pack cannot see whether it signs in with a role that loses access here.",
      fix: "check which role that stack's kubeconfig assumes, and that it keeps its access.",
    }));
}

function hiddenReferences(estate: Plan): Gap[] {
  const { before, after } = worldsOf(estate);
  const lost = before
    .all(ConfigMap, Secret, ServiceAccount, Claim, Service)
    .filter((each) => !each.inStack && after.hasSite(before.siteOf(each)) && after.lacks(before.keyOf(each)))
    // Nobody else can name an object whose name is made up.
    .filter((each) => !isAutoNamed(each));
  if (lost.length === 0) return [];
  const kindOf = ({ kind }: Resource): string => kind.links?.is?.name ?? "";
  const byId = groupBy(lost, (each) => `${kindOf(each)} ${idIn(before.keyOf(each) ?? "")}`);
  const byNamespace = groupBy(lost, (each) => `${kindOf(each)} ${before.things.namespaceOf(each)}`);
  const isAstray = (each: Resource): boolean => isClusterUnknown(estate, providerOfObject(estate, each));

  const gapOf = (user: Resource, kind: ThingKind, key: Reference): Gap[] => {
    if (key === SEALED) {
      const target = byNamespace
        .get(`${kind.name} ${before.things.namespaceOf(user)}`)
        ?.find((each) => before.siteOf(each) === before.siteOf(user) || isAstray(user) || isAstray(each));
      return target ? [gap(user, `its pods' settings are a secret, and may name ${withKind(target)}.`)] : [];
    }
    const target = byId
      .get(`${kind.name} ${idIn(String(key))}`)
      ?.find((each) => before.siteOf(each) !== before.siteOf(user) && (isAstray(user) || isAstray(each)));
    return target && !before.thing(key)
      ? [
          gap(
            user,
            `it uses a ${withKind(target)} too, and a kubeconfig that is a secret or a file hides whether that is the same cluster.`,
          ),
        ]
      : [];
  };
  return before
    .all(...WORKLOADS, Ingress, HttpRoute)
    .filter(({ inStack }) => inStack)
    .flatMap((user) =>
      NAMED_KINDS.flatMap((kind) => before.refs(user, kind).flatMap((key) => gapOf(user, kind, key))),
    );
}

const gap = ({ inStack }: Resource, cause: string): Gap => ({
  stack: inStack,
  cause,
  fix: "check in that stack's program that it does not use what this update deletes.",
});
