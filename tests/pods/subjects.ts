// What is edited. Each trial gets a copy of a subject in a namespace of its own, whose name replaces this word.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { loadAll } from "js-yaml";
import { roleArn } from "../support/building-blocks";
import { CELLS } from "../sweep/cells";

const PLACEHOLDER = "trialname";

export interface Subject {
  name: string;
  /** Kubernetes objects. One of the kind `NodeGroup` has the inputs of an `aws.eks.NodeGroup` as its spec. */
  objects: any[];
}

const object = (apiVersion, kind, name, body) => ({ apiVersion, kind, metadata: { name }, ...body });
const pods = (app, spec, replicas = 2) => ({
  replicas,
  selector: { matchLabels: { app } },
  template: { metadata: { labels: { app, tier: app } }, spec },
});
const STORAGE = { accessModes: ["ReadWriteOnce"], storageClassName: "disk" };

export const SHOP: Subject = {
  name: "shop",
  objects: [
    object("eks", "NodeGroup", "front", {
      spec: {
        labels: { pool: PLACEHOLDER },
        taints: [{ key: "dedicated", value: PLACEHOLDER, effect: "NO_SCHEDULE" }],
        scalingConfig: { desiredSize: 2, maxSize: 3 },
      },
    }),
    object("scheduling.k8s.io/v1", "PriorityClass", `${PLACEHOLDER}-urgent`, { value: 1000 }),
    object("v1", "ServiceAccount", "web", {}),
    object("v1", "ConfigMap", "settings", { data: { level: "info", "app.conf": "workers 4" } }),
    object("v1", "Secret", "login", { stringData: { password: "made-up" } }),
    object("apps/v1", "Deployment", "web", {
      spec: {
        ...pods("web", {
          serviceAccountName: "web",
          priorityClassName: `${PLACEHOLDER}-urgent`,
          nodeSelector: { pool: PLACEHOLDER },
          tolerations: [{ key: "dedicated", value: PLACEHOLDER, effect: "NoSchedule" }],
          containers: [
            {
              name: "web",
              image: "web:1",
              ports: [{ name: "http", containerPort: 8080 }],
              env: [{ name: "PASSWORD", valueFrom: { secretKeyRef: { name: "login", key: "password" } } }],
              volumeMounts: [{ name: "settings", mountPath: "/etc/app" }],
            },
          ],
          volumes: [
            {
              name: "settings",
              configMap: { name: "settings", items: [{ key: "app.conf", path: "app.conf" }] },
            },
          ],
        }),
        strategy: { type: "RollingUpdate" },
      },
    }),
    object("v1", "Service", "web", {
      spec: { selector: { tier: "web" }, ports: [{ port: 80, targetPort: "http" }] },
    }),
    object("v1", "PersistentVolume", `${PLACEHOLDER}-disk`, {
      spec: { ...STORAGE, capacity: { storage: "1Gi" }, hostPath: { path: "/data" } },
    }),
    object("v1", "PersistentVolumeClaim", "uploads", {
      spec: { ...STORAGE, volumeName: `${PLACEHOLDER}-disk`, resources: { requests: { storage: "1Gi" } } },
    }),
    object("apps/v1", "StatefulSet", "store", {
      spec: {
        serviceName: "store",
        ...pods("store", {
          affinity: {
            nodeAffinity: {
              requiredDuringSchedulingIgnoredDuringExecution: {
                nodeSelectorTerms: [
                  { matchExpressions: [{ key: "kubernetes.io/arch", operator: "In", values: ["amd64"] }] },
                ],
              },
            },
          },
          containers: [
            { name: "store", image: "store:1", envFrom: [{ configMapRef: { name: "settings" } }] },
          ],
          volumes: [{ name: "uploads", persistentVolumeClaim: { claimName: "uploads" } }],
        }),
      },
    }),
    object("v1", "Service", "store", {
      spec: { clusterIP: "None", selector: { app: "store" }, ports: [{ port: 5432 }] },
    }),
  ],
};

function objectsOfCell(cell) {
  const id = `${PLACEHOLDER}-${cell}`;
  return Object.entries(CELLS[cell](0)).flatMap(([part, { type, inputs }]) => {
    const [, group, kind] = /^kubernetes:(\w+)\.v1\.(\w+)$/.exec(type) ?? [];
    const text = JSON.stringify(inputs)
      .replaceAll("${id}", id)
      .replaceAll("${part}", part)
      .replace(/\${(\w+)\.metadata\.name}/g, `${id}-$1`)
      .replaceAll("${role.arn}", roleArn("app"));
    const apiVersion = { core: "v1", apps: "apps/v1", networking: "networking.k8s.io/v1" }[group];
    return kind ? { apiVersion, kind, ...JSON.parse(text) } : [];
  });
}

/** The Kubernetes objects of the sweep, and the volume that its claim names. */
export const SWEEP: Subject = {
  name: "sweep",
  objects: [
    object("v1", "PersistentVolume", `${PLACEHOLDER}-storage-disk`, {
      spec: { accessModes: STORAGE.accessModes, capacity: { storage: "1Gi" }, hostPath: { path: "/data" } },
    }),
    ...["traffic", "storage", "irsa"].flatMap(objectsOfCell),
  ],
};

/** Nothing here could answer a webhook or finish a Job, and two copies of a CRD would collide. */
const LEFT_OUT = /^(?:Namespace|Job|Pod|CustomResourceDefinition|APIService|.*WebhookConfiguration)$/;

/** An application's manifests. Render a chart with `trialname` as its release and its namespace. */
export function subjectIn(file): Subject {
  const objects: any[] = loadAll(readFileSync(file, "utf8"));
  return { name: basename(file), objects: objects.filter((each) => each?.kind && !LEFT_OUT.test(each.kind)) };
}

const CLUSTER_WIDE = /^(?:Cluster.*|.*Class|PersistentVolume|NodeGroup)$/;

/** A null, for an object that was removed, stays in its place. */
export const copyOf = (objects, id) =>
  JSON.parse(JSON.stringify(objects).replaceAll(PLACEHOLDER, id)).map(
    (each) =>
      each && {
        ...each,
        metadata: { ...each.metadata, namespace: CLUSTER_WIDE.test(each.kind) ? undefined : id },
      },
  );
