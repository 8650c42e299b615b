import { itOr, named } from "../../explain/wording";
import { input, phrase } from "../../formats/phrase";
import type { ClusterId } from "../../inventory/cluster-id";
import { unrecorded } from "../../inventory/reads";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import {
  at,
  contains,
  differs,
  isList,
  isOpaque,
  isProps,
  itemsOf,
  keysOf,
  textAt,
  UNKNOWN,
  type Value,
  valuesAlong,
} from "../../model/value";
import { ApiService, Release, Webhooks } from "../../providers/kubernetes/cluster-wide";
import { kindOf, KubernetesObject } from "../../providers/kubernetes/object";
import { INGRESS_CLASS, SERVICE } from "../../providers/kubernetes/object-kinds";
import { HttpRoute, Ingress, Service } from "../../providers/kubernetes/traffic";
import { absent, defineCheck, fail, GONE, NOT_VISIBLE, ofEach, pass, type Result } from "../check";
import { runsPods, selectedBy } from "../workloads/pods";
import { namesWhatIsKnown } from "../workloads/unmanaged-references";

/** The policies that tell why an object goes which the program did not mean to lose. */
export const TELL_OF_OBJECTS = [
  "k8s-object-not-lost",
  "k8s-provider-not-replaced",
  "manifests-need-known-kubeconfig",
  "stack-not-emptied",
];

function reachesService(snapshot: Snapshot, route: Resource, backend: Value): [string, Result] {
  const [key] = snapshot.inventory.keysIn(SERVICE, backend, route);
  const given = at(backend, "port");
  const port: Value = isProps(given) ? (given.number ?? given.name) : given;
  const part = JSON.stringify([key, port]);
  const lost = snapshot.lacks(key);
  const service = snapshot.get(key);
  if (lost)
    return [
      part,
      fail({
        id: "service",
        by: [lost],
        foldsUnder: TELL_OF_OBJECTS,
        ...GONE,
        consequence: (who) =>
          `This update deletes ${named(lost)}, to which ${who} still sends requests. Those requests will all fail.`,
      }),
    ];
  if (snapshot.isProvenAbsent(key)) return [part, absent("service", key, "Its requests fail.")];
  const ports = Service.is(service) ? at(service.inputs, "spec", "ports") : undefined;
  if (!service || !isList(ports) || port === undefined || contains([ports, port], UNKNOWN))
    return [part, NOT_VISIBLE];
  if (itemsOf(ports).some((each) => at(each, typeof port === "number" ? "port" : "name") === port))
    return [part, pass(service)];
  return [
    part,
    fail({
      id: "port",
      by: [service, route],
      blamesOne: true,
      consequence: (who, edit, culprit) =>
        `${edit} makes ${itOr(who, route, culprit)} send requests to a port that ${named(service)} does not have. Those requests will all fail.`,
      fault: (who) => `${who} sends requests to a port that ${named(service)} does not have.`,
      cause: "the Service's ports and the route's backend do not match.",
      fix: "give the Service both ports, move the route, and then remove the old port.",
    }),
  ];
}

function keepsClass(snapshot: Snapshot, route: Resource): Result {
  const key = snapshot.ref(route, INGRESS_CLASS);
  const lost = snapshot.lacks(key);
  if (!lost) return snapshot.isProvenAbsent(key) ? absent("class", key, "No controller serves it.") : pass();
  return fail({
    id: "class",
    by: [lost],
    foldsUnder: [...TELL_OF_OBJECTS, "core-addon-not-removed"],
    ...GONE,
    consequence: (who) =>
      `This update deletes ${Release.is(lost) ? `the IngressClass of ${named(lost)}` : named(lost)}, which ${who} names. No controller will serve it.`,
  });
}

const gainsEndpoints = perSnapshot((snapshot, clusterId: ClusterId | undefined): boolean =>
  unrecorded(() => snapshot.at(clusterId, KubernetesObject)).some(
    (each) => ["Endpoints", "EndpointSlice"].includes(kindOf(each)) && snapshot.isNew(each),
  ),
);

/** With no selector, Kubernetes leaves the endpoints as they are. */
function keepsSelector(snapshot: Snapshot, service: Service): Result | undefined {
  const selector = at(service.inputs, "spec", "selector");
  const isDropped =
    !isOpaque(selector) &&
    keysOf(selector).length === 0 &&
    at(service.inputs, "spec", "type") !== "ExternalName";
  if (!isDropped || !selectedBy(snapshot.today, snapshot.asToday(service))?.length) return undefined;
  const mayTakeOver = gainsEndpoints(snapshot, snapshot.clusterIdOf(service));
  return fail({
    id: "selector",
    by: [service],
    couldNotTell: mayTakeOver,
    consequence: (_, edit) =>
      `${edit} stops its endpoints from following its pods, so its requests fail once those restart.${mayTakeOver ? " Could not tell whether the endpoints that this update adds are for it." : ""}`,
    cause: "it no longer has a selector.",
    fix: "restore the selector.",
  });
}

function reachesPods(snapshot: Snapshot, service: Service): Result | undefined {
  const selected = selectedBy(snapshot, service);
  if (!selected) return keepsSelector(snapshot, service);
  const old = snapshot.asToday(service);
  const serving = (selectedBy(snapshot.today, old) ?? []).filter((workload) =>
    runsPods(snapshot.today, workload),
  );
  const moves = differs(at(old.inputs, "spec", "selector"), at(service.inputs, "spec", "selector"));
  const none = {
    consequence: (who: string, edit: string, culprit: Resource): string =>
      `${edit} leaves ${itOr(who, service, culprit)} with no pods behind it, so its requests fail.`,
    foldsUnder: [...TELL_OF_OBJECTS, "traffic-not-interrupted"],
  };
  const inTwoSteps =
    "start the new pods in one update, and move the selector and stop the old ones in the next.";
  if (
    selected.length === 0 &&
    serving.some((workload) =>
      contains(valuesAlong(snapshot.now(workload)?.inputs, "spec.template.metadata.labels"), UNKNOWN),
    )
  )
    return NOT_VISIBLE;
  if (selected.length === 0)
    return fail({
      ...none,
      id: "selector",
      by: moves ? [service] : [],
      cause: "the Service's selector and the labels of the pods no longer match.",
      fix: "restore the one that changed. To change labels, give the pods both sets first, and then move the selector.",
    });
  const running = selected.filter((workload) => runsPods(snapshot, workload));
  const isRouted =
    at(service.inputs, "spec", "type") === "LoadBalancer" ||
    snapshot.users(snapshot.keyOf(service), Ingress, HttpRoute, Webhooks, ApiService).length > 0;
  if (running.length === 0 && !isRouted && serving.length === 0) return undefined;
  if (running.length === 0)
    return fail({
      ...none,
      id: "zero",
      by: moves ? [service] : selected,
      // Other pods may call it, which nothing shows.
      onlyWarns: !isRouted,
      cause: "what it selects has 0 replicas.",
      fix: `keep a replica, or remove the ${isRouted ? "route" : "Service"} as well.`,
    });
  const isRunning = (workload: Resource): boolean =>
    snapshot.isOfToday(workload) && runsPods(snapshot.today, snapshot.reported(workload));
  const stays = (workload: Resource): boolean =>
    [snapshot.now(workload) ?? []].flat().some((each) => runsPods(snapshot, each));
  const selectedToday = new Set(moves ? selectedBy(snapshot.today, service) : []);
  const isLabelled = (workload: Resource): boolean => selectedToday.has(snapshot.asToday(workload));
  // A workload with a new selector of its own does not roll: it is replaced, or its upgrade is refused.
  const ownSelector = ({ inputs }: Resource): Value => valuesAlong(inputs, "spec.selector");
  const rolls = (workload: Resource): boolean =>
    isRunning(workload) && !differs(ownSelector(snapshot.asToday(workload)), ownSelector(workload));
  if (moves && serving.length > 0 && running.some(rolls) && !running.some(isLabelled))
    return fail({
      ...none,
      id: "relabel",
      by: [service],
      consequence: (_, edit) =>
        `${edit} leaves it with no pods until new ones are ready, so its requests fail.`,
      cause: "its selector moves to a label that the pods only get in the same update.",
      fix: "add the label to the pods in one update, and move the selector in the next.",
    });
  if (!moves || running.some(isRunning) || serving.length === 0 || serving.some(stays))
    return pass(...running);
  return fail({
    ...none,
    id: "switch",
    by: [service],
    cause: "its selector moves to pods that do not run yet, and those that serve it stop in the same update.",
    fix: inTwoSteps,
  });
}

/** A target port that is a number needs no declaration. A pod that lacks one with a name is no endpoint. */
function reachesNamedPorts(snapshot: Snapshot, service: Service): Result | undefined {
  const withProtocol = (port: Value, field: string): string =>
    JSON.stringify([at(port, field), at(port, "protocol") ?? "TCP"]);
  const wanted = valuesAlong(service.inputs, "spec.ports").filter((port) =>
    /\D/.test(textAt(port, "targetPort") ?? ""),
  );
  const names = wanted.map((port) => withProtocol(port, "targetPort"));
  const selected = names.length > 0 ? (selectedBy(snapshot, service) ?? []) : [];
  if (selected.length === 0) return undefined;
  const declared = selected.flatMap(({ inputs }) =>
    ["containers", "initContainers"].flatMap((list) =>
      valuesAlong(inputs, `spec.template.spec.${list}.ports`),
    ),
  );
  if ([...wanted, ...declared].some((port) => isOpaque(at(port, "name")) || isOpaque(at(port, "protocol"))))
    return NOT_VISIBLE;
  const offered = new Set(declared.map((port) => withProtocol(port, "name")));
  if (names.every((name) => offered.has(name))) return pass(service, ...selected);
  return fail({
    id: "port",
    by: [service, ...selected],
    blamesOne: true,
    consequence: (who, edit, culprit) =>
      `${edit} makes ${itOr(who, service, culprit)} target a port name that none of its pods has, so requests to that port fail.`,
    cause: "the Service's targetPort and protocol no longer match a port of its pods.",
    fix: phrase`keep the name. To change it, first give the Service the port's number as its ${input("targetPort")}.`,
  });
}

export const routesReachPods = [
  defineCheck({
    ...ofEach([Ingress, HttpRoute], (route, snapshot) => {
      const backends = Object.entries(route.kind.links?.refers ?? {}).flatMap(([path, kind]) =>
        kind === SERVICE ? valuesAlong(route.inputs, path) : [],
      );
      return {
        ...Object.fromEntries(backends.map((backend) => reachesService(snapshot, route, backend))),
        known: namesWhatIsKnown(snapshot, route, [SERVICE], "service"),
        class: keepsClass(snapshot, route),
      };
    }),
    inGap: "blocks",
  }),
  defineCheck(
    ofEach([Service], (service, snapshot) => ({
      pods: reachesPods(snapshot, service),
      ports: reachesNamedPorts(snapshot, service),
    })),
  ),
];
