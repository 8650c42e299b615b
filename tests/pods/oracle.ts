// What the scheduler and the controllers made of an edit. It shares no code with the pack.
import { setTimeout as sleep } from "node:timers/promises";
import { collectionOf } from "../support/cluster/api-server";

const QUIET_SECONDS = 6;
/** Some edits make pods come and go for ever. Past this time, a few such namespaces hold up no batch. */
const PATIENCE_SECONDS = 30;
const MOST_RESTLESS = 3;
const MOST_SECONDS = 100;
const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet"];

const idOf = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
const serviceOf = ({ metadata }) =>
  `${metadata.namespace}/${metadata.labels?.["kubernetes.io/service-name"]}`;
/** A headless Service gives out its pods' addresses, and needs no port for that. */
const readyIn = ({ metadata, endpoints, ports }) =>
  ports?.length || "service.kubernetes.io/headless" in (metadata.labels ?? {})
    ? (endpoints ?? []).filter(({ conditions }) => conditions.ready)
    : [];

/** Watches for a Service that had a ready endpoint, and then has none. */
export async function watchCluster(api) {
  const readySlices = new Map<string, Set<string>>();
  let gaps = new Set<string>();
  const lastEvents = new Map<string, number>();
  const note = ({ object }) => lastEvents.set(object.metadata.namespace, Date.now());
  const stops = [
    await api.watch("/api/v1/pods", note),
    await api.watch("/apis/discovery.k8s.io/v1/endpointslices", ({ type, object }) => {
      note({ object });
      const ready = readySlices.get(serviceOf(object)) ?? new Set();
      readySlices.set(serviceOf(object), ready);
      if (type !== "DELETED" && readyIn(object).length > 0) ready.add(object.metadata.name);
      else if (ready.delete(object.metadata.name) && ready.size === 0) gaps.add(serviceOf(object));
    }),
  ];
  return {
    /** Waits until no pod changes any more. Returns the Services that have had a gap since the last call. */
    async settle() {
      const start = Date.now();
      for (await sleep(QUIET_SECONDS * 1000); ; await sleep(250)) {
        const restless = [...lastEvents].filter(([, time]) => Date.now() - time < QUIET_SECONDS * 1000);
        const seconds = (Date.now() - start) / 1000;
        if (restless.length <= (seconds > PATIENCE_SECONDS ? MOST_RESTLESS : 0)) break;
        if (seconds > MOST_SECONDS)
          throw new Error(`the pods of ${restless.map(([name]) => name)} did not settle`);
      }
      const seen = gaps;
      gaps = new Set();
      return seen;
    },
    stop: () => stops.forEach((stop) => stop()),
  };
}

export async function readCluster(api) {
  const kinds = {
    v1: ["Pod", "Service", "ConfigMap", "Secret", "PersistentVolumeClaim", "PersistentVolume"],
    "apps/v1": WORKLOADS,
    "discovery.k8s.io/v1": ["EndpointSlice"],
  };
  const objects = [];
  for (const [apiVersion, some] of Object.entries(kinds))
    for (const kind of some) {
      const { items } = await api.call("GET", collectionOf({ apiVersion, kind, metadata: {} }));
      objects.push(...items.map((each) => ({ ...each, apiVersion, kind })));
    }
  return objects;
}

/** As `kubectl rollout restart` does. */
export async function restartAll(api, objects) {
  const patch = { spec: { template: { metadata: { annotations: { restarted: "true" } } } } };
  for (const each of objects.filter(({ kind }) => WORKLOADS.includes(kind)))
    await api.call(
      "PATCH",
      `${collectionOf(each)}/${each.metadata.name}`,
      patch,
      "application/merge-patch+json",
    );
}

/** kwok starts any pod. A kubelet would first need these, each as a kind, a name and its keys. */
function mountsOf({ containers, initContainers = [], volumes = [] }) {
  const ofContainers = [...containers, ...initContainers].flatMap(({ env = [], envFrom = [] }) => [
    ...env.map(({ valueFrom = {} as any }) => ({
      ConfigMap: valueFrom.configMapKeyRef,
      Secret: valueFrom.secretKeyRef,
    })),
    ...envFrom.map((each) => ({ ConfigMap: each.configMapRef, Secret: each.secretRef })),
  ]);
  const ofVolumes = volumes
    .filter(({ name }) => !name.startsWith("kube-api-access"))
    .flatMap((volume) => volume.projected?.sources ?? volume)
    .map((each) => ({ ConfigMap: each.configMap, Secret: each.secret }));
  return [...ofContainers, ...ofVolumes]
    .flatMap((each) => Object.entries<any>(each))
    .filter(([, source]) => source && !source.optional)
    .map(([kind, { name, secretName, key, items = [] }]) => ({
      kind,
      name: name ?? secretName,
      keys: key ? [key] : items.map((item) => item.key),
    }));
}

/** The lasting faults in one namespace. `first` is the cluster before any edit. */
export function faultsIn(cluster, first, namespace) {
  const of = (kind, objects = cluster) =>
    objects.filter((each) => each.kind === kind && each.metadata.namespace === namespace);
  const find = (kind, name) => of(kind).find(({ metadata }) => metadata.name === name);
  const pods = of("Pod");
  const faults = [];
  for (const { kind, metadata, spec, status } of WORKLOADS.flatMap((each) => of(each))) {
    const wanted = spec.replicas ?? status.desiredNumberScheduled;
    const ready = status.readyReplicas ?? status.numberReady ?? 0;
    const isRefused = status.conditions?.some(({ type }) => type === "ReplicaFailure");
    if (ready < wanted || isRefused) faults.push(`${kind} ${metadata.name} cannot get its pods`);
  }
  for (const { metadata, spec, status } of pods) {
    const owner = metadata.ownerReferences?.[0].name.replace(/-[0-9a-z]{8,10}$/, "");
    if (status.phase !== "Running") faults.push(`a pod of ${owner} is ${status.phase}`);
    for (const { kind, name, keys } of mountsOf(spec)) {
      const source = find(kind, name);
      if (!source || keys.some((key) => !(key in { ...source.data, ...source.binaryData })))
        faults.push(`a pod of ${owner} lacks ${kind} ${name}, or a key of it`);
    }
  }
  const isServed = (objects, service, port) =>
    of("EndpointSlice", objects).some(
      (slice) =>
        serviceOf(slice) === idOf(service) &&
        slice.ports?.some(({ name = "" }) => port === undefined || name === (port.name ?? "")) &&
        readyIn(slice).some(({ targetRef }) =>
          of("Pod", objects).some(({ metadata }) => metadata.uid === targetRef.uid),
        ),
    );
  for (const service of of("Service").filter((each) => isServed(first, each, undefined)))
    if (!(service.spec.ports ?? []).every((port) => isServed(cluster, service, port)))
      faults.push(`Service ${service.metadata.name} has no ready endpoint`);
  for (const { metadata, spec } of of("PersistentVolumeClaim", first)) {
    const volume = first.find(
      (each) => each.kind === "PersistentVolume" && each.metadata.name === spec.volumeName,
    );
    const stays = ({ uid }) =>
      cluster.some((each) => each.metadata.uid === uid && !each.metadata.deletionTimestamp);
    if (!stays(metadata) || (volume && !stays(volume.metadata)))
      faults.push(`the volume of claim ${metadata.name} is lost`);
  }
  return [...new Set(faults)];
}
