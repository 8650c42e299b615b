// Judges the steps of a destroy with the evaluation of a preview, as the update of a program that declares nothing.
import { Runner } from "../evaluate/runner";
import type { Host } from "../evaluate/host";
import { RootStack } from "../model/resource-type";
import type { Plan } from "../plan/plan";
import { providers } from "../providers";
import type { Entry } from "../report/outcome";
import type { Rule } from "../rule";
import type { EngineSteps } from "../run/engine-steps";
import type { Baseline } from "../run/state-reader";
import { dataDeletedBy } from "./data";
import { asOfDestroy } from "./harm";

export interface Destroy extends Pick<Host, "isMandatory" | "stackWaivers" | "progress"> {
  readonly baseline: Baseline;
  readonly steps: EngineSteps;
  /** The policies that are on, each with its settings. */
  readonly policies: ReadonlyMap<Rule, Record<string, unknown>>;
}

export interface JudgedDestroy {
  readonly entries: readonly Entry[];
  /** What holds data that the destroy deletes. */
  readonly data: readonly string[];
}

export async function judgeDestroy({ baseline, steps, policies, ...host }: Destroy): Promise<JudgedDestroy> {
  const { resources = [], problem } = await baseline.state;
  const root = resources.find(RootStack.is);
  if (!root) return { entries: problem ? [{ status: "unread", problem }] : [], data: [] };
  const entries: Entry[] = [];
  let judged: Plan | undefined;
  const runner = new Runner({
    ...host,
    providers,
    readState: (): Baseline => baseline,
    readEngineSteps: (): Promise<EngineSteps> => Promise.resolve(steps),
    amend: (plan, evaluated): ReturnType<typeof asOfDestroy> => asOfDestroy((judged = plan), evaluated),
    warn: (): void => undefined,
    observe(batch): void {
      for (const entry of batch) if (entry.status !== "impact") entries.push(entry);
    },
    now: Date.now,
  });
  for (const [rule, settings] of policies) runner.configure(rule, settings);
  const { urn, type, name, outputNames = [] } = root;
  const opts = { protect: false, aliases: [], ignoreChanges: [] };
  await runner.record({ urn, type, name, opts, props: {}, markedProps: () => ({}) });
  const outputs = steps.get(urn)?.op === "delete" ? [] : outputNames;
  const props = Object.fromEntries(outputs.map((output) => [output, ""]));
  await runner.recordEnd([{ urn, props, dependencies: [] }]);
  await runner.evaluateStack([...policies.keys()]);
  return { entries, data: judged ? dataDeletedBy(judged) : [] };
}
