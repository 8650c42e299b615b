import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { fromJournalLine, type Journalled } from "../policies/findings/journal-line";
import type { Judged, Outcome } from "../policies/findings/outcome";
import type { Applied } from "./report";

export interface ViolationEvent {
  readonly policyName: string;
  readonly policyPackName: string;
  readonly enforcementLevel: "mandatory" | "advisory";
  readonly message: string;
  readonly exceptions?: Applied["exceptions"];
}

interface EngineEvent {
  readonly policyEvent?: ViolationEvent;
  readonly diagnosticEvent?: { readonly message: string; readonly severity: string };
}

export interface EventLog {
  readonly entries: readonly Journalled[];
  readonly violations: readonly ViolationEvent[];
  /** A line was cut short. */
  readonly isDamaged: boolean;
}

export async function readEventLog(file: string): Promise<EventLog> {
  // A policy group may run a second copy of the pack, which says the same things.
  const entries = new Map<string, Journalled>();
  const violations: ViolationEvent[] = [];
  let isDamaged = false;
  for await (const line of existsSync(file) ? createInterface(createReadStream(file)) : []) {
    try {
      const { policyEvent, diagnosticEvent } = JSON.parse(line) as EngineEvent;
      if (policyEvent) violations.push(policyEvent);
      if (diagnosticEvent?.severity === "debug")
        for (const entry of fromJournalLine(diagnosticEvent.message))
          entries.set(JSON.stringify({ ...entry, more: "" }), entry);
    } catch {
      isDamaged = true;
    }
  }
  return { entries: [...entries.values()], violations, isDamaged };
}

export const blocks = ({ enforcementLevel, exceptions }: ViolationEvent): boolean =>
  enforcementLevel === "mandatory" && !exceptions;

/** A violation's text is the policy's description, then the consequence, then the cause. */
export const keyOfEvent = ({ policyName, message }: ViolationEvent): string =>
  [policyName, ...message.split("\n").slice(1, 3)].join("\n");

/** The key of the event that the engine made of this outcome, if it is a violation. */
export const keyOfOutcome = ({ rule, status, asInEvent }: Outcome & Judged & Journalled): string =>
  status === "reported" || status === "failed" ? `${rule}\n${asInEvent ?? ""}` : "";
