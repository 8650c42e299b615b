import { join } from "node:path";
import test from "ava";
import { awsTierFor, judgeEnv } from "../support/aws-judge/tier";
import { ROOT } from "../support/process";
import { assertMovesAreSilent } from "../support/routine-moves";
import { MONTHS } from "../support/routine-year";
import { TestStack } from "../support/stack";
import { assertPasses, assertWarnings } from "../support/verdict";

const tier = awsTierFor(test, 6);
const programAt = (month) => ({
  file: require.resolve("../support/routine-year"),
  path: ["program"],
  args: [month],
});
const options = {
  config: join(ROOT, "config", "full.json"),
  flags: ["--parallel=32"],
  seconds: 600,
  readsCluster: true,
};

test("a routine year on eks.Cluster is silent", async (t) => {
  const stack = await TestStack.for(t, tier);
  await stack.deploy(programAt(-1), options);
  for (const [month, { changes }] of MONTHS.entries()) {
    const preview = await stack.preview(programAt(month), options);
    const update = await stack.up(programAt(month), { ...options, isPreviewed: true });
    for (const result of [preview, update]) {
      assertPasses(t, result);
      assertWarnings(t, result, {});
    }
    const changed = update.steps.filter(({ op, type }) => op !== "same" && /^(?:aws|kubernetes):/.test(type));
    t.deepEqual([...new Set(changed.map(({ op, urn }) => `${op} ${urn.split("::").pop()}`))].sort(), changes);
  }
});

test("so are its larger moves", async (t) => {
  const stack = await TestStack.for(t, tier);
  const updates = await assertMovesAreSilent(t, stack, { ...options, env: await judgeEnv(7) });
  const deleted = updates.map(({ steps }) =>
    steps
      .filter(({ op }) => op === "delete")
      .map(({ urn }) => urn.split("::").pop())
      .sort(),
  );
  t.deepEqual(deleted, [
    ["m1-blue", "m1-edge", "m1-front", "m1-settings", "m5-b", "m5-c"],
    ["m0-blue", "m2-workers"],
    ["m3-oidc", "m4-auth"],
  ]);
  t.like(
    (await tier).allOfEks().find(({ name }) => name?.startsWith("m2-")),
    { creatorIsAdmin: false },
  );
});
