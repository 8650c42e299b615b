import { k8s } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { only, says } from "../../support/says";

const inDefault = (kind, name) => (id) => `/api/v1/namespaces/default/${kind}/${id}-app-${name}`;
const routeTo = (w) =>
  w.object("networking.v1.Ingress", "front", {
    spec: { defaultBackend: { service: { name: w.name("app-web"), port: { number: 80 } } } },
  });

export const changes: Record<string, Change> = {
  "persistence is turned off": {
    program: (w) => w.app({ persistence: w.before }),
    reports: only(says("need", "PersistentVolumeClaim")),
    fix: "undo",
    stopsWithNoPreview: true,
    destroys: inDefault("persistentvolumeclaims", "data"),
  },
  "and that is meant": {
    program: (w) => w.app({ persistence: w.before }),
    reports: says("need"),
    fix: "waiver",
  },
  "a claim that Helm keeps is no longer rendered": { program: (w) => w.app({ keep: w.before }) },
  "an image, the replicas and a setting": {
    program: (w) => w.app(w.before ? {} : { image: "web:2", replicas: 5 }),
  },
  "a CRD that the program uses is no longer rendered": {
    program(w) {
      const dependsOn = w.app({ crd: w.before });
      const widget = { apiVersion: `${w.id}.example.com/v1`, kind: "Widget", metadata: { name: "one" } };
      new k8s.apiextensions.CustomResource(w.name("widget"), widget, { provider: w.provider(), dependsOn });
    },
    reports: says("need", "CustomResourceDefinition"),
    fix: "undo",
    destroys: (id) => `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.${id}.example.com`,
  },
  "the backend of the program's Ingress goes": {
    program: (w) => [w.app({ service: w.at("web", "") }), routeTo(w)],
    reports: only(says("need", '", to which Ingress "')),
    fix: "undo",
    destroys: inDefault("services", "web"),
  },
  "and the Ingress goes with it": {
    program: (w) => [w.app({ service: w.at("web", "") }), w.before && routeTo(w)],
  },
  "its port changes": {
    program: (w) => [w.app({ port: w.at(80, 8080) }), routeTo(w)],
    reports: only(says("need")),
    fix: "waiver",
  },
  "a Service selects no pods": {
    program: (w) => w.app({ selects: w.at("front", "back") }),
    reports: only(says("need")),
    fix: "undo",
  },
  "a ConfigMap that its pods read goes": {
    program: (w) => w.app({ settings: w.before }),
    reports: only(says("need", "ConfigMap")),
    fix: "undo",
    destroys: inDefault("configmaps", "settings"),
  },
  "a load balancer's Service gets another name": {
    program: (w) => w.app({ serviceType: "LoadBalancer", service: w.at("web", "www") }),
    reports: only(says("load-balancer")),
    fix: "undo",
    destroys: inDefault("services", "web"),
  },
  "a Deployment's selector changes": {
    program: (w) => w.app(w.before ? {} : { tier: "back", selects: "back" }),
    reports: only(says("immutable", "spec.selector")),
    fix: "waiver",
  },
  "an API that the cluster no longer serves": {
    program: (w) => [
      w.cluster({ version: "1.31" }),
      w.app({ budgetApi: w.at("", "policy/v1beta1", "policy/v1") }),
    ],
    reports: only(says("api", "policy/v1beta1:PodDisruptionBudget")),
    fix: "one step",
  },
  "the same, on a cluster of another stack": {
    program: (w) => w.app({ budgetApi: w.at("", "policy/v1beta1", "policy/v1") }),
    warns: says("api"),
    fix: "one step",
  },
  "a value that is not known yet": {
    program: (w) => {
      const arn = !w.before && w.role("upstream").arn;
      w.app({ password: w.at("a", arn, "a", arn) });
    },
    warns: says("unchecked"),
    fix: "two steps",
  },
};
