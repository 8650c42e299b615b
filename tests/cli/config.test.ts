import { join } from "node:path";
import { readFileSync } from "node:fs";
import test from "ava";
import { engineFileOf, layConfig, settingsOf, STAGES } from "../../cli/config";
import { folderWith } from "../support/command";
import { catalogue } from "../../policies/catalogue";
import { readConfig } from "../../policies/report/config";
import { ROOT } from "../support/process";

const lay = async (t, name, text, stage: any = "full") => ({
  ...(await layConfig(stage, join(folderWith(t, { [name]: text }), name))),
  file: undefined,
});
const WAIVER = {
  urn: "urn:pulumi:*::infra::eks:index:Cluster::prod",
  reason: "See https://a.example/1",
  expires: "2999-01-31",
};
const CLEAN = { "nodes-not-lost": "advisory", "cluster-not-replaced": { allow: [WAIVER] } };

test("a waiver keeps the stage's level, and a policy's own level wins over all", async (t) => {
  const { policies } = await lay(t, "a.json", CLEAN);
  t.deepEqual(policies["cluster-not-replaced"], { enforcementLevel: "mandatory", allow: [WAIVER] });
  t.deepEqual(
    [policies["nodes-not-lost"], policies["admins-keep-access"]],
    [{ enforcementLevel: "advisory" }, { enforcementLevel: "mandatory" }],
  );
  const only = await lay(t, "a.json", { "nodes-not-lost": "mandatory", all: "disabled" });
  t.deepEqual(
    Object.keys(only.policies).filter((name) => only.policies[name].enforcementLevel !== "disabled"),
    ["nodes-not-lost"],
  );
});

test("a config as people save it gives the same result", async (t) => {
  const expected = await lay(t, "a.json", CLEAN);
  const pretty = JSON.stringify(CLEAN, undefined, "\t");
  const yaml = `# ours\ncluster-not-replaced:\n  allow:\n    - urn: ${WAIVER.urn}\n      reason: ${WAIVER.reason}\n      expires: 2999-01-31\nnodes-not-lost: advisory\n`;
  t.deepEqual(await lay(t, "a.json", `\ufeff${pretty.replaceAll("\n", "\r\n")}`), expected);
  t.deepEqual(
    await lay(
      t,
      "a.json",
      `// ours\n${pretty.replace('"advisory",', '"advisory", /* for now */').replace(/\n}$/, ",\n}")}`,
    ),
    expected,
  );
  t.deepEqual(await lay(t, "a.yaml", yaml), expected);
});

test("what only the engine reads goes to it as it was written", async (t) => {
  const rest = { version: 2, environments: ["a/b"], exceptions: { x: { reason: "r" } } };
  t.like(engineFileOf(await lay(t, "a.json", { ...rest, policies: CLEAN })), {
    ...rest,
    policies: { "nodes-not-lost": { enforcementLevel: "advisory" } },
  });
  t.false("version" in engineFileOf(await lay(t, "a.json", CLEAN)));
});

test("the configs of the first release open, and keep each level", async (t) => {
  for (const name of ["observe", "core", "full", "audit"]) {
    const file = require.resolve(`../engine/released-configs/0.1.0/${name}.json`);
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- one for each stage
    t.like((await layConfig("observe", file)).policies, require(file));
  }
});

/** What the engine and the pack make of a file: each policy's level and, if it is on, its settings. */
const meaningOf = (file) =>
  inRelease().map((rule) => {
    const entry = file[rule.name] ?? {};
    const { enforcementLevel = file.all ?? rule.level, ...settings } =
      typeof entry === "string" ? { enforcementLevel: entry } : entry;
    return [rule.name, enforcementLevel, enforcementLevel !== "disabled" && readConfig(rule, settings)];
  });
const stored = (...path) => JSON.parse(readFileSync(join(ROOT, ...path), "utf8"));
const released = (name) => stored("tests", "engine", "released-configs", "0.2.0", `${name}.json`);

const inRelease = () => catalogue.filter(({ name }) => name in released("full"));

test("the files that 0.2.0 ships and prints mean what they meant", async (t) => {
  for (const name of ["observe", "core", "full", "audit", "printed"]) {
    const file = released(name);
    // They leave nothing to a default: neither a level, nor `run` on a policy that is on.
    for (const { name: policy, defaultOptions = [] } of inRelease()) {
      const { enforcementLevel, ...settings } = file[policy];
      t.true(enforcementLevel === "disabled" || defaultOptions.every((option) => settings[option] === true));
    }
    t.deepEqual(meaningOf(engineFileOf(await lay(t, "a.json", file))), meaningOf(file), name);
  }
});

test("each stage means what it meant in 0.2.0, as shipped and as printed", async (t) => {
  for (const stage of STAGES) {
    t.deepEqual(meaningOf(stored("config", `${stage}.json`)), meaningOf(released(stage)), stage);
    t.deepEqual(meaningOf(engineFileOf(await layConfig(stage))), meaningOf(released(stage)), stage);
  }
});

test("a later policy cannot block at observe or core, and a stage sets no level of a user's own", async (t) => {
  for (const stage of ["observe", "core"] as const) {
    t.like(engineFileOf(await layConfig(stage)), { all: "advisory" });
    t.false("all" in engineFileOf(await layConfig(stage, undefined, ROOT)));
  }
});

const MISTAKES = {
  '{"nodes-not-lots": "advisory"}': /"nodes-not-lots" is not a policy.*try "nodes-not-lost"/,
  '{"nodes-not-lost": "Mandatory"}': /the level of "nodes-not-lost" is not one of/,
  '{"nodes-not-lost": null}': /the level of "nodes-not-lost" is not one of/,
  '{"nodes-not-lost": {"alow": []}}': /under "nodes-not-lost", "alow" is not an option/,
  '{"nodes-not-lost": "advisory",\n "nodes-not-lost": "disabled"}': /line 2: duplicated mapping key/,
  [JSON.stringify({ "nodes-not-lost": { allow: [{ urn: WAIVER.urn }] } })]: /"allow.0.reason" is missing/,
  '{"all": {"alow": []}}': /"alow" is an option of no policy/,
  '{"all": {"stackWaiverDays": "7"}}': /under "all", "stackWaiverDays" is not a whole number/,
  '{"version": 3}': /"version" is not 2/,
  '{"version": 2, "nodes-not-lost": "advisory"}': /put the policies under "policies"/,
  "[1]": /no map of policy names/,
  "{": /line \d+: unexpected end/,
  ["[".repeat(10_000)]: /nests deeper/,
};
for (const [text, expected] of Object.entries(MISTAKES)) {
  test(`a mistake is named: ${JSON.stringify(text.slice(0, 60))}`, async (t) => {
    const { explanation } = await t.throwsAsync<any>(lay(t, "a.json", text));
    t.regex(`${explanation.cause} ${explanation.fix}`, expected);
  });
}

test("a setting under all goes to every policy that has it, and a policy's own wins", async (t) => {
  const other = { ...WAIVER, finding: "last" };
  const config = await lay(
    t,
    "a.json",
    {
      all: { stackWaiverDays: 7, run: false, allow: [WAIVER] },
      "nodes-not-lost": { stackWaiverDays: 1, allow: [other] },
    },
    "core",
  );
  const file = engineFileOf(config);
  t.like(file, {
    all: "advisory",
    "destroy-is-safe": undefined,
    "aws-auth-not-deleted": { enforcementLevel: "mandatory", stackWaiverDays: 7, run: undefined },
    "helm-upgrade-safe": { run: false },
    "nodes-not-lost": { stackWaiverDays: 1, allow: [other, WAIVER] },
  });
  for (const rule of catalogue) t.falsy(readConfig(rule, settingsOf(config, rule.name)).mistake);
  t.like(config.forDestroy, { "destroy-is-safe": { enforcementLevel: "advisory", stackWaiverDays: 7 } });
});
