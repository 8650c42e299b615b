import { named } from "../explain/wording";
import { runsPods, selectedBy } from "../kubernetes/pods";
import type { Resource } from "../model/resource";
import {
  at,
  contains,
  differs,
  isList,
  isOpaque,
  isProps,
  itemsOf,
  textsOf,
  UNKNOWN,
  type Value,
  valuesAlong,
} from "../model/value";
import { INGRESS_CLASS, SERVICE } from "../providers/kubernetes/things";
import { HttpRoute, Ingress, Service } from "../providers/kubernetes/traffic";
import type { World } from "../world/world";
import { type Answer, broken, defineCheck, GONE, holds, ofEach, UNSEEN } from "./need";
import { namesWhatIsKnown } from "./undeclared";

/** The policies that tell why an object goes which the program did not mean to lose. */
export const TELL_OF_OBJECTS = [
  "k8s-object-not-lost",
  "k8s-provider-not-replaced",
  "manifests-need-known-kubeconfig",
  "stack-not-emptied",
];

function reachesService(world: World, route: Resource, backend: Value): [string, Answer] {
  const [key] = world.things.keysIn(SERVICE, backend, route);
  const given = at(backend, "port");
  const port: Value = isProps(given) ? (given.number ?? given.name) : given;
  const [part, lost, service] = [JSON.stringify([key, port]), world.lacks(key), world.thing(key)];
  if (lost)
    return [
      part,
      broken({
        ...{ id: "service", by: [lost], foldsUnder: TELL_OF_OBJECTS, ...GONE },
        says: (who) =>
          `This update deletes ${named(lost)}, to which ${who} still sends requests. They all fail.`,
      }),
    ];
  const ports = Service.is(service) ? at(service.inputs, "spec", "ports") : undefined;
  if (!service || !isList(ports) || port === undefined || contains([ports, port], UNKNOWN))
    return [part, UNSEEN];
  if (itemsOf(ports).some((each) => at(each, typeof port === "number" ? "port" : "name") === port))
    return [part, holds(service)];
  return [
    part,
    broken({
      ...{ id: "port", by: [service, route], blamesOne: true },
      says: (who) =>
        `After this update, ${who} sends requests to a port that ${named(service)} does not have. They all fail.`,
      fault: (who) => `${who} sends requests to a port that ${named(service)} does not have.`,
      cause: "the Service's ports and the route's backend do not match.",
      fix: "give the Service both ports, move the route, and then remove the old port.",
    }),
  ];
}

function keepsClass(world: World, route: Resource): Answer {
  const lost = world.lacks(world.ref(route, INGRESS_CLASS));
  if (!lost) return holds();
  return broken({
    id: "class",
    by: [lost],
    foldsUnder: [...TELL_OF_OBJECTS, "core-addon-not-removed"],
    ...GONE,
    says: (who) =>
      `Deleting ${named(lost)} removes the IngressClass that ${who} names, so no controller serves it.`,
  });
}

function reachesPods(world: World, service: Service): Answer | undefined {
  const selected = selectedBy(world, service);
  if (!selected) return undefined;
  const old = world.asToday(service);
  const serving = (selectedBy(world.today, old) ?? []).filter((workload) => runsPods(world.today, workload));
  const moves = differs(at(old.inputs, "spec", "selector"), at(service.inputs, "spec", "selector"));
  const none = {
    says: (who: string): string => `This update leaves ${who} with no pods behind it, so its requests fail.`,
    foldsUnder: [...TELL_OF_OBJECTS, "traffic-not-interrupted"],
  };
  const inTwoSteps =
    "start the new pods in one update, and move the selector and stop the old ones in the next.";
  if (
    selected.length === 0 &&
    serving.some((workload) =>
      contains(valuesAlong(world.now(workload)?.inputs, "spec.template.metadata.labels"), UNKNOWN),
    )
  )
    return UNSEEN;
  if (selected.length === 0)
    return broken({
      ...{ ...none, id: "selector", by: moves ? [service] : [] },
      cause: "the Service's selector and the labels of the pods no longer match.",
      fix: "restore the one that changed. To change labels, give the pods both sets first, and then move the selector.",
    });
  const running = selected.filter((workload) => runsPods(world, workload));
  const isRouted =
    at(service.inputs, "spec", "type") === "LoadBalancer" ||
    world.users(world.keyOf(service), Ingress, HttpRoute).length > 0;
  if (running.length === 0)
    return isRouted
      ? broken({
          ...none,
          id: "zero",
          by: moves ? [service] : selected,
          cause: "what it selects has 0 replicas.",
          fix: "keep a replica, or remove the route as well.",
        })
      : undefined;
  const isRunning = (workload: Resource): boolean =>
    world.isOfToday(workload) && runsPods(world.today, world.reported(workload));
  const stays = (workload: Resource): boolean =>
    [world.now(workload) ?? []].flat().some((each) => runsPods(world, each));
  if (!moves || running.some(isRunning) || serving.length === 0 || serving.some(stays))
    return holds(...running);
  return broken({
    ...{
      ...none,
      id: "switch",
      by: [service],
      cause:
        "its selector moves to pods that do not run yet, and those that serve it stop in the same update.",
    },
    fix: inTwoSteps,
  });
}

/** A target port that is a number needs no declaration. A pod that lacks one with a name is no endpoint. */
function reachesNamedPorts(world: World, service: Service): Answer | undefined {
  const names = textsOf(valuesAlong(service.inputs, "spec.ports.targetPort")).filter(
    (name) => !/^\d+$/.test(name),
  );
  const selected = names.length > 0 ? (selectedBy(world, service) ?? []) : [];
  if (selected.length === 0) return undefined;
  const declared = selected.flatMap(({ inputs }) =>
    ["containers", "initContainers"].flatMap((list) =>
      valuesAlong(inputs, `spec.template.spec.${list}.ports.name`),
    ),
  );
  if (declared.some(isOpaque)) return UNSEEN;
  if (names.every((name) => declared.includes(name))) return holds(service, ...selected);
  return broken({
    id: "port",
    by: [service, ...selected],
    blamesOne: true,
    says: (who) =>
      `After this update, ${who} targets a port name that none of its pods has, so requests to that port fail.`,
    cause: "the Service's targetPort and the names of its pods' ports no longer match.",
    fix: "keep the name. To change it, first give the Service the port's number as its targetPort.",
  });
}

export const routesReachPods = [
  defineCheck({
    ...ofEach([Ingress, HttpRoute], (route, world) => {
      const backends = Object.entries(route.kind.links?.refers ?? {}).flatMap(([path, kind]) =>
        kind === SERVICE ? valuesAlong(route.inputs, path) : [],
      );
      return {
        ...Object.fromEntries(backends.map((backend) => reachesService(world, route, backend))),
        known: namesWhatIsKnown(world, route, [SERVICE], "service"),
        class: keepsClass(world, route),
      };
    }),
    inGap: "blocks",
  }),
  defineCheck(
    ofEach([Service], (service, world) => ({
      pods: reachesPods(world, service),
      ports: reachesNamedPorts(world, service),
    })),
  ),
];
