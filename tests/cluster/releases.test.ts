// Upgrades of releases through the real CLI, provider and helm, with no policy config. What the update does is the judge.
import { setTimeout as sleep } from "node:timers/promises";
import test from "ava";
import { chartFolder } from "../support/chart-folders";
import { APP_CHART } from "../support/changes/world";
import { limiter } from "../support/process";
import { program } from "../support/programs";
import { TestStack } from "../support/stack";
import { clusterTierFor } from "../support/tiers";
import { currentCli } from "../support/toolchain";
import { assertFindings, assertPasses, assertWarnings, waiversIn } from "../support/verdict";

const RULE = "helm-upgrade-safe";
const LOSES_CLAIM = { [RULE]: /deletes PersistentVolumeClaim/ };
const tier = clusterTierFor(test, currentCli, { withAllApis: true });
const inTurn = limiter(2);
const onStack = (title, check) =>
  test(title, (t) => inTurn(async () => check(t, await TestStack.for(t, tier))));

const releases = (byName) => program("releases", byName);
const claim = (name, namespace = "default") =>
  `{ apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: ${name}, namespace: ${namespace} },
  spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } }\n`;

async function isThere(stack, path) {
  const object = await stack.tier.api.call("GET", path);
  return object !== undefined && !object.metadata.deletionTimestamp;
}

/** The update, without the pack, deletes the object. */
async function assertDeletes(t, stack, next, path) {
  t.true(await isThere(stack, path));
  await stack.deploy(next);
  t.false(await isThere(stack, path));
}
const claimAt = (name) => `/api/v1/namespaces/default/persistentvolumeclaims/${name}`;

function assertSilent(t, result) {
  assertPasses(t, result);
  assertWarnings(t, result, {});
}

function chartWithNoClaim(t) {
  const chart = chartFolder(t);
  chart.edit("values.yaml", "persistence: true", "persistence: false");
  return chart.path;
}

onStack("a release drops reuseValues, or gains resetValues", async (t, stack) => {
  const chart = chartWithNoClaim(t);
  const reusing = (more) => releases({ reuse: { chart, values: { replicas: 3 }, ...more } });
  await stack.deploy(releases({ reuse: { chart, values: { persistence: true } } }));
  await stack.deploy(reusing({ reuseValues: true }));
  assertSilent(t, await stack.preview(reusing({ reuseValues: true, timeout: 100 })));
  assertFindings(t, await stack.preview(reusing({ reuseValues: true, resetValues: true })), LOSES_CLAIM);
  assertFindings(t, await stack.preview(reusing({})), LOSES_CLAIM);
  await assertDeletes(t, stack, reusing({}), claimAt("reuse-data"));
});

onStack("a chart's folder is edited in place", async (t, stack) => {
  const chart = chartFolder(t, { "templates/extra.yaml": claim("extra") });
  const release = (more = {}) => releases({ edited: { chart: chart.path, ...more } });
  await stack.deploy(release());
  chart.edit("templates/objects.yaml", "tier:", "layer:");

  assertWarnings(t, await stack.preview(release({ values: { image: "web:2" } })), {
    [RULE]: /Could not tell.*newer than the release/,
  });

  chart.edit("templates/objects.yaml", "layer:", "tier:");
  chart.remove("templates/extra.yaml");
  assertSilent(t, await stack.preview(release()));
  assertFindings(t, await stack.preview(release({ timeout: 100 })), LOSES_CLAIM);
  await assertDeletes(t, stack, release({ timeout: 100 }), claimAt("extra"));
});

onStack("a waiver for one claim does not cover its namesake in another namespace", async (t, stack) => {
  const spaces = ["scratch", "prod"];
  await Promise.all(spaces.map(stack.tier.api.ensureNamespace));
  const templates = spaces.map((space) => [
    `templates/${space}.yaml`,
    `{{- if .Values.${space} }}\n${claim("data", space)}{{- end }}`,
  ]);
  const { path: chart } = chartFolder(t, Object.fromEntries(templates), false);
  const release = (scratch, prod) => releases({ twins: { chart, values: { scratch, prod } } });
  await stack.deploy(release(true, true));
  const config = waiversIn(await stack.preview(release(false, true)));
  t.like(config[RULE].allow, [{ cause: "in place, namespace scratch" }, undefined]);
  assertPasses(t, await stack.preview(release(false, true), { config }));
  assertFindings(t, await stack.preview(release(false, false), { config }), { [RULE]: /namespace prod/ });

  const stored = { [RULE]: { allow: [{ ...config[RULE].allow[0], cause: "in place" }] } };
  assertFindings(t, await stack.preview(release(true, false), { config: stored }), LOSES_CLAIM);
  await stack.deploy(release(false, true));
  assertFindings(t, await stack.preview(release(false, false), { config }), LOSES_CLAIM);
  assertPasses(t, await stack.preview(release(false, false), { config: stored }));
});

onStack("the repair of a failed upgrade passes", async (t, stack) => {
  const release = (values) => releases({ failed: { chart: APP_CHART, values } });
  await stack.deploy(release({ replicas: 2 }));
  const failed = await stack.upWithoutPreview(release({ tier: "back", selects: "back" }), { pack: false });
  t.regex(failed.output, /field is immutable/);
  assertSilent(t, await stack.preview(release({ replicas: 3 })));
  assertFindings(t, await stack.preview(release({ persistence: false })), LOSES_CLAIM);
  await stack.deploy(release({ replicas: 3 }));
});

onStack("a value that the provider hides while it is unknown is judged in the update", async (t, stack) => {
  const chart = chartWithNoClaim(t);
  const release = (persistence) => releases({ hidden: { chart, values: { persistence, replicas: 3 } } });
  await stack.deploy(release(true));
  const preview = await stack.preview(release({ later: true }));
  assertPasses(t, preview);
  assertWarnings(t, preview, { [RULE]: /Could not tell.*not known until the update/ });
  assertFindings(t, await stack.up(release({ later: false }), { isPreviewed: true }), LOSES_CLAIM);
  t.true(await isThere(stack, claimAt("hidden-data")));
});

const FIXED = `
{ apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: { name: fixed }, provisioner: a.example, volumeBindingMode: {{ .Values.mode }} }
---
{ apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: { name: fixed }, spec: { controller: a.example/{{ .Values.controller }} } }
---
{ apiVersion: v1, kind: Service, metadata: { name: fixed }, spec: { type: LoadBalancer, loadBalancerClass: a.example/{{ .Values.balancer }}, ports: [{ port: 80 }] } }
---
{ apiVersion: v1, kind: PersistentVolume, metadata: { name: fixed }, spec: { accessModes: [ReadWriteOnce], capacity: { storage: 5Gi },
  csi: { driver: a.example, volumeHandle: one }, storageClassName: fixed } }
---
{ apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: fixed }, spec: { accessModes: [ReadWriteOnce],
  resources: { requests: { storage: {{ .Values.size }} } }, storageClassName: fixed, volumeName: fixed } }`;

onStack("the API server refuses each field that the pack says it will", async (t, stack) => {
  const { path: chart } = chartFolder(t, { "templates/all.yaml": FIXED }, false);
  const release = (mode, controller, balancer, size) =>
    releases({ fixed: { chart, values: { mode, controller, balancer, size } } });
  await stack.deploy(release("Immediate", "a", "a", "2Gi"));
  // A claim that is not bound yet is refused in other words.
  const phase = async () => (await stack.tier.api.call("GET", claimAt("fixed"))).status.phase;
  for (let tries = 0; tries < 240 && (await phase()) !== "Bound"; tries++) await sleep(250);
  t.is(await phase(), "Bound");
  const next = release("WaitForFirstConsumer", "b", "b", "1Gi");
  const fields = [
    /volumeBindingMode/,
    /spec.controller/,
    /spec.loadBalancerClass/,
    /spec.resources.requests.storage/,
  ];
  assertFindings(t, await stack.preview(next), { [RULE]: fields });
  const { output } = await stack.upWithoutPreview(next, { pack: false });
  for (const field of fields) t.regex(output, field);
});

onStack("a claim takes its first storage class", async (t, stack) => {
  const release = (values) => releases({ classless: { chart: APP_CHART, values } });
  await stack.deploy(release({ replicas: 2 }));
  assertPasses(t, await stack.preview(release({ storageClass: "gp3" })));
  await stack.deploy(release({ storageClass: "gp3" }));
});

const crdOf = (
  group,
) => `{ apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: { name: policies.${group} },
  spec: { group: ${group}, scope: Namespaced, names: { kind: Policy, plural: policies },
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }] } }`;
const userOf = (t, group) => ({
  chart: chartFolder(
    t,
    { "templates/one.yaml": `{ apiVersion: ${group}/v1, kind: Policy, metadata: { name: one } }` },
    false,
  ).path,
});

onStack("a chart moves a CRD to crds/, and another release has an object of it", async (t, stack) => {
  const chart = chartFolder(t, { "templates/crd.yaml": crdOf("moved.example") });
  const user = userOf(t, "moved.example");
  await stack.deploy(releases({ operator: { chart: chart.path }, user }));
  chart.remove("templates/crd.yaml");
  chart.write("crds/crd.yaml", crdOf("moved.example"));
  chart.edit("Chart.yaml", "1.0.0", "2.0.0");
  const next = releases({ operator: { chart: chart.path }, user });
  assertFindings(t, await stack.preview(next), { [RULE]: /the objects of its kind in Release "user"/ });
  await assertDeletes(
    t,
    stack,
    next,
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/policies.moved.example",
  );
});

onStack("a chart drops a CRD, and a release of another stack has an object of it", async (t, stack) => {
  const { path: chart } = chartFolder(t, {
    "templates/crd.yaml": `{{- if .Values.crd2 }}\n${crdOf("far.example")}\n{{- end }}`,
  });
  const operator = (crd2) => releases({ far: { chart, values: { crd2 } } });
  await stack.deploy(operator(true));
  await stack.deployBeside("apps", releases({ "far-user": userOf(t, "far.example") }));
  assertFindings(t, await stack.preview(operator(false)), {
    "other-stacks-keep-working": /the objects of its kind in Release "far-user" in organization\/infra\/apps/,
  });
});

onStack("a release that is renamed with no alias fails on its name", async (t, stack) => {
  const named = (resource) =>
    releases({ [resource]: { name: "renamed", chart: APP_CHART, values: { persistence: false } } });
  await stack.deploy(named("old"));
  assertFindings(t, await stack.preview(named("new")), { "k8s-object-not-lost": /add aliases/ });
  t.regex((await stack.upWithoutPreview(named("new"), { pack: false })).output, /cannot re-use a name/);
});
