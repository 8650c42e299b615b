// Previews a destroy, and judges its steps in this process: the engine shows them to no policy.
import { judgeDestroy } from "../policies/destroy/judge";
import { RootStack } from "../policies/model/resource-type";
import { parseUrn } from "../policies/model/urn";
import { providers } from "../policies/providers";
import type { Entry } from "../policies/report/outcome";
import { STACK_WAIVERS_KEY } from "../policies/report/stack-waivers";
import { readCommandLine } from "../policies/run/command-line";
import type { EngineSteps } from "../policies/run/engine-steps";
import type { Cli } from "../policies/run/export-command";
import { isOn, variableOf } from "../policies/run/flags";
import { describeRun, type Run } from "../policies/run/run";
import { baselineOf } from "../policies/run/state-reader";
import { setupProblemIn, unreadState } from "./checked";
import { settingsOf } from "./config";
import type { Guard } from "./guarded-run";
import { interruption } from "./interrupts";
import { summaryOf } from "./plan-summary";
import { COMMAND_POLICIES } from "./policies";
import { previewLimit, type PreviewOptions } from "./preview";
import { commandProgress } from "./progress";
import type { Checked } from "./report";
import { askStackName, shortName } from "./stack-name";

export const NOT_FOR_A_PREVIEW = ["yes", "remove", "preview-only", "continue-on-error"];

/** The CLI also takes those flags from variables, and refuses a preview that is confirmed. */
const WITHOUT_THOSE: NodeJS.ProcessEnv = Object.fromEntries(
  [...NOT_FOR_A_PREVIEW.map(variableOf), "PULUMI_SKIP_CONFIRMATIONS"].map((name) => [name, undefined]),
);

const CUT_SHORT = {
  cause: "the engine's event log is cut short.",
  fix: "check that the temporary folder has room, and run this again.",
};

/** As the engine would describe it to a pack. */
function runOf({ cli }: Guard, flags: readonly string[], stack: string, steps: EngineSteps): Run & Cli {
  const args = ["preview", ...flags];
  const [name, inProject, organization] = stack.split("/").reverse();
  const env = {
    ...cli.env,
    EKS_GUARD_PROJECT_DIR: undefined,
    PULUMI_NODEJS_ORGANIZATION: organization,
    PULUMI_NODEJS_PROJECT: inProject ?? parseUrn(steps.all()[0]?.urn ?? "")?.project,
    PULUMI_NODEJS_STACK: name,
  };
  const run = describeRun(env, {
    executable: cli.executable,
    directory: cli.directory,
    args,
    areArgsSplitAtSpaces: false,
  });
  const destroy = {
    runsProgram: isOn(readCommandLine(args), env, "run-program"),
    deletesAll: steps.all().some(({ op, type }) => op === "delete" && type in (RootStack.tokens ?? {})),
  };
  return { ...run, signal: cli.signal, flags: { ...run.flags, destroy } };
}

function noticesFor({ config }: Guard, { groupOnly }: PreviewOptions): Entry[] {
  const texts = [
    groupOnly && "no policy group runs on a destroy, so the command's own copy judged it.",
    config.own && "the engine runs no pack on a destroy, so only the policies of eks-guard judged it.",
    config.forEngine.exceptions !== undefined &&
      "a destroy applies waivers, and not CrossGuard's exceptions.",
  ];
  return texts.flatMap((text) => (text ? { status: "notice", text } : []));
}

export async function previewDestroy(
  guard: Guard,
  flags: readonly string[],
  options: PreviewOptions,
): Promise<Checked & { readonly stack?: string }> {
  const { config, interrupted } = guard;
  const found = await askStackName(guard.cli, guard.stack);
  const pinned = "stack" in found ? [`--stack=${found.stack}`] : [];
  const { log, failure } = await guard.pulumi(
    "destroy",
    [...flags, ...pinned, "--preview-only"],
    previewLimit(options),
    WITHOUT_THOSE,
  );
  const name = "stack" in found ? shortName(found.stack) : (guard.stack ?? "the current stack");
  const problem = failure ?? (log.isDamaged ? CUT_SHORT : undefined);
  if (problem || "problem" in found)
    return {
      name,
      entries: [],
      problem: problem ?? ("problem" in found ? found.problem : undefined),
      hasFailed: true,
    };
  const { steps } = log;
  const checked = { name, stack: found.stack, plan: summaryOf(steps) };
  if (steps.all().every(({ op }) => op !== "delete")) return { ...checked, entries: [] };

  const levelOf = (policy: string): string | undefined => config.policies[policy]?.enforcementLevel;
  const enabled = COMMAND_POLICIES.filter((rule) => levelOf(rule.name) !== "disabled");
  const waivers = log.stackConfig[STACK_WAIVERS_KEY];
  const { entries, data } = await judgeDestroy({
    baseline: baselineOf(runOf(guard, flags, found.stack, steps), providers),
    steps,
    policies: new Map(enabled.map((rule) => [rule, settingsOf(config, rule.name)])),
    isMandatory: (policy) => levelOf(policy) !== "advisory",
    stackWaivers: () =>
      waivers === undefined ? undefined : { text: waivers, isSecret: waivers === "[secret]" },
    progress: commandProgress(),
  });
  return {
    ...checked,
    data,
    entries: [...entries, ...noticesFor(guard, options)],
    problem: interrupted.aborted
      ? interruption(interrupted)
      : (unreadState(entries) ?? setupProblemIn(entries, config)),
    hasFailed: interrupted.aborted,
  };
}
