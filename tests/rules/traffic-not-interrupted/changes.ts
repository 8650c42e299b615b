import { k8s } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { directKubeconfig } from "../../support/changes/world";
import { says } from "../../support/says";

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

const servedBy = (w, app = w.id) =>
  w.object("core.v1.Service", "front", { spec: { selector: { app }, ports: [{ port: 80 }] } });
const reselected = (w, kind, spec = {}) =>
  w.workload(kind, { ...spec, ...w.at({}, { selector: { matchLabels: { app: w.id, tier: "front" } } }) });

/** The ConfigMap's replacement takes it along. For an edit of a fixed field, provider 4.25 fails the preview itself. */
function statefulSetWithSettings(w, replicas) {
  const { metadata } = w.object("core.v1.ConfigMap", "settings", { data: { level: w.at("info", "debug") } });
  const volumes = [{ name: "settings", configMap: { name: metadata.name } }];
  const spec = { containers: [{ name: "web", image: "web:1" }], volumes };
  w.workload("StatefulSet", { replicas, template: { metadata: { labels: { app: w.id } }, spec } });
  servedBy(w);
}

/** Pods that serve, and take a Secret's name from its outputs. */
function withLogin(w, name, provider?) {
  const { metadata } = w.object(
    "core.v1.Secret",
    "login",
    { metadata: { name }, stringData: { key: w.at("a", "b") } },
    provider && { provider },
  );
  w.pods("web", { spec: { volumes: [{ name: "login", secret: { secretName: metadata.name } }] } });
  servedBy(w, w.name("web"));
}

export const changes: Record<string, Change> = {
  "a Deployment behind a Service may stop all of its pods at once": {
    program: (w) => [
      w.workload("Deployment", {
        replicas: 2,
        strategy: w.at({ rollingUpdate: { maxUnavailable: 1 } }, { rollingUpdate: { maxUnavailable: 2 } }),
      }),
      w.object("core.v1.Service", "front", { spec: { selector: { app: w.id }, ports: [{ port: 80 }] } }),
    ],
    warns: says("strategy"),
    fix: "undo",
  },
  "a Deployment's selector changes": {
    program: (w) => [servedBy(w), reselected(w, "Deployment")],
    reports: says("replaced", "spec.selector"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "no Service leads to it": {
    program: (w) => reselected(w, "Deployment"),
    warns: says("replaced"),
    fix: "undo",
  },
  "it is recreated for any new image": {
    program: (w) => [servedBy(w), reselected(w, "Deployment", { strategy: { type: "Recreate" } })],
    warns: says("replaced"),
    fix: "undo",
  },
  "a StatefulSet of one pod is replaced": {
    program: (w) => statefulSetWithSettings(w, 1),
    warns: says("replaced"),
    fix: "undo",
  },
  "and one of three": {
    program: (w) => statefulSetWithSettings(w, 3),
    reports: says("replaced", "StatefulSet", "ConfigMap"),
    fix: "waiver",
  },
  "a named Secret takes its Deployment with it, until Pulumi names it": {
    program: (w) => withLogin(w, w.at(w.name("login"), w.name("login"), undefined)),
    reports: says("replaced", "let Pulumi name the Secret", "metadata.name"),
    fix: "one step",
    inProcess: false,
  },
  "or until its provider edits it in place": {
    program(w) {
      const kubeconfig = directKubeconfig();
      const provider = new k8s.Provider(w.name("k8s"), {
        kubeconfig,
        enableSecretMutable: w.at(false, false, true),
      });
      withLogin(w, w.name("login"), provider);
    },
    reports: says("replaced", "enableSecretMutable: true"),
    fix: "one step",
    inProcess: false,
  },
  "a rolling update": { program: (w) => w.workload("DaemonSet", {}, {}, w.at("web:1", "web:2")) },
  "a load balancer's Service gets another name": {
    program: (w) => service(w, renamed(w)),
    reports: says("replaced"),
    fix: "waiver",
  },
  "another Service gets another name": { program: (w) => service(w, renamed(w), "ClusterIP") },
  "a Service changes its scheme": {
    program: (w) => service(w, { annotations: { [SCHEME]: w.at("internal", "internet-facing") } }),
    reports: says("load-balancer"),
    fix: "undo",
  },
  "a Service drops its scheme": {
    program: (w) => service(w, { annotations: { [SCHEME]: w.at("internet-facing", undefined) } }),
  },
  "an Ingress changes its group": {
    program: (w) => ingress(w, { annotations: { [GROUP]: w.at("a", "b") } }),
    reports: says("load-balancer", "group.name"),
    fix: "undo",
  },
  "an Ingress in a group gets another name": {
    program: (w) => ingress(w, { ...renamed(w), annotations: { [GROUP]: "a" } }),
  },
  "another annotation": {
    program: (w) =>
      ingress(w, { annotations: { "alb.ingress.kubernetes.io/healthcheck-path": w.at("/", "/health") } }),
  },
  "the only node group is replaced": {
    program(w) {
      w.cluster();
      if (w.at(true, true, true, false))
        w.nodeGroup({ instanceTypes: [w.at("t3.medium", "m5.large", "t3.medium")] });
      if (w.at(false, false, true)) w.nodeGroup({ instanceTypes: ["m5.large"] }, "newer");
    },
    reports: says("replaced", "instanceTypes"),
    fix: "two steps",
  },
  "the only node group gets another name": {
    program: (w) => [
      w.cluster(),
      ...w.at(["blue"], ["green"], ["blue", "green"], ["green"]).map((name) => w.nodeGroup({}, name)),
    ],
    warns: says("swapped"),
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
    warns: says("replaced"),
    fix: "undo",
  },
  "a named ConfigMap takes its Deployment with it": {
    program(w) {
      const { metadata } = w.object("core.v1.ConfigMap", "settings", {
        data: { level: w.at("info", "debug") },
      });
      w.pods("web", { spec: { volumes: [{ name: "settings", configMap: { name: metadata.name } }] } });
      servedBy(w, w.name("web"));
    },
    reports: says("replaced", "ConfigMap"),
    fix: "undo",
  },
};
