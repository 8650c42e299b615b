import test from "ava";
import { replay, resource } from "../support/replay";
import { waiversIn } from "../support/verdict";
import {
  BASE,
  controller,
  declared,
  deployment,
  HARMS,
  ingress,
  ingressClass,
  isBlocked,
  LOGIN,
  manifest,
  placed,
  READS_LOGIN,
  release,
  SERVICE,
  verdictOf,
} from "./fixtures";

const update = (before, after, more = {}) => ({
  deployed: [...BASE, ...before],
  program: [...BASE, ...after],
  ...more,
});
const DEPENDENCIES = "workloads-keep-dependencies";

test.serial("a release's pods that serve a Service lift the block on a Deployment's removal", async (t) => {
  const route = [declared(SERVICE), declared(ingress("nginx"))];
  const old = declared(deployment("old"));
  const serving = release("shop", [deployment("web")]);
  t.true(await isBlocked(update([...route, old], route)));
  t.deepEqual(await verdictOf(update([...route, old, serving], [...route, serving])), []);
});

test.serial("another stack's nodes lift the block on a group's removal", async (t) => {
  const group = (name) =>
    resource("aws:eks/nodeGroup:NodeGroup", name, { clusterName: "prod", scalingConfig: { desiredSize: 2 } });
  const own = [{ ...group("old"), dependencies: [BASE[0].urn] }];
  const reference = resource("pulumi:pulumi:StackReference", "ref", {}, { id: "dev", external: true });
  t.true(await isBlocked(update(own, [])));
  t.false(await isBlocked(update(own, [], { stacks: { nodes: [reference, group("new")] } })));
});

for (const [name, served, expected] of [
  ["nginx", "k8s.io/ingress-nginx", true],
  ["public", "k8s.io/ingress-nginx", true],
  ["traefik", "traefik.io/ingress-controller", false],
  ["alb-internal", "ingress.k8s.aws/alb", false],
  ["alb", "eks.amazonaws.com/alb", false],
] as const)
  test.serial(`ingress-nginx goes, traefik stays, and class ${name} is served by ${served}`, async (t) => {
    const stays = [controller("traefik"), declared(ingressClass(name, served)), declared(ingress(name))];
    t.is(await isBlocked(update([...stays, controller("ingress-nginx")], stays)), expected);
  });

test.serial("a claim's loss and its pods' are shown together, under one waiver", async (t) => {
  const claim = declared(manifest("v1", "PersistentVolumeClaim", "orders", { spec: { volumeName: "disk" } }));
  const pods = declared(deployment("web", { volumes: [{ persistentVolumeClaim: { claimName: "orders" } }] }));
  const settings = update([claim, pods], [pods]);
  const result = await replay(settings);
  t.deepEqual(
    result.findings.map(({ policy }) => policy),
    ["k8s-data-not-lost"],
  );
  t.regex(result.text, /Also: .*Deployment "web"/);
  const waived = await replay({ ...settings, config: waiversIn(result) });
  t.deepEqual(waived.findings, []);
  t.regex(waived.warnings.join("\n"), /Deployment "web"/);
});

for (const place of ["an unchanged release", "another stack", "a release of another stack"])
  test.serial(`the config of a check's own policy reaches ${place}`, async (t) => {
    const secretGoes = HARMS["a Secret goes"];
    const settings = placed(secretGoes, place);
    t.true(await isBlocked(settings));
    t.false(await isBlocked({ ...settings, config: { [DEPENDENCIES]: "disabled" } }));
    const config = waiversIn(await replay(placed(secretGoes, "this stack")));
    t.deepEqual(Object.keys(config), [DEPENDENCIES]);
    t.false(await isBlocked({ ...settings, config }));
  });

test.serial("listed-resources-stay guards a chart's object", async (t) => {
  const settings = update(
    [release("shop", [manifest("v1", "ConfigMap", "settings")])],
    [release("shop", [])],
  );
  t.false(await isBlocked(settings));
  const config = { "listed-resources-stay": { resources: ["kubernetes:core/v1:ConfigMap"] } };
  t.true(await isBlocked({ ...settings, config }));
});

test.serial("a release that cannot be rendered is said, if it may use what goes", async (t) => {
  const broken = release("shop", [READS_LOGIN], { chart: "./no-such-chart" });
  t.regex((await replay(update([LOGIN, broken], [broken]))).warnings.join("\n"), /Could not tell.*"shop"/);
  t.deepEqual(await verdictOf(update([LOGIN, broken], [LOGIN, broken])), []);
  const elsewhere = declared(manifest("v1", "Secret", "login", { metadata: { namespace: "other" } }));
  t.deepEqual(await verdictOf(update([elsewhere, broken], [broken])), []);
});

test.serial("a ConfigMap that is declared again with no namespace is lost to its user", async (t) => {
  const settingsIn = (namespace) =>
    declared(manifest("v1", "ConfigMap", "settings", { metadata: { namespace } }));
  const [pods] = HARMS["a ConfigMap goes"].users.map(declared);
  t.true(await isBlocked(update([settingsIn("shop"), pods], [settingsIn(undefined), pods])));
});
