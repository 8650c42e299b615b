import type { Change } from "../../support/changes/change";
import { says } from "../../support/says";

const service = (w, selector: object = { app: w.name("blue") }, ...ports) =>
  w.object("core.v1.Service", "front", {
    spec: { selector, ports: (ports.length > 0 ? ports : [80]).map((port) => ({ name: `p${port}`, port })) },
  });
const ingress = (w, number = 80, name = "front") =>
  w.object("networking.v1.Ingress", "edge", {
    spec: {
      rules: [
        {
          http: {
            paths: [
              {
                path: "/",
                pathType: "Prefix",
                backend: { service: { name: w.name(name), port: { number } } },
              },
            ],
          },
        },
      ],
    },
  });
const selecting = (w, ...names) => service(w, { app: w.name(w.at(...names)) });

export const changes: Record<string, Change> = {
  "an Ingress stays, and its Service goes": {
    program: (w) => [ingress(w), w.before && service(w)],
    reports: says("service"),
    fix: "undo",
  },
  "a Service comes for pods that go": {
    program: (w) => [w.pods("other"), w.before ? w.pods("blue") : service(w)],
    reports: says("selector"),
    fix: "undo",
  },
  "the route goes too": {
    program: (w) => w.before && [ingress(w), service(w), w.pods("blue")],
    emptiesStack: true,
  },
  "the pods rename the port that the Service targets": {
    program(w) {
      const ports = [{ name: w.at("http", "web"), containerPort: 8080 }];
      w.pods("blue", { spec: { containers: [{ name: "web", image: "web:1", ports }] } });
      const targetPort = w.at("http", "http", 8080);
      w.object("core.v1.Service", "front", {
        spec: { selector: { app: w.name("blue") }, ports: [{ port: 80, targetPort }] },
      });
    },
    reports: says("port"),
    fix: "one step",
  },
  "the Service loses the port": {
    program: (w) => [ingress(w), service(w, undefined, ...w.at([80], [8080], [80, 8080]))],
    reports: says("port"),
    fix: "one step",
  },
  "both move to another port": {
    program: (w) => [ingress(w, w.at(80, 8080)), service(w, undefined, w.at(80, 8080))],
  },
  "the selector matches nothing": {
    program: (w) => [w.pods("blue"), selecting(w, "blue", "bleu")],
    reports: says("selector"),
    fix: "undo",
  },
  "the pods lose the label": {
    program: (w) => [
      w.pods("blue", { labels: w.at({ [w.id]: "front" }, {}) }),
      service(w, { [w.id]: "front" }),
    ],
    reports: says("selector"),
    fix: "undo",
  },
  "the selector and the pods' label change together": {
    program: (w) => [
      w.pods("blue", { labels: w.at({ old: w.id }, { new: w.id }, { old: w.id, new: w.id }) }),
      service(w, w.at({ old: w.id }, { new: w.id }, { old: w.id }, { new: w.id })),
    ],
    reports: says("relabel"),
    fix: "two steps",
  },
  "the workload goes": {
    program: (w) => [w.pods("other"), w.before && w.pods("blue"), service(w)],
    reports: says("selector"),
    fix: "waiver",
  },
  "blue gives way to green in one update": {
    program: (w) => [
      w.at(true, false, true, false) && w.pods("blue"),
      !w.before && w.pods("green"),
      selecting(w, "blue", "green", "blue", "green"),
    ],
    reports: says("switch"),
    fix: "two steps",
  },
  "a routed workload is scaled to zero": {
    program: (w) => [ingress(w), service(w), w.pods("blue", { replicas: w.at(2, 0) })],
    reports: says("zero", "0"),
    fix: "undo",
  },
  "no route leads to it": {
    program: (w) => [service(w), w.pods("blue", { replicas: w.at(2, 0) })],
    warns: says("zero"),
    fix: "undo",
  },
  "an autoscaler owns the count": {
    program: (w) => [
      ...[ingress(w), service(w), w.pods("blue", { replicas: w.at(2, 0) })],
      w.object("autoscaling.v2.HorizontalPodAutoscaler", "scaler", {
        spec: {
          maxReplicas: 3,
          scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: w.name("blue") },
        },
      }),
    ],
  },
  "a Service whose pods no stack declares changes its selector": {
    program: (w) => selecting(w, "chart", "other-chart"),
  },
  "a route moves to a Service that no stack declares": {
    program: (w) => [service(w), ingress(w, 80, w.at("front", "chart"))],
    warns: says("undeclared"),
    fix: "undo",
  },
};
