import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";
import { catalogue } from "../policies/catalogue";
import { generatedFiles } from "../scripts/generated";
import { allChanges } from "./support/changes/change";
import { examplesOf, pageOf } from "./support/pages";
import { ROOT } from "./support/process";
import { allScenarios } from "./support/scenario";
import { layConfig, settingsOf } from "../cli/config";
import { readConfig } from "../policies/report/config";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const HEADINGS = ["Why", "Reports", "Only warns", "Passes", "Example", "Fix", "When to waive this", "Limits"];
const names = catalogue.map(({ name }) => name);

for (const rule of catalogue) {
  test(`${rule.name} has its file, page, metadata and scenarios`, (t) => {
    t.true(existsSync(join(ROOT, "policies", "rules", `${rule.name}.ts`)));
    t.true(
      [rule.displayName, rule.description, rule.remediationSteps, rule.severity, rule.tags[0]].every(Boolean),
    );
    t.true(pageOf(rule.name).startsWith(`# ${rule.name}\n\nDefault level: ${rule.level}.`));
    t.deepEqual(pageOf(rule.name).match(/(?<=^## ).*/gm), HEADINGS);
    t.truthy(examplesOf(rule.name).reported && examplesOf(rule.name).passing);

    const own = allScenarios()
      .filter(({ group }) => group === rule.name)
      .map(({ scenario }) => ({
        reports: scenario.findings?.[rule.name],
        fix: scenario.fix,
        isSilent: !scenario.findings,
      }))
      .concat(
        allChanges()
          .filter((change) => change.rule === rule.name)
          .map(({ reports, fix }) => ({ reports, fix: fix as any, isSilent: !reports })),
      );
    t.true(
      own.some(({ isSilent }) => isSilent),
      "a passing scenario",
    );
    t.true(
      own.some(({ reports, fix }) => reports && fix),
      "a reported scenario that applies its fix",
    );
  });
}

test("every scenario with a finding applies its fix, or names one that does", (t) => {
  const all = allScenarios();
  const fixed = all.filter(({ scenario }) => scenario.fix).map(({ title }) => title);
  const unfixed = all.filter(
    ({ scenario: { findings, warns, fix, sameFixAs } }) =>
      (findings || warns) && !fix && !fixed.includes(sameFixAs),
  );
  t.deepEqual(
    [...unfixed, ...allChanges().filter(({ reports, warns, fix }) => (reports || warns) && !fix)].map(
      ({ title }) => title,
    ),
    [],
  );
});

test("the configs and the tables of rules are as `npm run generate` writes them", async (t) => {
  for (const [path, text] of await generatedFiles(ROOT)) t.is(read(path), text, path);
});

test("the stages block what they promise, and with no config the pack is the full one", async (t) => {
  const blocking = async (stage) => {
    const { policies } = await layConfig(stage);
    return names.filter((name) => policies[name].enforcementLevel === "mandatory");
  };
  t.deepEqual(await blocking("observe"), []);
  t.deepEqual(await blocking("core"), names.slice(0, 5));
  const full = await layConfig("full");
  for (const rule of catalogue) {
    t.is(full.policies[rule.name].enforcementLevel, rule.level);
    t.deepEqual(readConfig(rule, {}), readConfig(rule, settingsOf(full, rule.name)));
  }
});

const mayRunEarly = ({ on, waitsFor }) => on !== "program" && on !== "audit" && waitsFor !== "program";

test("only a rule that judges single resources claims to stop an update with no preview", (t) => {
  for (const { name, level, checks, source, stopsWithNoPreview } of catalogue) {
    const runsEarly = checks.some(mayRunEarly) || source?.loadBeforeStep !== undefined;
    // Nothing is unknown in a real update, and a deletion is seen only once it is done.
    const stops = runsEarly && level !== "advisory" && !/^manifests|deleted$/.test(name);
    t.is(stopsWithNoPreview !== "no", stops, name);
  }
});

test("every rule file is in the catalogue, and five are the core", (t) => {
  t.deepEqual(readdirSync(join(ROOT, "policies", "rules")).sort(), names.map((name) => `${name}.ts`).sort());
  t.deepEqual(
    catalogue.filter(({ tags }) => tags.includes("core")).map(({ name }) => name),
    names.slice(0, 5),
  );
});

test("every link in the docs, and every page that a message names, exists", (t) => {
  const under = (folder, ending) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .map((file) => join(folder, `${file}`))
      .filter((file) => file.endsWith(ending));
  const links = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "examples/README.md",
    ...under("docs", ".md"),
  ].flatMap((file) =>
    [...read(file).matchAll(/\]\((?!https:|#)([^)#]+)/g)].map(([, link]) => join(dirname(file), link)),
  );
  const named = under("policies", ".ts").flatMap((file) =>
    [...read(file).matchAll(/"(guides\/[\w-]+\.md)"/g)].map(([, page]) => `docs/${page}`),
  );
  t.true(named.length > 0);
  t.deepEqual(
    [...links, ...named].filter((path) => !existsSync(join(ROOT, path))),
    [],
  );
});

test("a rule with changes stops an update with no preview in one of them, if it claims to", (t) => {
  for (const { name, stopsWithNoPreview } of catalogue.filter((rule) =>
    existsSync(join(ROOT, "tests", "rules", rule.name, "changes.ts")),
  ))
    t.is(
      allChanges().some((change) => change.rule === name && change.stopsWithNoPreview),
      stopsWithNoPreview !== "no",
      name,
    );
});
