import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Entry, Judged, Outcome } from "../policies/findings/outcome";
import { parseUrn } from "../policies/model/urn";
import { groupBy } from "../policies/plan/memo";
import type { Story } from "../policies/rule";
import { readCommandLine } from "../policies/run/command-line";
import { endProcessTree } from "../policies/run/end-process";
import { PACK_FOLDER } from "../policies/run/pages";
import { engineFileOf, layConfig, type Stage } from "./config";
import { blocks, type EventLog, keyOfEvent, keyOfOutcome, readEventLog } from "./event-log";
import { interruption, withScratch } from "./interrupts";
import { NO_CLI, Refusal } from "./refusal";
import { type Applied, type Checked, isAboutState, type Report, reportOf } from "./report";

export interface PreviewOptions {
  readonly stage: Stage;
  readonly config?: string;
  /** In minutes. */
  readonly timeout: number;
  /** Where Pulumi's own output goes, if not to standard error. */
  readonly output?: NodeJS.WriteStream;
}

export const PREVIEW_DEFAULTS: PreviewOptions = { stage: "full", timeout: 60 };

const REFUSED_FLAGS: Readonly<Record<string, Story>> = {
  "event-log": { cause: "eks-guard needs --event-log for itself.", fix: "leave that flag out." },
  "show-secrets": {
    cause: "--show-secrets would put secrets in the event log that eks-guard reads.",
    fix: "leave that flag out.",
  },
};

export async function preview(flags: readonly string[], options: PreviewOptions): Promise<Report> {
  const config = await layConfig(options.stage, options.config);
  const { values } = readCommandLine(["preview", ...flags]);
  for (const [flag, story] of Object.entries(REFUSED_FLAGS)) if (values.has(flag)) throw new Refusal(story);
  return withScratch(async (scratch, interrupted) => {
    const [configFile, logFile] = [join(scratch, "config.json"), join(scratch, "events.jsonl")];
    await writeFile(configFile, JSON.stringify(engineFileOf(config)));
    const own = [
      `--policy-pack=${PACK_FOLDER}`,
      `--policy-pack-config=${configFile}`,
      `--event-log=${logFile}`,
    ];
    const failure = await runPreview([...own, ...flags], options, interrupted);
    return reportOf("preview", config, [
      checkedIn(await readEventLog(logFile), failure, values.get("stack")?.at(-1)),
    ]);
  });
}

/** Returns why it failed, if it did. Pulumi's own words stay out of the report, because a program may print anything. */
async function runPreview(
  flags: readonly string[],
  { timeout: minutes, output = process.stderr }: PreviewOptions,
  interrupted: AbortSignal,
): Promise<Story | undefined> {
  const env = {
    ...process.env,
    EKS_GUARD_JOURNAL: "true",
    EKS_GUARD_AUDIT: undefined,
    PULUMI_DEBUG_COMMANDS: "true",
    PULUMI_OPTION_SHOW_SECRETS: undefined,
  };
  if (interrupted.aborted) return interruption(interrupted);
  const child = spawn("pulumi", ["preview", ...flags], { env, stdio: ["inherit", output, output] });
  let ending: Promise<void> | undefined;
  const end = (): void => void (ending ??= endProcessTree(child));
  const limit = setTimeout(end, minutes * 60_000);
  interrupted.addEventListener("abort", end);
  const [code, signal] = (await once(child, "close")
    .catch(() => {
      throw new Refusal(NO_CLI);
    })
    .finally(() => {
      clearTimeout(limit);
      interrupted.removeEventListener("abort", end);
    })) as [number | null, string | null];
  await ending;
  if (interrupted.aborted) return interruption(interrupted);
  if (ending)
    return { cause: `\`pulumi preview\` did not finish in ${minutes} min.`, fix: "raise --timeout." };
  if (code === 0) return undefined;
  return {
    cause: `\`pulumi preview\` failed (${signal ?? `exit code ${code ?? ""}`}).`,
    fix: "mend the error that Pulumi printed, and run this again.",
  };
}

const NOT_ENDED: Story = {
  cause: "the pack's findings did not arrive whole.",
  fix: "check that some policy is on, and run `pulumi preview --policy-pack` to see them.",
};

/** Unreadable state that no policy reports or is waived for, as in a stack that shows no cluster any more. */
function unreadState(entries: readonly Entry[]): Story | undefined {
  const problem = entries.find((entry) => entry.status === "unread")?.problem;
  if (!problem || entries.some((entry) => "id" in entry && isAboutState(entry.rule, entry.id)))
    return undefined;
  return { ...problem, cause: `the deployed state could not be read: ${problem.cause}` };
}

function checkedIn(
  { entries, violations, isDamaged }: EventLog,
  failure: Story | undefined,
  givenName?: string,
): Checked {
  const outcomes = entries.filter((entry) => "id" in entry);
  const root = entries.find((entry) => entry.status === "ended")?.root;
  const own = new Set(outcomes.map(keyOfOutcome));
  const eventsByKey = groupBy(violations, keyOfEvent);
  const others = violations.filter((event) => !own.has(keyOfEvent(event)));
  const notices = new Set(
    others.map(
      ({ policyPackName, policyName, enforcementLevel }) =>
        `policy pack ${policyPackName} reports ${policyName} (${enforcementLevel}): see Pulumi's own output.`,
    ),
  );
  const appliedTo = (outcome: Outcome & Judged): Applied | undefined => {
    const events = eventsByKey.get(keyOfOutcome(outcome)) ?? [];
    const event = events.find(blocks) ?? events[0];
    return event && { level: event.enforcementLevel, exceptions: event.exceptions };
  };
  const isWhole = root !== undefined && !isDamaged;
  const stack = parseUrn(root ?? outcomes[0]?.resource.urn ?? "");
  return {
    name: stack ? `${stack.project}/${stack.stack}` : (givenName ?? "the current stack"),
    entries: [...entries, ...[...notices].map((text): Entry => ({ status: "notice", text }))],
    // A block is why a preview that reached its end has failed.
    problem: isWhole
      ? ((violations.some(blocks) ? undefined : failure) ?? unreadState(entries))
      : (failure ?? NOT_ENDED),
    appliedTo,
    isBlockedElsewhere: others.some(blocks),
  };
}
