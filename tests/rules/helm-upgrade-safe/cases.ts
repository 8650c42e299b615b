import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import { dump, load } from "js-yaml";
import { APP_CHART } from "../../support/changes/world";
import { k8sProvider, on, replay, resource, secret, testCases, UNKNOWN, warns } from "../../support/replay";
import { says } from "../../support/says";

const RULE = "helm-upgrade-safe";
const config = { [RULE]: { enforcementLevel: "mandatory", run: true } };
const NAMES = {
  "Deployment.apps/apps/v1": ["shop-web"],
  "Service/v1": ["shop-web"],
  "ConfigMap/v1": ["shop-settings"],
  "PersistentVolumeClaim/v1": ["shop-data"],
};

function release(values, more = {}, resourceNames: unknown = NAMES, reported = {}) {
  const inputs = { name: "shop", namespace: "default", chart: APP_CHART, version: "1.0.0", values, ...more };
  const outputs = { ...inputs, resourceNames, ...reported };
  const state = { id: "default/shop", ...on(k8sProvider()), outputs, modified: new Date().toISOString() };
  return [k8sProvider(), resource("kubernetes:helm.sh/v3:Release", "shop", inputs, state)];
}
const next = (values, more?) => release(values, more, UNKNOWN);
const DEPLOYED = release({ replicas: 3 });
const OFF = { persistence: false };
const LOSES_CLAIM = says("need", "PersistentVolumeClaim", '"shop-data"');
/** Its claim comes from a value that only an earlier revision was given. */
const reusing = () =>
  release({ replicas: 3 }, { chart: NO_CLAIM, reuseValues: true }, NAMES, {
    values: { replicas: 3, persistence: true },
  });
const NO_CLAIM = mkdtempSync(join(tmpdir(), "eks-guard-test-"));
cpSync(APP_CHART, NO_CLAIM, { recursive: true });
writeFileSync(
  join(NO_CLAIM, "values.yaml"),
  dump({ ...(load(readFileSync(join(APP_CHART, "values.yaml"), "utf8")) as object), ...OFF }),
);
test.after.always(() => rmSync(NO_CLAIM, { recursive: true }));
const DRIFTED = release(OFF, {}, NAMES, { values: { persistence: true } });
const BACK = { tier: "back", selects: "back" };
const FAILED = { values: BACK, status: { status: "failed", revision: 2 } };
const asset = (text) => ({ "4dabf18193072939515e22adb298388d": "c44067f5952c0a294b673a41bacd8c17", text });

testCases(
  test,
  RULE,
  [
    ["it needs no config", DEPLOYED, next(OFF), LOSES_CLAIM, { config: {} }],
    ["with run off it does nothing", DEPLOYED, next(OFF), false, { config: { [RULE]: { run: false } } }],
    ...[{}, { mode: "update", args: ["up", "--skip-preview"], atEnd: false }].flatMap((run: any) => [
      [
        `${run.mode ?? "preview"}: reuseValues is dropped`,
        reusing(),
        next({ replicas: 3 }, { chart: NO_CLAIM }),
        LOSES_CLAIM,
        run,
      ],
      [
        `${run.mode ?? "preview"}: resetValues is added`,
        reusing(),
        next({ replicas: 3 }, { chart: NO_CLAIM, reuseValues: true, resetValues: true }),
        LOSES_CLAIM,
        run,
      ],
      [`${run.mode ?? "preview"}: a refresh has found other values`, DRIFTED, next(OFF), LOSES_CLAIM, run],
    ]),
    [
      "a folder whose files are newer than the release",
      DEPLOYED.map((each) => ({ ...each, modified: "2020-01-01T00:00:00Z" })),
      next({ replicas: 3, image: "web:2" }),
      warns(says("unchecked")),
    ],
    ["a claim shrinks", DEPLOYED, next({ size: "1500Mi" }), says("immutable")],
    ["it grows", DEPLOYED, next({ size: "0.5Ti" }), false],
    ["it gets its first class", DEPLOYED, next({ storageClass: "gp3" }), warns(says("immutable"))],
    [
      "it gets another",
      release({ storageClass: "gp2" }),
      next({ storageClass: "gp3" }),
      says("immutable", "storageClassName"),
    ],
    [
      "a failed selector is put back",
      release({ replicas: 3 }, {}, NAMES, FAILED),
      next({ replicas: 4 }),
      false,
    ],
    [
      "it is tried again",
      release({ replicas: 3 }, {}, NAMES, FAILED),
      next(BACK),
      says("immutable", "spec.selector"),
    ],
    [
      "it is put back, and state has only the inputs that failed",
      release(BACK, {}, NAMES, FAILED),
      next({ replicas: 4 }),
      warns(says("immutable")),
    ],
    [
      "values in a file that the provider has not merged",
      DEPLOYED,
      next({}, { valueYamlFiles: [asset("\ufeffpersistence: no\r\n")] }),
      LOSES_CLAIM,
    ],
    [
      "values win over files",
      DEPLOYED,
      next({ persistence: true }, { valueYamlFiles: [asset("persistence: false")] }),
      false,
    ],
    [
      "a file that is not YAML",
      DEPLOYED,
      next({}, { valueYamlFiles: [asset("a: [")] }),
      warns(says("unchecked", "YAML")),
    ],
    [
      "with no values at all, Helm keeps the old ones",
      release({ service: "www" }, {}, { ...NAMES, "Service/v1": ["shop-www"] }),
      next({}, {}),
      false,
    ],
    [
      "reuseValues with another version",
      DEPLOYED,
      next(OFF, { reuseValues: true, version: "2.0.0" }),
      warns(says("unchecked", "reuseValues")),
    ],
    ["a postrender", DEPLOYED, next(OFF, { postrender: "./patch" }), warns(says("unchecked"))],
    ["no helm", DEPLOYED, next(OFF), warns(says("unchecked", "PATH")), { env: { PATH: "/nowhere" } }],
    [
      "a time limit that is no number",
      DEPLOYED,
      next(OFF),
      warns(says("unchecked", "EKS_GUARD_HELM_TIMEOUT")),
      { env: { EKS_GUARD_HELM_TIMEOUT: "soon" } },
    ],
    [
      "a repository that only helm's own list has",
      DEPLOYED,
      next(OFF, { chart: "mine/app" }),
      warns(says("unchecked", "URL")),
    ],
    [
      "a chart whose name is a secret",
      DEPLOYED,
      next(OFF, { chart: secret.onWire(APP_CHART) }),
      warns(says("unchecked")),
    ],
    [
      "a folder that was edited in place loses a claim",
      release({}, { version: "0.9.0" }),
      next(OFF),
      LOSES_CLAIM,
    ],
    ["and one that loses none", release({}, { version: "0.9.0" }), next({}), warns(says("unchecked"))],
    [
      "a secret value that changes",
      release({ persistence: secret.inState(true) }),
      next({ persistence: secret.onWire(false) }),
      LOSES_CLAIM,
    ],
    [
      "and cannot be decrypted",
      release({ persistence: secret.inState(true) }),
      next(OFF),
      warns(says("unchecked")),
      { canDecrypt: false },
    ],
  ].map(([title, deployed, program, expected, settings]) => [
    title,
    deployed,
    program,
    expected,
    { config, ...(settings as object) },
  ]),
);

test.serial(`${RULE}: a release that does not change needs neither helm nor its secrets`, async (t) => {
  const { outcomes, decryptions } = await replay({
    deployed: release({ password: secret.inState("x") }),
    program: release({ password: secret.onWire("x") }),
    config,
    only: RULE,
    env: { PATH: "/nowhere" },
  });
  t.deepEqual([outcomes, decryptions], [[], 0]);
});

test.serial(`${RULE}: the name of a new object may come from a secret, and is not printed`, async (t) => {
  const program = next({
    service: secret.onWire("planted"),
    serviceType: "LoadBalancer",
    budgetApi: "policy/v1beta1",
  });
  const { text, outcomes } = await replay({
    deployed: release({ serviceType: "LoadBalancer" }),
    program,
    config,
    only: RULE,
  });
  t.regex(text, /another address/);
  t.notRegex(JSON.stringify(outcomes), /planted/);
});
