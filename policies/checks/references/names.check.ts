// The references by name that need no more than this: what stays must not lose what it names.
import { itOr, named } from "../../explain/wording";
import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import type { ResourceType } from "../../model/resource-type";
import { valuesAlong } from "../../model/value";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { ServiceAccount } from "../../providers/kubernetes/config";
import {
  CERTIFICATE,
  CLUSTER_ROLE,
  FORWARDED_SERVICE,
  GATEWAY,
  HEADLESS_SERVICE,
  RBAC_ROLE,
  SCALED,
  SECRET,
} from "../../providers/kubernetes/object-kinds";
import { ClusterRoleBinding, RoleBinding } from "../../providers/kubernetes/rbac";
import { Gateway, HttpRoute, Ingress } from "../../providers/kubernetes/traffic";
import { Autoscaler, Deployment, Rollout, StatefulSet } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, GONE, NOT_VISIBLE, ofEach, pass, type Result } from "../check";
import { TELL_OF_OBJECTS } from "../traffic/backends.check";
import { ALB_CONTROLLER, isServedBy } from "../traffic/ingress-controllers";
import { asTarget, WORKLOADS } from "../workloads/pods";

interface Link {
  readonly from: ResourceType;
  readonly to: ObjectKind;
  readonly effect: string;
  /** Whether nothing is seen to rely on it, so that the finding only warns. */
  readonly mayBeUnused?: (snapshot: Snapshot, user: Resource) => boolean;
}

const ofBinding = (from: ResourceType, to: ObjectKind): Link => ({
  from,
  to,
  effect: "Its subjects lose those permissions.",
  mayBeUnused: (_, { inputs }) => !valuesAlong(inputs, "subjects.kind").includes("ServiceAccount"),
});

const LINKS: readonly Link[] = [
  {
    from: Ingress,
    to: SECRET,
    effect: "Its hosts will be served with the wrong certificate.",
    // An ALB takes its certificates from ACM.
    mayBeUnused: (snapshot, ingress) => Ingress.is(ingress) && isServedBy(snapshot, ingress, ALB_CONTROLLER),
  },
  { from: Ingress, to: FORWARDED_SERVICE, effect: "The requests that its action forwards there will fail." },
  { from: Gateway, to: CERTIFICATE, effect: "Its listener will stop serving." },
  { from: HttpRoute, to: GATEWAY, effect: "It will get no requests from there." },
  { from: StatefulSet, to: HEADLESS_SERVICE, effect: "Its pods lose their DNS names." },
  {
    from: ServiceAccount,
    to: SECRET,
    effect: "Its pods cannot pull private images on a new node.",
    mayBeUnused: (snapshot, account) => snapshot.users(snapshot.keyOf(account), ...WORKLOADS).length === 0,
  },
  ofBinding(RoleBinding, RBAC_ROLE),
  ofBinding(RoleBinding, CLUSTER_ROLE),
  ofBinding(ClusterRoleBinding, CLUSTER_ROLE),
];

function keeps(snapshot: Snapshot, user: Resource, { to, effect, mayBeUnused }: Link): [string, Result][] {
  return snapshot.refs(user, to).map((key) => {
    const lost = snapshot.lacks(key);
    const result = lost
      ? fail({
          id: "named",
          by: [lost],
          ...GONE,
          onlyWarns: mayBeUnused?.(snapshot, user),
          foldsUnder: [...TELL_OF_OBJECTS, "traffic-keeps-backends"],
          consequence: (who, _, culprit) =>
            `This update deletes ${Release.is(culprit) ? `an object of ${named(culprit)}` : named(lost)}, which ${who} names. ${effect}`,
        })
      : pass();
    return [String(key), result];
  });
}

export const namedObjectsStay = defineCheck(
  ofEach([...new Set(LINKS.map(({ from }) => from))], (user, snapshot) =>
    Object.fromEntries(
      LINKS.filter(({ from }) => from.is(user)).flatMap((link) => keeps(snapshot, user, link)),
    ),
  ),
);

const scalableOn = perSnapshot(
  (snapshot, clusterId: ClusterId | undefined) =>
    new Map(
      snapshot
        .at(clusterId, Deployment, StatefulSet, Rollout)
        .map((each) => [asTarget(snapshot, each), each]),
    ),
);

/** Nothing stops, so it only warns. The harm is to a workload that lives on under another name. */
export const autoscalersHaveTargets = defineCheck(
  ofEach([Autoscaler], (autoscaler, snapshot) => {
    const clusterId = snapshot.clusterIdOf(autoscaler);
    const target = scalableOn(snapshot, clusterId).get(snapshot.ref(autoscaler, SCALED));
    if (target) return { target: pass(target) };
    const old = scalableOn(snapshot.today, clusterId).get(snapshot.ref(snapshot.asToday(autoscaler), SCALED));
    if (!old || typeof snapshot.ref(autoscaler, SCALED) !== "string") return { target: NOT_VISIBLE };
    return {
      target: fail({
        id: "autoscaler",
        by: [old, autoscaler],
        blamesOne: true,
        onlyWarns: true,
        explainsLoss: true,
        consequence: (who, edit, culprit) =>
          `${edit} leaves ${itOr(who, autoscaler, culprit)} with no workload to scale.`,
        cause: "its scaleTargetRef no longer matches a workload.",
        fix: "point it at the workload's name, or remove it too.",
      }),
    };
  }),
);
