import test from "ava";
import {
  declared,
  deployment,
  manifest,
  nodeGroup,
  onBase,
  READS_LOGIN,
  SERVICE,
} from "../../evaluation/fixtures";
import { secret, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const web = (spec = {}, container = {}) => [declared(deployment("web", spec, container))];
const URGENT = manifest("scheduling.k8s.io/v1", "PriorityClass", "urgent", { value: 1000 });
const urgent = (spec = {}) => web({ priorityClassName: "urgent", ...spec });
const settings = (data) => declared(manifest("v1", "ConfigMap", "settings", { data }));
const reading = (key) => web({}, { env: [{ valueFrom: { configMapKeyRef: { name: "settings", key } } }] });
const login = (marked) =>
  declared(manifest("v1", "Secret", "login", { stringData: marked({ password: "made-up" }) }));
const signingIn = (key, image = "web:1") =>
  web({}, { image, env: [{ valueFrom: { secretKeyRef: { name: "login", key } } }] });
const ofType = (type) => declared(manifest("v1", "Secret", "login", { type }));
const having = (...objects) => ({ cluster: { objects } });

testCases(
  test,
  "workloads-keep-dependencies",
  onBase([
    [
      "a pod states another priority than its class",
      [declared(URGENT)],
      urgent(),
      urgent({ priority: 0 }),
      says("priority"),
    ],
    ["it states the same", [declared(URGENT)], urgent(), urgent({ priority: 1000 }), false],
    [
      "it states another preemption policy",
      [declared(URGENT)],
      urgent(),
      urgent({ preemptionPolicy: "Never" }),
      says("priority"),
    ],
    ["it states a priority and no class", [], web(), web({ priority: 1 }), warns(says("priority"))],
    ["the cluster has no default class", [], web(), web({ priority: 1 }), says("priority"), having(URGENT)],
    [
      "its default class has that priority",
      [],
      web(),
      web({ priority: 1000 }),
      false,
      having({ ...URGENT, globalDefault: true }),
    ],
    [
      "it reads a key that a ConfigMap with others lacks",
      [settings({ level: "info" })],
      web(),
      reading("colour"),
      says("key"),
    ],
    [
      "it reads another key of a Secret, which lacks it",
      [],
      [login(secret.inState), ...signingIn("password")],
      [login(secret.onWire), ...signingIn("pasword")],
      says("key"),
    ],
    [
      "that key may come from a controller, and is read today",
      [],
      [login(secret.inState), ...signingIn("token")],
      [login(secret.onWire), ...signingIn("token", "web:2")],
      false,
    ],
    [
      "a Secret is replaced, and its dry run has another name",
      [declared(READS_LOGIN)],
      [ofType("Opaque")],
      [{ ...ofType("example.com/login"), outputs: { metadata: { name: "loginj7m6n" } } }],
      false,
    ],
    [
      "that ConfigMap is empty, for a controller to fill",
      [settings(undefined)],
      web(),
      reading("colour"),
      warns(says("key")),
    ],
    ["it moves to another scheduler", [], web(), web({ schedulerName: "volcano" }), warns(says("scheduler"))],
    ["it spells out the default one", [], web(), web({ schedulerName: "default-scheduler" }), false],
    ["it is pinned to a node that is not there", [], web(), web({ nodeName: "one" }), says("node"), having()],
    [
      "the cluster has that node",
      [],
      web(),
      web({ nodeName: "one" }),
      false,
      having(manifest("v1", "Node", "one")),
    ],
    ["it gains a class that the cluster lacks", [], web(), urgent(), says("class"), having()],
    ["the cluster has that class", [], web(), urgent(), false, having(URGENT)],
  ]),
);

const group = (desiredSize) => nodeGroup("workers", { scalingConfig: { desiredSize, maxSize: 5 } });
const ON_HOST = web({}, { ports: [{ containerPort: 80, hostPort: 80 }] });

testCases(
  test,
  "nodes-not-lost",
  onBase([
    ["a pod takes a host port on the only node", [group(1)], web(), ON_HOST, warns(says("host-port"))],
    ["there is a node to spare", [group(2)], web(), ON_HOST, false],
  ]),
);

const service = (spec) => declared({ ...SERVICE, spec: { ...SERVICE.spec, ...spec } });
const NAMED = web({}, { ports: [{ name: "http", containerPort: 80 }] });
const targeting = (protocol) => [service({ ports: [{ port: 80, targetPort: "http", protocol }] })];

testCases(
  test,
  "traffic-keeps-backends",
  onBase([
    ["a named port gets another protocol", NAMED, targeting(undefined), targeting("UDP"), says("port")],
    [
      "its node port is out of range",
      [],
      [service({})],
      [service({ ports: [{ port: 80, nodePort: 80 }] })],
      warns(says("node-port")),
    ],
    ["it spells out TCP", NAMED, targeting(undefined), targeting("TCP"), false],
  ]),
);

testCases(
  test,
  "traffic-not-interrupted",
  onBase([
    [
      "a Service with pods is replaced",
      web(),
      [service({ clusterIP: "None" })],
      [service({})],
      says("replaced"),
    ],
  ]),
);

const claim = (storageClassName) =>
  declared(
    manifest("v1", "PersistentVolumeClaim", "data", { spec: { volumeName: "disk", storageClassName } }),
  );
const DISK = declared(manifest("v1", "PersistentVolume", "disk", { spec: {} }));
const MOUNTS = web({ volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] });

testCases(
  test,
  "k8s-data-not-lost",
  onBase([
    [
      "a mounted claim with a retained volume is replaced",
      [DISK, ...MOUNTS],
      [claim("gp2")],
      [claim("gp3")],
      says("claim", '"web"'),
    ],
    ["a retained volume goes from under its claim", [claim("gp2")], [DISK], [], says("volume", '"data"')],
    ["both go", [], [DISK, claim("gp2")], [], false],
  ]),
);
