// References by value, judged by the stand-in for AWS: after the update, does the identifier still resolve?
import { join } from "node:path";
import test from "ava";
import { awsTierFor } from "../support/aws-judge/tier";
import { mustRun } from "../support/process";
import { TestStack, urnOf } from "../support/stack";
import { motoFolder } from "../support/toolchain";
import { EDITS, TYPES } from "./identifiers.program";

const tier = awsTierFor(test);
const SLOW = { seconds: 600, flags: ["--parallel=64"] };
const TRIALS = Object.keys(TYPES).flatMap((type) =>
  EDITS.map((edit) => ({ type, edit, name: `${type}-${edit}` })),
);

test("an update is blocked exactly where an identifier that stays no longer resolves", async (t) => {
  const stack = await TestStack.for(t, tier);
  const programOf = (...args) => ({
    file: join(__dirname, "identifiers.program.ts"),
    path: ["program"],
    args,
  });
  await stack.deploy(programOf(false, {}), SLOW);
  const deployed = await stack.resources();
  const stateOf = (name) => deployed.find(({ urn }) => urn.endsWith(`::${name}`));
  const texts = Object.fromEntries(
    TRIALS.map(({ type, name }) => [name, stateOf(name).outputs[TYPES[type].output]]),
  );
  await stack.deploy(programOf(false, texts), SLOW);

  const replaced = TRIALS.filter(({ edit }) => edit === "replaced").map(
    ({ name }) => `--replace=${urnOf(stateOf(name).type, name)}`,
  );
  const options = { ...SLOW, flags: [...SLOW.flags, ...replaced] };
  const { findings, output } = await stack.preview(programOf(true, texts), options);
  await stack.deploy(programOf(true, texts), options);
  const asked = JSON.stringify(TRIALS.map(({ type, name }) => [type, texts[name]]));
  const { stdout } = await mustRun(
    join(await motoFolder(), "python"),
    [join(__dirname, "identifiers.resolve.py"), asked],
    {
      env: { ...stack.env, AWS_DEFAULT_REGION: stack.env.AWS_REGION },
      seconds: 120,
    },
  );
  const resolves = JSON.parse(stdout);

  const dangling = TRIALS.filter((_, index) => !resolves[index]).map(({ name }) => name);
  const blocked = TRIALS.map(({ name }) => name).filter((name) =>
    findings.some(
      ({ policy, message }) => policy === "workloads-keep-dependencies" && message.includes(`"${name}"`),
    ),
  );
  t.deepEqual(blocked, dangling, output);
  t.deepEqual(
    dangling.filter((name) => !name.endsWith("removed")),
    ["certificate", "files", "addresses", "secret"].map((type) => `${type}-replaced`),
  );
  t.is(dangling.length, Object.keys(TYPES).length + 4);
});
