// Kubernetes objects that can be deployed in five places: this stack, a release, another stack, a release there, or by Argo CD.
import { join } from "node:path";
import { roleArn } from "../support/building-blocks";
import { eksCluster, k8sProvider, on, replay, resource } from "../support/replay";

const CHART = join(__dirname, "..", "support", "charts", "objects");
const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/ABC";
const CLUSTER_WIDE = [
  "IngressClass",
  "PriorityClass",
  "StorageClass",
  "RuntimeClass",
  "GatewayClass",
  "ClusterRole",
  "ClusterRoleBinding",
  "Namespace",
  "Node",
  "NodePool",
  "PersistentVolume",
  "CustomResourceDefinition",
  "APIService",
  "ValidatingWebhookConfiguration",
];

export const manifest = (apiVersion, kind, name, { metadata = {}, ...body }: any = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...(!CLUSTER_WIDE.includes(kind) && { namespace: "shop" }), ...metadata },
  ...body,
});

const idOf = ({ namespace = [], name }) => [namespace, name].flat().join("/");

export function declared(object) {
  const { apiVersion, kind, metadata } = object;

  const type = `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`;
  return resource(type, metadata.name, object, { id: idOf(metadata), ...on(k8sProvider()) });
}

export function release(name, objects, more = {}) {
  const values = { manifest: objects.map((each) => JSON.stringify(each)).join("\n---\n") };
  const inputs = { name, namespace: "shop", chart: CHART, version: "1.0.0", values, ...more };
  const resourceNames = {};
  for (const { apiVersion, kind, metadata } of objects) {
    const group = apiVersion.includes("/") ? `.${apiVersion.split("/")[0]}` : "";
    (resourceNames[`${kind}${group}/${apiVersion}`] ??= []).push(idOf(metadata));
  }
  return resource("kubernetes:helm.sh/v3:Release", name, inputs, {
    id: `shop/${name}`,
    ...on(k8sProvider()),
    outputs: { ...inputs, resourceNames },
    modified: new Date().toISOString(),
  });
}

export const deployment = (name, spec = {}, container = {}) =>
  manifest("apps/v1", "Deployment", name, {
    spec: {
      selector: { matchLabels: { app: "web" } },
      template: {
        metadata: { labels: { app: "web" } },
        spec: { containers: [{ name: "web", image: "web:1", ...container }], ...spec },
      },
    },
  });

export const ingress = (ingressClassName) =>
  manifest("networking.k8s.io/v1", "Ingress", "edge", {
    spec: { ingressClassName, defaultBackend: { service: { name: "web", port: { number: 80 } } } },
  });

export const ingressClass = (name, controller) =>
  manifest("networking.k8s.io/v1", "IngressClass", name, { spec: { controller } });

/** A release from a repository, which the pack knows by its chart's name. */
export const controller = (chart, ...objects) => {
  const made = release(chart, objects);
  const inputs = { name: chart, namespace: "kube-system", chart, version: "1.0.0" };
  return {
    ...made,
    id: `kube-system/${chart}`,
    inputs,
    outputs: { ...inputs, resourceNames: made.outputs.resourceNames },
  };
};

const trusting = (account) =>
  JSON.stringify({
    Statement: {
      Effect: "Allow",
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
      Condition: { StringEquals: { [`${ISSUER}:sub`]: `system:serviceaccount:shop:${account}` } },
    },
  });

export function role(account) {
  const inputs = { name: "orders", assumeRolePolicy: trusting(account) };
  return resource("aws:iam/role:Role", "orders", inputs, { outputs: { ...inputs, arn: roleArn("orders") } });
}

const plain = eksCluster();
export const BASE = [
  { ...plain, outputs: { ...plain.outputs, identities: [{ oidcs: [{ issuer: `https://${ISSUER}` }] }] } },
  k8sProvider({}, "k8s", { dependencies: [plain.urn] }),
  declared(manifest("v1", "ConfigMap", "stays")),
];

export const WITH_ROLE = [
  manifest("v1", "ServiceAccount", "orders", {
    metadata: { annotations: { "eks.amazonaws.com/role-arn": roleArn("orders") } },
  }),
  deployment("web", { serviceAccountName: "orders" }),
];
export const SERVICE = manifest("v1", "Service", "web", {
  spec: { selector: { app: "web" }, ports: [{ port: 80 }] },
});
export const LOGIN = declared(manifest("v1", "Secret", "login"));
export const READS_LOGIN = deployment("web", {}, { envFrom: [{ secretRef: { name: "login" } }] });

export const webhook = (more = {}) =>
  manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "gate", {
    webhooks: [{ clientConfig: { service: { namespace: "shop", name: "web" } }, ...more }],
  });

export const CERTIFICATE =
  "arn:aws:acm:us-west-2:111122223333:certificate/0b1c2d3e-0000-4000-8000-123456789abc";
export const allowing = (...Action) =>
  JSON.stringify({ Statement: [{ Effect: "Allow", Action, Resource: "*" }] });
export const inlinePolicy = (policy, name = "reads", role = "orders") =>
  resource("aws:iam/rolePolicy:RolePolicy", name, { name, role, policy });
export const nodeGroup = (name, inputs = {}) =>
  resource("aws:eks/nodeGroup:NodeGroup", name, { clusterName: "prod", nodeGroupName: name, ...inputs });

/** This stack goes from `before` to `after`. That harms `users`, wherever they are deployed. */
export const HARMS = {
  "a Secret goes": { before: [LOGIN], after: [], users: [READS_LOGIN] },
  "a ConfigMap goes": {
    before: [declared(manifest("v1", "ConfigMap", "settings"))],
    after: [],
    users: [deployment("web", { volumes: [{ name: "settings", configMap: { name: "settings" } }] })],
  },
  "a service account goes": {
    before: [declared(manifest("v1", "ServiceAccount", "orders"))],
    after: [],
    users: [deployment("web", { serviceAccountName: "orders" })],
  },
  "a role goes": { before: [role("orders")], after: [], users: WITH_ROLE },
  "a role trusts another account": { before: [role("orders")], after: [role("billing")], users: WITH_ROLE },
  "a role loses its last policy": {
    before: [role("orders"), inlinePolicy(allowing("s3:GetObject"))],
    after: [role("orders")],
    users: WITH_ROLE,
  },
  "a Service goes": { before: [declared(SERVICE)], after: [], users: [ingress("nginx")] },
  "a class goes": {
    before: [declared(ingressClass("public", "k8s.io/ingress-nginx"))],
    after: [],
    users: [ingress("public")],
  },
  "a PriorityClass goes": {
    before: [declared(manifest("scheduling.k8s.io/v1", "PriorityClass", "urgent"))],
    after: [],
    users: [deployment("web", { priorityClassName: "urgent" })],
  },
  "a RuntimeClass goes": {
    before: [declared(manifest("node.k8s.io/v1", "RuntimeClass", "sandbox"))],
    after: [],
    users: [deployment("web", { runtimeClassName: "sandbox" })],
  },
  "a StorageClass goes": {
    before: [declared(manifest("storage.k8s.io/v1", "StorageClass", "fast"))],
    after: [],
    users: [
      manifest("apps/v1", "StatefulSet", "db", {
        spec: { volumeClaimTemplates: [{ spec: { storageClassName: "fast" } }] },
      }),
    ],
  },
  "a TLS Secret goes": {
    before: [LOGIN],
    after: [],
    users: [
      manifest("networking.k8s.io/v1", "Ingress", "edge", { spec: { tls: [{ secretName: "login" }] } }),
    ],
  },
  "a certificate goes": {
    before: [resource("aws:acm/certificate:Certificate", "shop", {}, { id: CERTIFICATE })],
    after: [],
    users: [
      manifest("networking.k8s.io/v1", "Ingress", "edge", {
        metadata: { annotations: { "alb.ingress.kubernetes.io/certificate-arn": CERTIFICATE } },
      }),
    ],
  },
  "the only node group that fits goes": {
    before: [nodeGroup("general"), nodeGroup("gpu", { labels: { pool: "gpu" } })],
    after: [nodeGroup("general")],
    users: [deployment("web", { nodeSelector: { pool: "gpu" } })],
  },
  "a webhook's Service goes": {
    before: [declared(SERVICE)],
    after: [],
    users: [webhook()],
  },
  "the load balancer controller goes": {
    before: [controller("aws-load-balancer-controller")],
    after: [],
    users: [
      manifest("v1", "Service", "edge", {
        spec: { type: "LoadBalancer", loadBalancerClass: "service.k8s.aws/nlb", ports: [{ port: 80 }] },
      }),
    ],
  },
};

/** For `testCases`, from `[title, what stays, what is deployed, what takes its place, what the rule says, other settings]`. */
export const onBase = (cases: any[]) =>
  cases.map(([title, stays, deployed, program, ...rest]) => [
    title,
    [...BASE, ...stays, ...deployed],
    [...BASE, ...stays, ...program],
    ...rest,
  ]);

export const byArgo = (object) => ({
  ...object,
  metadata: {
    ...object.metadata,
    annotations: {
      ...object.metadata.annotations,
      "argocd.argoproj.io/tracking-id": "payments:/Kind:shop/name",
    },
  },
});

export const PLACES = {
  "this stack": (objects) => ({ here: objects.map(declared) }),
  "an unchanged release": (objects) => ({ here: [release("shop", objects)] }),
  "another stack": (objects) => ({ there: objects.map(declared) }),
  "a release of another stack": (objects) => ({ there: [release("shop", objects)] }),
  "the live cluster": (objects) => ({ live: objects.map(byArgo) }),
};

/** The settings of `replay` for a harm whose users are in that place. */
export function placed({ before, after, users }, place) {
  const { here = [], there = [], live = undefined } = PLACES[place](users);
  return {
    deployed: [...BASE, ...before, ...here],
    program: [...BASE, ...after, ...here],
    stacks: { app: [k8sProvider(), ...there] },
    cluster: live && { objects: live },
  };
}

export async function verdictOf(settings) {
  const { outcomes } = await replay(settings);
  return outcomes
    .map(({ rule, id, status, resource }) => `${rule} ${id} ${status} on ${resource.name}`)
    .sort();
}

export const isBlocked = async (settings) =>
  (await replay(settings)).findings.some(({ level }) => level === "mandatory");
