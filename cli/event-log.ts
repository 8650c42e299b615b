import { existsSync } from "node:fs";
import { fromJournalLine, type Journalled } from "../policies/report/journal-line";
import type { Judged, Outcome } from "../policies/report/outcome";
import { eventsIn, type ViolationEvent } from "../policies/run/engine-events";
import { EngineSteps } from "../policies/run/engine-steps";

/** An entry, with the folder of each copy of the pack that sent it. A policy group may run a second one. */
export type Logged = Journalled & { readonly packFolders: Set<string | undefined> };

export interface EventLog {
  readonly entries: readonly Logged[];
  readonly violations: readonly ViolationEvent[];
  readonly steps: EngineSteps;
  /** The engine blanks its secret values. */
  readonly stackConfig: Readonly<Record<string, string>>;
  /** A line was cut short. */
  readonly isDamaged: boolean;
}

/** What makes the engine write its events to `file`, and the pack both write and read there. */
export const loggingTo = (file: string): { flag: string; env: NodeJS.ProcessEnv } => ({
  flag: `--event-log=${file}`,
  env: {
    EKS_GUARD_JOURNAL: "true",
    EKS_GUARD_EVENT_LOG: file,
    EKS_GUARD_AUDIT: undefined,
    PULUMI_DEBUG_COMMANDS: "true",
    PULUMI_OPTION_SHOW_SECRETS: undefined,
  },
});

export const keyOfEntry = (entry: Journalled): string =>
  JSON.stringify(
    "id" in entry
      ? [entry.rule, entry.id, entry.resource.urn, entry.status, entry.consequence, entry.cause, entry.waiver]
      : { ...entry, packFolder: "", packFolders: "" },
  );

export async function readEventLog(file: string): Promise<EventLog> {
  const entries = new Map<string, Logged>();
  const violations = new Array<ViolationEvent>();
  const steps = new EngineSteps();
  let stackConfig = {};
  let isDamaged = false;
  try {
    for await (const [{ preludeEvent, policyEvent, diagnosticEvent, resourcePreEvent }] of existsSync(file)
      ? eventsIn(file)
      : []) {
      stackConfig = preludeEvent?.config ?? stackConfig;
      if (policyEvent) violations.push(policyEvent);
      if (resourcePreEvent) steps.add(resourcePreEvent.metadata);
      for (const entry of diagnosticEvent?.severity === "debug"
        ? fromJournalLine(diagnosticEvent.message)
        : []) {
        const logged = entries.get(keyOfEntry(entry)) ?? { ...entry, packFolders: new Set() };
        logged.packFolders.add(entry.packFolder);
        entries.set(keyOfEntry(entry), logged);
      }
    }
  } catch {
    isDamaged = true;
  }
  return { entries: [...entries.values()], violations, steps, stackConfig, isDamaged };
}

export const blocks = ({ enforcementLevel, exceptions }: ViolationEvent): boolean =>
  enforcementLevel === "mandatory" && !exceptions;

/** A violation's text is the policy's description, then the consequence, then the cause. */
export const keyOfEvent = ({ policyName, message }: ViolationEvent): string =>
  [policyName, ...message.split("\n").slice(1, 3)].join("\n");

/** The key of the event that the engine made of this outcome, if it is a violation. */
export const keyOfOutcome = ({ rule, status, asInEvent }: Outcome & Judged & Journalled): string =>
  status === "reported" || status === "failed" ? `${rule}\n${asInEvent ?? ""}` : "";
