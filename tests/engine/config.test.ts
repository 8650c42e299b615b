import { readFileSync } from "node:fs";
import test from "ava";
import { program } from "../support/programs";
import { assertFindings, assertPasses } from "../support/verdict";
import { TestStack, urnOf } from "../support/stack";
import { quickTier, standInTier, withVault } from "../support/tiers";
import { codeOf } from "../support/pages";

const RULE = "aws-auth-not-replaced";
const CHANGED = program("withAdmins", ["ops", "ci"]);
const PROD = urnOf("eks:index:Cluster", "prod");

let stack;
test.before(async () => {
  stack = await TestStack.create(await withVault(standInTier()));
  await stack.deploy(program("withAdmins", ["ops"]));
});
test.after.always(() => stack.remove());

const previewWith = (settings) => stack.preview(CHANGED, { config: { [RULE]: settings } });

test.serial("a printed waiver needs a reason, and then works beside another", async (t) => {
  const blocked = await stack.preview(CHANGED);
  const pasted = JSON.parse(/policy config: (.*)/.exec(blocked.findings[0].message)[1]);
  assertFindings(t, await previewWith({ allow: [pasted] }), { [RULE]: /"allow.0.reason" is empty/ });
  const other = { ...pasted, finding: "provider", reason: "another change" };
  const result = await previewWith({ allow: [other, { ...pasted, reason: "planned for Sunday" }] });
  assertPasses(t, result);
  t.regex(
    result.output,
    /aws-auth-not-replaced is waived for "prod-nodeAccess" until \d{4}-\d\d-\d\d: planned for Sunday/,
  );
});

test.serial("a waiver may name an ancestor, in any stack", async (t) => {
  assertPasses(
    t,
    await previewWith({ allow: [{ urn: PROD.replace(":dev::", ":*::"), reason: "review stack" }] }),
  );
});

test.serial("an expired waiver stops working, and says so", async (t) => {
  const result = await previewWith({ allow: [{ urn: PROD, reason: "old", expires: "2020-02-29" }] });
  assertFindings(t, result, { [RULE]: /The waiver for this \("old"\) expired on 2020-02-29/ });
});

test.serial("a waiver covers a resource that has left, through its deployed parent", async (t) => {
  const allow = [{ urn: PROD, reason: "teardown" }];
  assertPasses(
    t,
    await stack.preview(program("empty"), {
      config: { "aws-auth-not-deleted": { allow }, "cluster-not-deleted": { allow } },
    }),
  );
});

test.serial("a misspelt key is a finding with the cure", async (t) => {
  assertFindings(t, await previewWith({ alow: [] }), {
    [RULE]: /"alow" is not an option[^]*Its keys are enforcementLevel, allow/,
  });
});

test.serial("a malformed waiver is refused by the pack or by the engine", async (t) => {
  assertFindings(t, await previewWith({ allow: [{ urn: "prod", reason: "x" }] }), {
    [RULE]: /"allow.0.urn" is not a URN/,
  });
  const { output, exitCode } = await previewWith({ allow: [{ urn: PROD }] });
  t.regex(output, /allow.0: reason is required/);
  t.not(exitCode, 0);
});

test.serial("each ready config has its effect", async (t) => {
  const levelUnder = async (stage) =>
    (await stack.preview(CHANGED, { config: require.resolve(`../../config/${stage}.json`) })).findings.map(
      ({ level }) => level,
    );
  t.deepEqual(
    [await levelUnder("observe"), await levelUnder("core"), await levelUnder("full")],
    [["advisory"], ["mandatory"], ["mandatory"]],
  );
});

test.serial(
  "released configs keep their levels, and a shorter one does after the changelog's step",
  async (t) => {
    const own = await TestStack.for(t, quickTier());
    await own.deploy(program("withEntries", ["ops"]));
    const blocks = async (config) =>
      assertFindings(t, await own.preview(program("withEntries", []), { config }), {
        "admins-keep-access": /access entry "ops"/,
      });
    const released = (name) => require.resolve(`./released-configs/${name}.json`);
    const step = JSON.parse(codeOf("..", "CHANGELOG.md").upgrade.code);
    const shorter = JSON.parse(readFileSync(released("0.1.0/observe"), "utf8"));
    t.deepEqual(
      [
        await blocks(released("0.2.0/observe")),
        await blocks(released("0.2.0/full")),
        await blocks(undefined),
      ],
      [false, true, true],
    );
    t.deepEqual([await blocks(shorter), await blocks({ ...step, ...shorter })], [true, false]);
  },
);
