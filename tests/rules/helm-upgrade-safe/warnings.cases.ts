import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import { deployment, manifest, onBase, release, SERVICE } from "../../evaluation/fixtures";
import { testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

/** State lists no hook, and any new input is an upgrade. */
function upgrade(objects, hooks, more = {}) {
  const { outputs } = release("shop", objects, more);
  const withHooks = (inputs) => {
    const made = release("shop", [...objects, ...hooks], { ...more, ...inputs });
    return [{ ...made, outputs: { ...made.outputs, resourceNames: outputs.resourceNames } }];
  };
  return [[], withHooks({}), withHooks({ timeout: 600 })];
}
const asHook = (object, hook) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { "helm.sh/hook": hook } },
});

const FOLDER = mkdtempSync(join(tmpdir(), "eks-guard-test-"));
test.after.always(() => rmSync(FOLDER, { recursive: true }));

function withPassword(name, { key = "password", helpers = "", volumeClaimTemplates = [{}] }) {
  const chart = join(FOLDER, name);
  mkdirSync(join(chart, "templates"), { recursive: true });
  const login = manifest("v1", "Secret", "login", {
    stringData: { user: "shop", password: "{{ randAlphaNum 16 }}" },
  });
  const { spec } = deployment("db", {}, { env: [{ valueFrom: { secretKeyRef: { name: "login", key } } }] });
  const objects = [
    login,
    manifest("apps/v1", "StatefulSet", "db", { spec: { ...spec, volumeClaimTemplates } }),
  ];
  writeFileSync(
    join(chart, "templates", "objects.yaml"),
    objects.map((each) => JSON.stringify(each)).join("\n---\n"),
  );
  writeFileSync(join(chart, "templates", "_helpers.tpl"), helpers);
  return upgrade(objects, [], { chart }).map((side) =>
    side.map((each) => ({ ...each, modified: "2100-01-01T00:00:00Z" })),
  );
}

testCases(
  test,
  "helm-upgrade-safe",
  onBase([
    [
      "a Deployment is an upgrade hook",
      ...upgrade([SERVICE], [asHook(deployment("web"), "post-install,post-upgrade")]),
      warns(says("hook")),
    ],
    ["it is only an install hook", ...upgrade([SERVICE], [asHook(deployment("web"), "post-install")]), false],
    [
      "a Job is an upgrade hook",
      ...upgrade([SERVICE], [asHook(manifest("batch/v1", "Job", "migrate"), "pre-upgrade")]),
      false,
    ],
    [
      "a database gets a new random password",
      ...withPassword("plain", {}),
      warns(says("password", '"login"', '"db"')),
    ],
    [
      "the chart looks up the old one",
      ...withPassword("keeps", { helpers: '{{ lookup "v1" "Secret" "shop" "login" }}' }),
      false,
    ],
    ["the database reads another key", ...withPassword("other", { key: "user" }), false],
    ["it has no volumes", ...withPassword("none", { volumeClaimTemplates: [] }), false],
  ]),
);
