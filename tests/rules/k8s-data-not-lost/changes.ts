import type { Change } from "../../support/changes/change";
import { only, says } from "../../support/says";

const CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims";
const SPEC = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const CLAIM_TEMPLATE = `apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: "{{ .Release.Name }}" }\nspec: ${JSON.stringify(SPEC)}\n`;

const volume = (w, persistentVolumeReclaimPolicy) =>
  w.object("core.v1.PersistentVolume", "disk", {
    spec: {
      accessModes: ["ReadWriteOnce"],
      capacity: { storage: "1Gi" },
      persistentVolumeReclaimPolicy,
      csi: { driver: "ebs.csi.aws.com", volumeHandle: w.id },
    },
  });
const namespace = (w, name = "apps") =>
  w.object("core.v1.Namespace", "space", { metadata: { name: w.name(name) } }).metadata.name;
const database = (w, spec = {}, metadata = {}, image?) =>
  w.workload(
    "StatefulSet",
    { serviceName: "db", volumeClaimTemplates: [{ metadata: { name: "data" }, spec: SPEC }], ...spec },
    metadata,
    image,
  );

function widgets(w, hasCrd, hasWidget) {
  const group = `${w.id}.example.com`;
  const versions = [
    { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } },
  ];
  const spec = { group, scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions };
  const crd =
    hasCrd &&
    w.object("apiextensions.v1.CustomResourceDefinition", "crd", {
      metadata: { name: `widgets.${group}` },
      spec,
    });
  if (hasWidget)
    w.object(
      "apiextensions.CustomResource",
      "widget",
      { apiVersion: `${group}/v1`, kind: "Widget" },
      { dependsOn: crd ? [crd] : [] },
    );
  return crd;
}

export const changes: Record<string, Change> = {
  "a bound claim goes": {
    program: (w) => w.before && w.claim(),
    reports: says("claim"),
    fix: "undo",
    destroys: (id) => `${CLAIMS}/${id}-data`,
  },
  "a claim gets another name": {
    program: (w) => w.claim({ name: w.name(w.at("data", "db")) }),
    reports: says("claim", "metadata.name"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "a claim goes that state shows unbound": {
    program: (w) => w.before && w.claim({}, { volumeName: undefined }),
    warns: says("claim"),
    fix: "undo",
  },
  "a claim goes, and its volume is retained": {
    program: (w) => [volume(w, "Retain"), w.before && w.claim()],
  },
  "a volume goes": {
    program: (w) => w.before && volume(w, "Delete"),
    reports: says("volume"),
    fix: "waiver",
  },
  "a retained volume goes": { program: (w) => w.before && volume(w, undefined) },
  "a namespace that holds a claim is renamed": {
    program: (w) => w.claim({ namespace: namespace(w, w.at("apps", "web")) }),
    reports: only(says("contents", "PersistentVolumeClaim")),
    stopsWithNoPreview: true,
    fix: "undo",
    destroys: (id) => `/api/v1/namespaces/${id}-apps/persistentvolumeclaims/${id}-data`,
  },
  "any other namespace goes": {
    program: (w) => w.before && namespace(w),
    warns: says("contents"),
    fix: "undo",
  },
  "a CRD goes while an object stays": {
    program: (w) => widgets(w, w.before, true),
    reports: says("contents"),
    also: ["k8s-object-not-lost"],
    fix: "undo",
    destroys: (id) => `/apis/${id}.example.com/v1/namespaces/default/widgets/${id}-widget`,
  },
  "a CRD goes with its objects, and others may have more": {
    program: (w) => widgets(w, w.before, w.before),
    warns: says("contents", ".example.com"),
    fix: "undo",
  },
  "a CRD goes, and a release lists an object of its kind": {
    program(w) {
      const crd = widgets(w, w.before, false);
      const widget = `{ apiVersion: ${w.id}.example.com/v1, kind: Widget, metadata: { name: one } }`;
      w.release(widget, "chart", "release", { dependsOn: crd ? [crd] : [] });
    },
    reports: says("contents"),
    fix: "undo",
    destroys: (id) => `/apis/${id}.example.com/v1/namespaces/default/widgets/one`,
  },
  "a claim that bound after its deploy goes, with the pods that mount it": {
    program(w) {
      if (w.before) w.claim({}, { volumeName: undefined });
      const volumes = w.before
        ? [{ name: "data", persistentVolumeClaim: { claimName: w.name("data") } }]
        : [];
      w.pods("web", { spec: { volumes } });
    },
    reports: says("claim"),
    fix: "undo",
  },
  "a StatefulSet is retired, and its claims stay": {
    program: (w) => [w.cluster(), w.before && database(w)],
    warns: says("volumes"),
    fix: "undo",
  },
  "a StatefulSet gets another name": {
    program: (w) => database(w, {}, { name: w.name(w.at("db", "store")) }),
    reports: says("volumes"),
    fix: "undo",
  },
  "a StatefulSet goes, and its policy deletes its volumes": {
    program: (w) =>
      w.before && database(w, { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } }),
    reports: says("volumes"),
    fix: "undo",
  },
  "a StatefulSet gets a new image": { program: (w) => database(w, {}, {}, w.at("db:1", "db:2")) },
  "a release that holds a claim goes": {
    program: (w) => w.before && w.release(CLAIM_TEMPLATE),
    reports: says("release"),
    fix: "undo",
    destroys: (id) => `${CLAIMS}/${id}-release`,
  },
  "that release changes its chart": {
    program: (w) => w.release(CLAIM_TEMPLATE, w.at("one", "two")),
    warns: says("chart"),
    fix: "undo",
  },
  "a release with no data goes": { program: (w) => w.before && w.release(""), emptiesStack: true },
  "a bound claim changes its class while its provider's kubeconfig is unknown": {
    program: (w) =>
      w.claim({}, { storageClassName: w.at("gp2", "gp3") }, { provider: w.providerElsewhere("k8s", true) }),
    reports: says("claim", "spec.storageClassName"),
    fix: "undo",
  },
  "a bound claim stays as it is while that kubeconfig is unknown": {
    program: (w) => w.claim({}, {}, { provider: w.providerElsewhere("k8s", true) }),
  },
  "a bound claim moves to another cluster's provider": {
    program(w) {
      const providers = ["blue", "green"].map((name) => w.providerElsewhere(name));
      w.claim({}, {}, { provider: w.at(...providers) });
    },
    reports: says("claim"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "a release that holds a claim is renamed": {
    program: (w) =>
      w.release(CLAIM_TEMPLATE, "chart", w.at("db", "store"), { aliases: w.printedAliases() }, "db"),
    reports: says("release"),
    also: ["k8s-object-not-lost"],
    fix: "one step",
  },
};
