// What goes wrong only because it is Helm, and not Pulumi, that applies a change.
import { hasBalancer } from "../../checks/traffic/load-balancers";
import { listed, named } from "../../explain/wording";
import { removedIn } from "../../formats/kubernetes-version";
import { isDeleted } from "../../inventory/removals";
import type { DesiredResource, Resource } from "../../model/resource";
import { withKind } from "../../model/urn";
import type { Plan } from "../../plan/plan";
import { KubernetesObject } from "../../providers/kubernetes/object";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import type { Finding } from "../../rule";
import { refusedFieldsOf } from "../live/dry-runs";
import { fixedFieldsChanged } from "./immutable-fields";
import { upgradeOf } from "./join";

export function upgradeFaults(plan: Plan): Finding[] {
  const objects = plan.program
    .of(KubernetesObject)
    .filter(({ renderedBy, inRelease }) => renderedBy && !inRelease);
  return [
    ...objects.flatMap((object) => [unchangeable(plan, object), unserved(plan, object)]),
    ...newBalancers(plan, objects),
  ].filter((finding) => finding !== undefined);
}

const FAILS = "The upgrade fails, and may leave the release half done.";

const refusedByDryRun = (object: DesiredResource, fields: readonly string[]): Finding => ({
  id: "refused",
  resource: object,
  consequence: `This upgrade gives ${withKind(object)} a form that the API server refuses. ${FAILS}`,
  cause: `a server-side dry run finds its ${listed(fields)} invalid, or impossible to change.`,
  fix: "set the chart's values so that it is valid. `helm template` piped to `kubectl apply --dry-run=server -f -` prints the server's reason.",
});

function unchangeable(plan: Plan, object: DesiredResource): Finding | undefined {
  const prior = plan.priorOf(object);
  const changed = prior ? fixedFieldsChanged(prior, object) : [];
  const byDryRun = refusedFieldsOf(object);
  if (changed.length === 0) return byDryRun?.length ? refusedByDryRun(object, byDryRun) : undefined;
  const release = plan.deployed.get(object.renderedBy);
  const hasFailed = release !== undefined && upgradeOf(plan, release)?.isBeforeInDoubt === true;
  // After a failed upgrade the dry run's patch starts from a rendering that may not be live.
  if (byDryRun?.length === 0 && !hasFailed) return undefined;
  const sure = hasFailed ? [] : changed.filter(({ refusal }) => refusal === "refused");
  const refused = sure.length === 0 && byDryRun?.length ? changed : sure;
  const paths = (refused.length > 0 ? refused : changed).map(({ path }) => path);
  const found = {
    id: "immutable",
    resource: object,
    scope: { names: paths.map((path) => `field ${path}` as const), isAmbiguous: paths.length > 1 },
  };
  if (refused.length === 0)
    return {
      ...found,
      consequence: `This upgrade changes ${withKind(object)}. Could not tell whether the API server accepts that. If it does not, the upgrade fails, and may leave the release half done.`,
      cause: `its ${listed(paths)} differs, which the API server refuses only if the live object has another value.`,
      fix: "compare the new value with the one that `kubectl get -o yaml` shows.",
      couldNotTell: true,
    };
  return {
    ...found,
    consequence: `This upgrade changes ${withKind(object)} in a way that the API server refuses. ${FAILS}`,
    cause: `its ${listed(paths)} differs, and cannot be changed${paths.some((path) => path.endsWith(".storage")) ? " to less" : ""}.`,
    fix: PersistentVolumeClaim.is(object)
      ? "set the chart's values so that it stays. To make the change, copy the data to a new claim, and point the chart at that."
      : "set the chart's values so that it stays. Or delete the object just before the update, with --cascade=orphan if its pods must run on, and waive this.",
  };
}

function unserved(plan: Plan, object: DesiredResource): Finding | undefined {
  const api = object.type.replace(/^kubernetes:/, "");
  const last = removedIn(api);
  const release = plan.deployed.get(object.renderedBy);
  const minor = release && last < Infinity ? upgradeOf(plan, release)?.minor : 0;
  if (minor === undefined ? plan.priorOf(object)?.type === object.type : minor < last) return undefined;
  return {
    id: "api",
    resource: object,
    consequence:
      minor === undefined
        ? `This upgrade uses ${api}. Could not tell whether the cluster serves that. If it does not, the upgrade fails, and may leave the release half done.`
        : `This upgrade uses ${api}, which the cluster does not serve. ${FAILS}`,
    cause: `${withKind(object)} has that API, which Kubernetes 1.${last} removed.`,
    fix: "use a version of the chart that is made for this cluster.",
    couldNotTell: minor === undefined,
  };
}

/** Helm renames an object by making another, and deleting the old one. */
function newBalancers(plan: Plan, objects: readonly DesiredResource[]): Finding[] {
  const kindInRelease = ({ renderedBy = "", kind }: Resource): string => `${kind.noun} ${renderedBy}`;
  const gained = new Set(
    objects.filter((each) => hasBalancer(each) && !plan.priorOf(each)).map(kindInRelease),
  );
  return plan.deployed
    .of(KubernetesObject)
    .filter((prior) => gained.has(kindInRelease(prior)) && hasBalancer(prior) && isDeleted(plan, prior))
    .map((prior) => ({
      id: "load-balancer",
      resource: prior,
      consequence: `This update deletes ${named(prior)} with its load balancer, and makes one with another address.`,
      cause: "it gets another name.",
      fix: "keep its name. To rename it, first deploy the annotation helm.sh/resource-policy: keep on it, then move DNS to the new address, and delete the old one last.",
    }));
}
