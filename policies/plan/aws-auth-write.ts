import { type Mapping, parseMappings } from "../formats/aws-auth";
import { isPatchType } from "../stack/kinds";
import type { DeployedResource, DesiredResource, Resource } from "../stack/resource";
import { at, differs, isOpaque, type Value } from "../stack/value";
import { type AuthMode, modeAfter } from "./auth-mode";
import { survivingCluster } from "./cluster-diff";
import { clusterOfObject } from "./clusters";
import { dataChanges, isIgnored } from "./config-map-diff";
import { locationOf } from "./objects";
import type { Plan } from "./plan";
import { readDryRun } from "./preview-outputs";
import { connection, flagOf, rendersToYaml } from "./provider";
import { replacingProviderChange } from "./provider-diff";
import { isLeftOut } from "./targets";

const PRINCIPAL_KEYS = ["mapRoles", "mapUsers"] as const;
type PrincipalKey = (typeof PRINCIPAL_KEYS)[number];

/** A create, patch or update of aws-auth on a cluster that is already running. */
export interface AwsAuthWrite {
  readonly desired: DesiredResource;
  readonly cluster?: Resource;
  readonly mode: AuthMode;
  /** A first write that takes the mappings over from whoever wrote them. */
  readonly isForcedCreate: boolean;
  /** The keys that it overwrites, and those of them whose new text cannot be seen yet. */
  readonly written: readonly PrincipalKey[];
  readonly hidden: readonly PrincipalKey[];
  readonly before: readonly Mapping[];
  readonly after: readonly Mapping[];
  /** Some of the text is a secret, so its ARNs are not to be printed. */
  readonly isSecret: boolean;
}

const mappingsIn = (key: PrincipalKey, text: Value): readonly Mapping[] =>
  typeof text === "string" ? parseMappings(key, text).mappings : [];

/** The mappings of the live object, as state last saw it. An audit has only the resource itself. */
export function liveMappings(awsAuth: Resource): Mapping[] {
  return PRINCIPAL_KEYS.flatMap((key) => mappingsIn(key, liveText(awsAuth, key)));
}

const liveText = ({ inputs, outputs }: Resource, key: string): Value =>
  at(outputs, "data", key) ?? at(inputs, "data", key);

/** Whether this brings back an aws-auth that is gone. Any map is better than none, so no rule stops that. */
export function isRepair(plan: Plan, desired: DesiredResource): boolean {
  const prior = plan.priorOf(desired);
  if (!prior) return false;
  return (
    prior.pendingReplacement ||
    (plan.run.flags.refresh && readDryRun(plan, prior, desired) === "createdFromNothing")
  );
}

export function awsAuthWrite(plan: Plan, desired: DesiredResource): AwsAuthWrite | undefined {
  const provider = plan.providerOf(desired);
  if (desired.kind !== "awsAuth" || !provider || rendersToYaml(provider) || isRepair(plan, desired))
    return undefined;
  const cluster = clusterOfObject(plan, desired);
  const prior = plan.priorOf(desired);
  const isRunning = cluster
    ? survivingCluster(plan, cluster)
    : (prior ?? reachesOutsideCluster(plan, provider));
  const mode = modeAfter(plan, cluster);
  if (!isRunning || mode === "API" || (prior && !isWritten(plan, prior, desired))) return undefined;

  const views = plan.deployed
    .ofKind("awsAuth")
    .filter((view) => !view.pendingReplacement && locationOf(plan, view) === locationOf(plan, desired));
  const declares = (resource: Resource | undefined, key: string): boolean =>
    at(resource?.inputs, "data", key) !== undefined;
  const oldText = (key: PrincipalKey): Value => {
    // A patch is applied after the map that it patches, so has seen it last.
    const view =
      views.find((patch) => isPatchType(patch.type) && declares(patch, key)) ??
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
  const forces =
    at(desired.inputs, "metadata", "annotations", "pulumi.com/patchForce") === "true" ||
    flagOf(plan, provider, "enablePatchForce") === true;
  return {
    ...{ desired, cluster, mode, written, hidden },
    isForcedCreate: !prior && forces && written.length > 0,
    before: PRINCIPAL_KEYS.flatMap((key) => mappingsIn(key, oldText(key))),
    after: PRINCIPAL_KEYS.flatMap((key) => mappingsIn(key, newText(key))),
    isSecret: [prior, ...views].some((view) => view?.holdsSecret),
  };
}

/** Part-way through an update, a cluster that it has just created has no endpoint to be known by. */
function reachesOutsideCluster(plan: Plan, provider: Resource): boolean {
  const mayBeNew =
    !plan.complete && plan.program.ofKind("cluster").some((cluster) => !survivingCluster(plan, cluster));
  return !mayBeNew && connection(plan, provider).state !== "unknown";
}

function isWritten(plan: Plan, prior: DeployedResource, desired: DesiredResource): boolean {
  if (isLeftOut(plan, prior, desired)) return false;
  // A refresh finds the entries that EKS added, and the update then writes the program's text over them.
  if (plan.run.flags.refresh || differs(prior.inputs, desired.inputs)) return true;
  return (
    dataChanges(plan, prior, desired).length > 0 ||
    replacingProviderChange(plan, prior, desired) !== undefined
  );
}

export function missingFrom(mappings: readonly Mapping[], others: readonly Mapping[]): Mapping[] {
  const principals = new Set(others.map(({ principal }) => principal));
  return mappings.filter(({ principal }) => !principals.has(principal));
}

/**
 * The write, if this is the moment to judge it. A preview waits for the program's end, since node groups and access
 * entries come later. A real update cannot wait, so it judges only what no preview can have judged.
 */
export function writeToJudgeEarly(plan: Plan, desired: DesiredResource): AwsAuthWrite | undefined {
  const write = plan.run.mode === "update" ? awsAuthWrite(plan, desired) : undefined;
  if (!write || plan.run.flags.skipPreview) return write;
  const mayHaveBeenUnknown =
    missingFrom(write.after, write.before).length > 0 ||
    plan.program.ofKind("role").some((role) => !plan.priorOf(role));
  return mayHaveBeenUnknown ? write : undefined;
}

export function writesToJudgeAtEnd(plan: Plan): AwsAuthWrite[] {
  return plan.run.mode === "preview"
    ? plan.program.ofKind("awsAuth").flatMap((desired) => awsAuthWrite(plan, desired) ?? [])
    : [];
}
