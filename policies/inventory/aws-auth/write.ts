import { type Mapping, parseMappings } from "../../formats/aws-auth";
import { groupBy } from "../../model/group-by";
import { type Deployed, type Desired, isIgnored, type Resource } from "../../model/resource";
import { at, differs, isOpaque, type Value } from "../../model/value";
import { perPlanState } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import { replacementOf } from "../../plan/predict";
import { isLeftOut } from "../../plan/targets";
import type { AuthMode } from "../../providers/aws/auth-mode";
import { Cluster } from "../../providers/aws/cluster";
import { Role } from "../../providers/aws/iam";
import { AwsAuth } from "../../providers/kubernetes/config";
import { dataChanges } from "../../providers/kubernetes/config-map-diff";
import { isPatch } from "../../providers/kubernetes/object";
import {
  connection,
  createsOverExisting,
  type KubernetesProvider,
  providerOfObject,
  rendersToYaml,
} from "../../providers/kubernetes/provider";
import { survivingCluster } from "../cluster-fate";
import { clusterOfObject, componentOf } from "../clusters";
import { locationOf } from "../location";
import { modeAfter } from "./mode";
import { deployedViews, isForced, isRepair, mayRestore, meetsLiveMap, textWait } from "./repair";

const PRINCIPAL_KEYS = ["mapRoles", "mapUsers"] as const;
type PrincipalKey = (typeof PRINCIPAL_KEYS)[number];

/** A create, patch or update of aws-auth on a cluster that is already running. */
export interface AwsAuthWrite {
  readonly desired: Desired<AwsAuth>;
  readonly cluster?: Cluster;
  readonly mode: AuthMode;
  /** A first write that takes the mappings over from whoever wrote them. */
  readonly isForcedCreate: boolean;
  /** It brings back a map that is gone, or else it fails. */
  readonly cannotHarm: boolean;
  /** The keys that it overwrites, and those of them whose new text cannot be seen yet. */
  readonly written: readonly PrincipalKey[];
  readonly hidden: readonly PrincipalKey[];
  readonly before: readonly Mapping[];
  readonly after: readonly Mapping[];
  /** Some of the text is a secret, so its ARNs are not to be printed. */
  readonly isSecret: boolean;
}

/** The authenticator looks in mapRoles first. */
function mappingsOf(textOf: (key: PrincipalKey) => Value): Mapping[] {
  const [roles = [], users = []] = PRINCIPAL_KEYS.map((key) => {
    const text = textOf(key);
    return typeof text === "string" ? parseMappings(key, text).mappings : [];
  });
  return [...roles, ...missingFrom(users, roles)];
}

/** The mappings of the live object, as the cluster shows it or as state last saw it. An audit has only the resource itself. */
export function liveMappings(awsAuth: AwsAuth): Mapping[] {
  return mappingsOf((key) => liveText(awsAuth, key));
}

export const liveText = ({ inputs, outputs, observed }: AwsAuth, key: string): Value =>
  observed?.data ? observed.data[key] : (at(outputs, "data", key) ?? at(inputs, "data", key));

/** The mappings that the cluster shows under the keys that a write overwrites, and that the program has never had. */
export function unmanagedMappings(
  plan: Plan,
  { desired, written }: AwsAuthWrite,
): { key: PrincipalKey; mapping: Mapping }[] {
  const views = deployedViews(plan, desired);
  const live = views.find(({ observed }) => observed?.data);
  const declared = views
    .filter(({ external }) => !external)
    .flatMap(({ inputs }) => mappingsOf((key) => at(inputs, "data", key)));
  return written.flatMap((key) =>
    missingFrom(parseMappings(key, live?.observed?.data?.[key] ?? "").mappings, declared).map((mapping) => ({
      key,
      mapping,
    })),
  );
}

export function awsAuthWrite(plan: Plan, desired: Desired<AwsAuth>): AwsAuthWrite | undefined {
  const provider = providerOfObject(plan, desired);
  if (!AwsAuth.is(desired) || !provider || rendersToYaml(provider)) return undefined;
  const cluster = clusterOfObject(plan, desired);
  const prior = plan.priorOf(desired);
  const isRunning = cluster
    ? survivingCluster(plan, cluster)
    : (prior ?? reachesOutsideCluster(plan, provider));
  const mode = modeAfter(plan, cluster);
  const repairs = isRepair(plan, desired);
  if (!isRunning || mode === "API" || (prior && !repairs && !isWritten(plan, prior, desired)))
    return undefined;

  const views = deployedViews(plan, desired);
  const declares = (resource: AwsAuth | undefined, key: string): boolean =>
    at(resource?.inputs, "data", key) !== undefined;
  const oldText = (key: PrincipalKey): Value => {
    // A patch is applied after the map that it patches, so has seen it last.
    const view =
      views.find((patch) => isPatch(patch) && declares(patch, key)) ??
      views.find((own) => own === prior) ??
      views[0];
    return view && liveText(view, key);
  };
  const written = PRINCIPAL_KEYS.filter(
    (key) =>
      (declares(desired, key) || declares(prior, key)) && !(prior && isIgnored(desired, ["data", key])),
  );
  const hidden = written.filter((key) => isOpaque(at(desired.inputs, "data", key)));
  const newText = (key: PrincipalKey): Value =>
    written.includes(key) && !hidden.includes(key) ? at(desired.inputs, "data", key) : oldText(key);
  const overwrites =
    isForced(plan, desired) &&
    (isPatch(desired) || createsOverExisting(plan, provider) || meetsLiveMap(plan, desired));
  return {
    desired,
    cluster,
    mode,
    written,
    hidden,
    isForcedCreate: !prior && overwrites && written.length > 0,
    cannotHarm: repairs || (!overwrites && mayRestore(plan, desired)),
    before: mappingsOf(oldText),
    after: mappingsOf(newText),
    isSecret: [desired, prior, ...views].some((view) => view?.holdsSecret),
  };
}

/** Part-way through an update, a cluster that it has just created has no endpoint to be known by. */
function reachesOutsideCluster(plan: Plan, provider: KubernetesProvider): boolean {
  const mayBeNew = plan.program
    .of(Cluster)
    .some((cluster) => !cluster.outputsFrom && !survivingCluster(plan, cluster));
  return !mayBeNew && connection(plan, provider).state !== "unknown";
}

function isWritten(plan: Plan, prior: Deployed<AwsAuth>, desired: Desired<AwsAuth>): boolean {
  if (isLeftOut(plan, prior, desired)) return false;
  // A refresh finds the entries that EKS added, and the update then writes the program's text over them.
  if (plan.run.flags.mayRefresh || differs(prior.inputs, desired.inputs)) return true;
  return (
    dataChanges(plan, prior, desired).length > 0 || replacementOf(plan, desired)?.cause.kind === "provider"
  );
}

export function missingFrom(mappings: readonly Mapping[], others: readonly Mapping[]): Mapping[] {
  const principals = new Set(others.map(({ principal }) => principal));
  return mappings.filter(({ principal }) => !principals.has(principal));
}

/**
 * Node groups and access entries may come after aws-auth, so a verdict on a write waits for the preview's end. Nothing
 * that comes later excuses an entry that is added or edited, so every update judges that again.
 */
export function writeWait(desired: Desired<AwsAuth>, plan: Plan): "outputs" | "preview" | "preview or value" {
  if (textWait(desired, plan) === "outputs") return "outputs";
  const { before = [], after = [] } = awsAuthWrite(plan, desired) ?? {};
  const deployed = new Set(before.map((mapping) => JSON.stringify(mapping)));
  const isEdited = after.some((mapping) => !deployed.has(JSON.stringify(mapping)));
  return isEdited || plan.program.of(Role).some((role) => !plan.priorOf(role))
    ? "preview or value"
    : "preview";
}

/** The other resource that declares the same map, if this one came second. A patch owns no map. */
export function firstOwnerOf(plan: Plan, desired: Desired<AwsAuth>): Desired<AwsAuth> | undefined {
  if (isPatch(desired)) return undefined;
  const rank = (map: Desired<AwsAuth>): number =>
    Number(!plan.priorOf(map)) * 2 + Number(!componentOf(plan, map));
  const [first] = declaredOnSameCluster(plan, desired)
    .filter((map) => !isPatch(map))
    .sort((a, b) => rank(a) - rank(b) || a.urn.localeCompare(b.urn));
  return first === desired ? undefined : first;
}

const declaredByLocation = perPlanState((plan) =>
  groupBy(plan.program.of(AwsAuth), (desired) => locationOf(plan, desired)),
);

export const declaredOnSameCluster = (plan: Plan, prior: Resource): Desired<AwsAuth>[] =>
  declaredByLocation(plan, undefined).get(locationOf(plan, prior)) ?? [];
