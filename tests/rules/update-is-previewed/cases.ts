import test from "ava";
import { eksCluster, replay, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const RULE = "update-is-previewed";
const BLOCKED = {
  result: "blocked",
  policies: ["cluster-not-deleted"],
  lines: ["[blocks]  cluster-not-deleted"],
};
const update = (flags = [], options = {}) => ({
  mode: "update",
  args: ["up", "--skip-preview", ...flags],
  ownPreview: BLOCKED,
  atEnd: false,
  config: { [RULE]: { enforcementLevel: "mandatory", run: true, ...options } },
});
const deployed = [eksCluster()];

testCases(test, RULE, [
  ["its preview is blocked", deployed, [], /breaks cluster-not-deleted[^]*\n\[blocks\]/, update()],
  ["its preview passes", deployed, [], false, { ...update(), ownPreview: { result: "passed", remarks: [] } }],
  ["it needs no config", deployed, [], says("blocked"), { ...update(), config: {} }],
  [
    "its preview does not finish",
    deployed,
    [],
    says("not-run"),
    { ...update(), ownPreview: { result: "failed", problem: { cause: "no room.", fix: "make some." } } },
  ],
  ["the update has a preview", deployed, [], false, { ...update(), args: ["up"] }],
  [
    "a preview starts no other",
    deployed,
    [],
    false,
    { ...update(), mode: "preview", env: { PULUMI_OPTION_SKIP_PREVIEW: "true" }, args: ["preview"] },
  ],
  ["run is turned off", deployed, [], warns(says("not-run", '"run"')), update([], { run: false })],
  ["a flag is in doubt", deployed, [], warns(says("not-run")), update(["--new-flag"])],
  ["the process is hidden", deployed, [], says("not-run"), { ...update([], { required: true }), args: null }],
  ["the state cannot be read", null, [], warns(says("not-run")), update()],
  [
    "the time limit is no number",
    deployed,
    [],
    says("not-run"),
    { ...update(), env: { EKS_GUARD_PREVIEW_TIMEOUT: "1h" } },
  ],
]);

test.serial(`${RULE}: a listed resource is something to guard`, async (t) => {
  const database = resource("aws:rds/instance:Instance", "db");
  const ordersWith = async (resources) => {
    const settings = update();
    const config = { ...settings.config, "listed-resources-stay": { resources } };
    return (await replay({ ...settings, config, deployed: [database], program: [] })).orders.length;
  };
  t.deepEqual([await ordersWith(["aws:rds/**"]), await ordersWith(["aws:s3/**"])], [1, 0]);
});
