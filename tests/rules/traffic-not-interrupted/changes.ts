import type { Change } from "../../support/changes/change";

const SCHEME = "service.beta.kubernetes.io/aws-load-balancer-scheme";
const GROUP = "alb.ingress.kubernetes.io/group.name";

const service = (w, metadata, type = "LoadBalancer") =>
  w.object("core.v1.Service", "front", { metadata, spec: { type, ports: [{ port: 80 }] } });
const ingress = (w, metadata) =>
  w.object("networking.v1.Ingress", "front", {
    metadata,
    spec: { ingressClassName: "alb", defaultBackend: { service: { name: "web", port: { number: 80 } } } },
  });
const renamed = (w) => ({ name: w.name(w.at("front", "edge")) });

export const changes: Record<string, Change> = {
  "a Deployment's selector changes": {
    program: (w) =>
      w.workload("Deployment", w.at({}, { selector: { matchLabels: { app: w.id, tier: "front" } } })),
    reports: /stops every pod of Deployment[^]*spec.selector changes/,
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "a rolling update": { program: (w) => w.workload("DaemonSet", {}, {}, w.at("web:1", "web:2")) },
  "a load balancer's Service gets another name": {
    program: (w) => service(w, renamed(w)),
    reports: /gets a new load balancer/,
    fix: "waiver",
  },
  "another Service gets another name": { program: (w) => service(w, renamed(w), "ClusterIP") },
  "a Service changes its scheme": {
    program: (w) => service(w, { annotations: { [SCHEME]: w.at("internal", "internet-facing") } }),
    reports: /aws-load-balancer-scheme changes/,
    fix: "undo",
  },
  "a Service drops its scheme": {
    program: (w) => service(w, { annotations: { [SCHEME]: w.at("internet-facing", undefined) } }),
  },
  "an Ingress changes its group": {
    program: (w) => ingress(w, { annotations: { [GROUP]: w.at("a", "b") } }),
    reports: /group.name changes/,
    fix: "undo",
  },
  "an Ingress in a group gets another name": {
    program: (w) => ingress(w, { ...renamed(w), annotations: { [GROUP]: "a" } }),
  },
  "another annotation": {
    program: (w) =>
      ingress(w, { annotations: { "alb.ingress.kubernetes.io/healthcheck-path": w.at("/", "/health") } }),
  },
  "a node group is replaced": {
    program: (w) => [w.cluster(), w.nodeGroup({ instanceTypes: [w.at("t3.medium", "m5.large")] })],
    reports: /ignores disruption budgets[^]*instanceTypes changes/,
    fix: "undo",
  },
  "the only node group gets another name": {
    program: (w) => [
      w.cluster(),
      ...w.at(["blue"], ["green"], ["blue", "green"], ["green"]).map((name) => w.nodeGroup({}, name)),
    ],
    warns: /onto nodes that have never run a pod/,
    fix: "two steps",
  },
  "a new node image": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup({ releaseVersion: w.at("1.31.0-20241024", "1.31.4-20250101") }),
    ],
  },
  "one node group of two is replaced": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup({}, "spare"),
      w.nodeGroup({ instanceTypes: [w.at("t3.medium", "m5.large")] }),
    ],
    warns: /ignores disruption budgets/,
    fix: "undo",
  },
  "a named ConfigMap takes its Deployment with it": {
    program(w) {
      const { metadata } = w.object("core.v1.ConfigMap", "settings", {
        data: { level: w.at("info", "debug") },
      });
      w.pods("web", { spec: { volumes: [{ name: "settings", configMap: { name: metadata.name } }] } });
    },
    reports: /stops every pod of Deployment[^]*Fix: let Pulumi name the ConfigMap/,
    fix: "undo",
  },
};
