// The clusters that a run may read, and with whose kubeconfig.
import { clusterName, quoted } from "../../explain/wording";
import { canonicalEndpoint } from "../../formats/endpoint";
import { survivingCluster } from "../../inventory/cluster-fate";
import { type ClusterId, clusterIdOfProvider, idOfCluster } from "../../inventory/cluster-id";
import { clusterOfProvider } from "../../inventory/clusters";
import { locationOfProvider } from "../../inventory/location";
import type { Problem } from "../../model/explanation";
import { groupBy } from "../../model/group-by";
import type { DeployedResource, Resource } from "../../model/resource";
import { type Props, textOf } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { Cluster } from "../../providers/aws/cluster";
import { isPath, resolvePath } from "../../providers/kubernetes/kubeconfig-source";
import { connection, KubernetesProvider, rendersToYaml, serverOf } from "../../providers/kubernetes/provider";
import type { Connect } from "../../run/cluster-connection";
import { ClusterUnread, type Login } from "../../run/cluster-login";
import { ClusterReader } from "../../run/cluster-reader";
import { fromEvent } from "../../run/deployment";
import { liveUrn } from "./objects";

export interface LiveCluster {
  readonly clusterId: ClusterId;
  /** What a message calls it. */
  readonly name: string;
  /** Its live objects are on this one, which is added to the plan if state lacks it. */
  readonly provider: DeployedResource;
  readonly login: Login | Problem;
  /** It is another stack's, and this stack has no provider for it. */
  readonly isOfOtherStack: boolean;
}

const UNUSABLE: Problem = {
  cause: "its provider's kubeconfig is unknown, does not load, or is a secret that could not be decrypted.",
  fix: "check that kubeconfig, or deploy what it depends on first.",
};

/** A destroy has to know what still runs on a cluster that it deletes. */
const isWorthReading = (plan: Plan, cluster: Cluster): boolean =>
  plan.run.flags.destroy !== undefined || survivingCluster(plan, cluster) !== undefined;

const directoryOf = (plan: Plan): string => plan.run.project?.programDirectory ?? plan.run.directory;

function loginOf(plan: Plan, provider: KubernetesProvider): Login | undefined {
  if (!["active", "ambient"].includes(connection(plan, provider).state)) return undefined;
  const { kubeconfig, context, cluster } = provider.inputs;
  const directory = directoryOf(plan);
  const choice = { directory, context: textOf(context) || undefined, cluster: textOf(cluster) || undefined };
  if (!kubeconfig) return choice;
  if (typeof kubeconfig !== "string") return { ...choice, text: JSON.stringify(kubeconfig) };
  return isPath(kubeconfig)
    ? { ...choice, path: resolvePath(kubeconfig, directory) }
    : { ...choice, text: kubeconfig };
}

/** A provider for live objects alone. The update leaves it as it is. */
function readOnlyProvider(plan: Plan, near: Resource, inputs: Props): DeployedResource {
  const urn = liveUrn(near, "pulumi:providers:kubernetes", near.name);
  const state = fromEvent({ urn, type: "pulumi:providers:kubernetes", external: true }, plan.providers);
  return { ...state, name: near.name, inputs, inStack: near.inStack, isOnlyLive: true };
}

function throughProvider(plan: Plan, latest: KubernetesProvider): LiveCluster | undefined {
  const { prior, desired } = plan.pairOf(latest);
  const cluster = clusterOfProvider(plan, prior ?? latest);
  // The program's own kubeconfig has the fresher credentials.
  const isSame = desired && (!prior || locationOfProvider(plan, prior) === locationOfProvider(plan, desired));
  const login = (isSame ? loginOf(plan, desired) : undefined) ?? (prior && loginOf(plan, prior));
  if (rendersToYaml(prior ?? latest) || (cluster && !isWorthReading(plan, cluster)) || (!prior && !login))
    return undefined;
  return {
    clusterId: clusterIdOfProvider(plan, prior ?? latest),
    name: cluster ? clusterName(plan, cluster) : `the cluster of provider ${quoted(latest)}`,
    provider: prior ?? readOnlyProvider(plan, latest, latest.inputs),
    login: login ?? UNUSABLE,
    isOfOtherStack: false,
  };
}

/** Another stack's kubeconfig may name any program to run, so only its address is used, with this machine's own login. */
function atAddress(plan: Plan, holder: Resource, clusterId: ClusterId, server: string): LiveCluster {
  const kubeconfig = {
    "current-context": "live",
    contexts: [{ name: "live", context: { cluster: "live" } }],
    clusters: [{ name: "live", cluster: { server } }],
  };
  return {
    clusterId,
    name: Cluster.is(holder) ? clusterName(plan, holder) : `the cluster of provider ${quoted(holder)}`,
    provider: readOnlyProvider(plan, holder, { kubeconfig }),
    login: { server: canonicalEndpoint(server), directory: directoryOf(plan) },
    isOfOtherStack: holder.inStack !== undefined,
  };
}

/** One for each cluster that runs today and stays. */
export function liveClusters(plan: Plan): LiveCluster[] {
  const providers = plan.latestOf(KubernetesProvider).filter(({ isOnlyLive }) => !isOnlyLive);
  const own = providers
    .filter(({ inStack }) => !inStack)
    .flatMap((provider) => throughProvider(plan, provider) ?? []);
  const others = [
    ...plan.deployed.of(Cluster).flatMap((cluster) => {
      const endpoint = textOf(cluster.outputs.endpoint);
      return endpoint && isWorthReading(plan, cluster)
        ? atAddress(plan, cluster, idOfCluster(plan, cluster), endpoint)
        : [];
    }),
    ...providers.flatMap((provider) => {
      const server = provider.inStack && serverOf(plan, provider);
      return server ? atAddress(plan, provider, clusterIdOfProvider(plan, provider), server) : [];
    }),
  ];
  return [...groupBy([...own, ...others], ({ clusterId }) => clusterId).values()].flatMap(
    (alike) => alike.find(({ login }) => "directory" in login) ?? alike.slice(0, 1),
  );
}

export const readerFor = ({ login }: LiveCluster, open: Connect, env: NodeJS.ProcessEnv): ClusterReader =>
  new ClusterReader(() =>
    "directory" in login ? open(login, env) : Promise.reject(new ClusterUnread(login)),
  );
