// The engine's event log: one JSON event on each line.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { EngineSteps, type StepEvent } from "./engine-steps";

export interface ViolationEvent {
  readonly policyName: string;
  readonly policyPackName: string;
  readonly enforcementLevel: "mandatory" | "advisory";
  readonly resourceUrn?: string;
  readonly message: string;
  readonly exceptions?: readonly { readonly id: string; readonly reason: string }[];
}

export interface EngineEvent {
  readonly preludeEvent?: { readonly config?: Readonly<Record<string, string>> };
  readonly policyEvent?: ViolationEvent;
  readonly diagnosticEvent?: { readonly message: string; readonly severity: string };
  readonly resourcePreEvent?: { readonly metadata: StepEvent };
}

/** Each event from byte `start` on, with the byte after it. Throws at a line that is cut short. */
export async function* eventsIn(file: string, start = 0): AsyncGenerator<[EngineEvent, number]> {
  const stream = createReadStream(file, { start });
  let end = start;
  try {
    for await (const line of createInterface(stream))
      yield [JSON.parse(line) as EngineEvent, (end += Buffer.byteLength(line) + 1)];
  } finally {
    stream.destroy();
  }
}

const MOST_IDLE_MS = 30_000;

/** The steps that come before `mark` in a log that is still being written. Undefined if the mark never comes. */
export async function stepsBefore(file: string, mark: string): Promise<EngineSteps | undefined> {
  const steps = new EngineSteps();
  let start = 0;
  for (let lastNews = Date.now(); Date.now() - lastNews < MOST_IDLE_MS; await sleep(20)) {
    try {
      for await (const [{ resourcePreEvent, diagnosticEvent }, end] of eventsIn(file, start)) {
        start = end;
        lastNews = Date.now();
        if (resourcePreEvent) steps.add(resourcePreEvent.metadata);
        if (diagnosticEvent?.message.includes(mark)) return steps;
      }
    } catch {
      // The engine is part-way through that line.
    }
  }
  return undefined;
}
