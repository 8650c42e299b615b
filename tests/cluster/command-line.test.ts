// Compares what the pack reads in a command line with what each real CLI then does. The spellings come from its help.
import { cpSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { readCommandLine, SHAPE_A_PREVIEW, UPDATE_ONLY } from "../../policies/run/command-line";
import { describeRun } from "../../policies/run/run";
import { readEvents } from "../support/events";
import { mustRun } from "../support/process";
import { program } from "../support/programs";
import { withProgram } from "../support/program-pool";
import { TestStack, urnOf } from "../support/stack";
import { standInTier } from "../support/tiers";
import { currentCli, oldCli } from "../support/toolchain";

const [STAYS, FIRST, SECOND] = ["stays", "first", "second"].map((name) => urnOf("aws:iam/role:Role", name));
const SPELLINGS = 30;

async function flagsInHelp(cli, command) {
  const env = {
    PULUMI_DEBUG_COMMANDS: "true",
    PULUMI_EXPERIMENTAL: "true",
    PULUMI_SKIP_UPDATE_CHECK: "true",
  };
  const { stdout } = await mustRun(cli.path, [command, "--help"], { env: { ...process.env, ...env } });
  return [...stdout.matchAll(/^ +(?:-(\w), )?--([\w-]+)( [^\s[]+)?(\[=)?/gm)]
    .map(([, short, long, value, optional]) => ({
      short,
      long,
      takesValue: Boolean(value) && value !== " false" && !optional,
    }))
    .filter(({ long }) => !long.startsWith("remote"));
}

/** Flags that only change what is shown or logged, or that keep the pack from running a preview at all. */
const IDLE_IN_A_PREVIEW =
  /^(?:show-|suppress-|log|tracing|otel|neo|exec-|mem|profiling|copilot)|^(?:attach-debugger|client|coherence-window|color|cwd|debug|diff|emoji|event-log|expect-no-changes|fully-qualify-stack-names|help|json|message|non-interactive|output|urns|verbose)$/;

const VALUES = {
  target: [FIRST, SECOND, STAYS],
  exclude: [FIRST, SECOND],
  replace: [STAYS],
  "target-replace": [STAYS],
  message: ["-f", "--refresh", `-t=${FIRST}`, "remove -tmp stacks"],
  parallel: ["4"],
};
const SWITCHES = ["refresh", "skip-preview", "diff", "show-config", "emoji"];

function spellingOf({ short, long, takesValue }) {
  const variable = `PULUMI_OPTION_${long.toUpperCase().replaceAll("-", "_")}`;
  const forms = (takesValue ? VALUES[long] : ["true", "false", "1", "F"]).flatMap((value) => [
    { args: [`--${long}=${value}`] },
    { args: takesValue ? [`--${long}`, value] : [`--${long}`] },
    { args: [], env: { [variable]: value } },
    ...(short
      ? [[`-${short}=${value}`], takesValue ? [`-${short}`, value] : [`-${short}`]].map((args) => ({ args }))
      : []),
    ...(short ? [{ args: [takesValue ? `-e${short}${value}` : `-${short}e`] }] : []),
  ]);
  return fc.constantFrom(...forms, ...(long === "refresh" ? [{ args: [], env: { [variable]: "" } }] : []));
}

/** The stack has three roles. The program keeps one, so the steps show every flag that matters. */
function outcomeBy({ refresh, skipPreview, targets, excludes, replaces }, command) {
  const takesPart = (urn) => (targets.length > 0 ? targets.includes(urn) : !excludes.includes(urn));
  return {
    deleted: [FIRST, SECOND].filter(takesPart),
    replaced: replaces.includes(STAYS) && takesPart(STAYS),
    refreshed: refresh,
    previewed: command === "preview" || !skipPreview,
  };
}

function outcomeOf({ steps, output }) {
  const urnsWith = (wanted) =>
    [...new Set(steps.filter(({ op }) => op === wanted).map(({ urn }) => urn))].sort();
  return {
    deleted: urnsWith("delete").filter((urn) => urn !== STAYS),
    replaced: urnsWith("replace").includes(STAYS),
    refreshed: urnsWith("refresh").length > 0,
    previewed: output.includes("Previewing update"),
  };
}

for (const [version, findCli, commands] of [
  ["3.125", oldCli, ["preview", "up", "watch"]],
  ["3.277", currentCli, ["preview", "up"]],
] as const) {
  test(`${version}: the pack knows every flag in the help, and whether it takes the next argument`, async (t) => {
    for (const command of commands) {
      const flags = await flagsInHelp(await findCli(), command);
      t.true(flags.length > 25);
      for (const { short, long, takesValue } of flags)
        for (const spelt of short ? [`--${long}`, `-${short}`] : [`--${long}`]) {
          const { values, doubt } = readCommandLine([command, spelt, "--target=**"]);
          t.deepEqual(
            [doubt, values.get(long)?.[0]],
            [undefined, takesValue ? "--target=**" : "true"],
            `${command} ${spelt}`,
          );
        }
    }
  });

  test(`${version}: each flag of up goes to the pack's own preview, or cannot change what it finds`, async (t) => {
    const [up, preview] = await Promise.all(
      ["up", "preview"].map(async (command) =>
        (await flagsInHelp(await findCli(), command)).map(({ long }) => long),
      ),
    );
    t.deepEqual(
      up.filter((flag) => !preview.includes(flag) && !UPDATE_ONLY.has(flag)),
      [],
    );
    t.deepEqual(
      preview.filter((flag) => UPDATE_ONLY.has(flag) && !IDLE_IN_A_PREVIEW.test(flag)),
      [],
    );
    t.deepEqual(
      up.filter((flag) => SHAPE_A_PREVIEW.has(flag)),
      up.filter((flag) => preview.includes(flag) && !IDLE_IN_A_PREVIEW.test(flag)),
    );
  });

  test(`${version}: the engine does what the pack reads, in generated spellings`, async (t) => {
    const stack = await TestStack.for(t, standInTier(findCli));
    await stack.deploy(program("roles", "stays", "first", "second"));
    const [state, saved] = ["state", "saved"].map((name) => join(stack.root, name));
    cpSync(state, saved, { recursive: true });
    const seen = new Set();
    for (const command of ["preview", "up"]) {
      const flags = (await flagsInHelp(stack.tier.cli, command)).filter(
        ({ long }) => long in VALUES || SWITCHES.includes(long),
      );
      const parts = fc.array(fc.oneof(...flags.map(spellingOf)), { minLength: 2, maxLength: 4 });
      const samples = fc.sample(fc.tuple(parts, fc.boolean()), {
        seed: 1,
        numRuns: SPELLINGS,
        unbiased: true,
      });
      for (const [index, [chosen, always]] of samples.entries()) {
        const env = Object.assign({ ...stack.env }, ...chosen.map((part: any) => part.env));
        const log = join(stack.root, `${command}-${index}.jsonl`);
        const args = [
          command,
          ...chosen.flatMap((part) => part.args),
          `--event-log=${log}`,
          ...(command === "up" ? ["-y"] : []),
        ];
        stack.write(
          "Pulumi.yaml",
          `name: infra\nruntime: nodejs\n${always ? "options: {refresh: always}" : ""}`,
        );
        const engine = {
          executable: stack.tier.cli.path,
          directory: stack.folder,
          args,
          areArgsSplitAtSpaces: false,
        };
        const read = describeRun(env, engine).flags;
        // The CLI refuses these together.
        if (read.targets.length > 0 && read.excludes.length > 0) continue;
        cpSync(saved, state, { recursive: true });
        const result = await withProgram(program("roles", "stays"), { env, cwd: stack.folder }, (client) =>
          stack.pulumi([...args, client], { env }),
        );
        const title = `${JSON.stringify(chosen)}\n${result.output}`;
        t.deepEqual([result.exitCode, read.doubt], [0, undefined], title);
        const outcome = outcomeOf({ ...result, ...readEvents(log) });
        t.deepEqual(outcomeBy(read, command), outcome, title);
        for (const entry of Object.entries(outcome)) seen.add(JSON.stringify(entry));
      }
    }
    t.true(seen.size >= 9, "each outcome occurs both ways");
  });
}
