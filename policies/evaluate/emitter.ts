import { layOut, linesOf, printable } from "../report/message";
import type { Entry, Outcome } from "../report/outcome";
import type { Host } from "./host";

export interface Violation {
  readonly message: string;
  readonly urn?: string;
}

/** Passes on what a run has to say, each thing once: to the engine, the terminal and whoever observes. */
export class Emitter {
  private readonly said = new Set<string>();
  private readonly untold: Entry[] = [];

  constructor(private readonly host: Host) {}

  note(entry: Entry): void {
    this.untold.push(entry);
  }

  publish(outcomes: readonly Outcome[]): Violation[] {
    return outcomes.flatMap((outcome) => {
      this.note(outcome);
      if (outcome.status === "reported" || outcome.status === "failed")
        return { message: layOut(outcome, this.host.now()), urn: outcome.reportedOn };
      return [];
    });
  }

  async tell(): Promise<void> {
    const entries = this.untold.splice(0);
    if (entries.length === 0) return;
    const quiet = entries
      .filter((entry) => "id" in entry)
      .filter(({ status }) => status === "warned" || status === "waived");
    for (const line of linesOf(quiet)) this.warn(line);
    await this.host.observe?.(entries);
  }

  notify(text: string): void {
    if (this.isFirstTime(`notice ${text}`)) this.note({ status: "notice", text });
    this.warn(text);
  }

  warn(message: string): void {
    if (this.isFirstTime(message)) this.host.warn(printable(`eks-guard: ${message}`));
  }

  isFirstTime(key: string): boolean {
    return this.said.size < this.said.add(key).size;
  }
}
