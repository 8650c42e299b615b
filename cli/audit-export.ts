import { Runner } from "../policies/evaluate/runner";
import { isRecord } from "../policies/formats/parsed";
import { parseUrn, referencedUrn } from "../policies/model/urn";
import type { ShownAtEnd, ShownResource } from "../policies/plan/record";
import { providers } from "../policies/providers";
import type { Entry } from "../policies/report/outcome";
import type { Rule } from "../policies/rule";
import { connect } from "../policies/run/cluster-connection";
import type { ExportedResource } from "../policies/run/deployment";
import { runWithNoEngine } from "../policies/run/run";
import type { Baseline, DeployedState } from "../policies/run/state-reader";
import { type Config, settingsOf } from "./config";

/** Shows the rules what `pulumi policy analyze` would, with no engine: so it takes milliseconds, and needs no CLI. The result ends the audit. */
export async function beginAudit(
  exported: readonly ExportedResource[],
  config: Config,
  catalogue: readonly Rule[],
): Promise<() => Promise<Entry[]>> {
  const resources = exported.filter((resource) => !resource.delete);
  if (resources.length === 0)
    return () => Promise.resolve([{ status: "notice", text: "it has no resources." }]);
  const entries: Entry[] = [];
  const noState = (): Promise<DeployedState> => Promise.resolve({});
  const runner = new Runner({
    providers,
    readState: (): Baseline => ({
      run: runWithNoEngine("audit"),
      state: noState(),
      readAgain: noState,
      decrypted: noState,
      connect,
    }),
    warn: (): void => undefined,
    observe(batch): void {
      for (const entry of batch) entries.push(entry);
    },
    now: Date.now,
  });
  const rules = catalogue.filter(({ name }) => config.policies[name]?.enforcementLevel !== "disabled");
  for (const rule of rules) runner.configure(rule, settingsOf(config, rule.name));
  for (const resource of resources) {
    await runner.record(shown(resource));
    await runner.evaluateResource(rules, resource.urn);
  }
  await runner.recordEnd(resources.map(shownAtEnd));
  return ending(runner, rules, entries);
}

/** Apart, so that it does not keep the export in memory while other stacks are read. */
const ending = (runner: Runner, rules: readonly Rule[], entries: Entry[]) => (): Promise<Entry[]> =>
  runner.evaluateStack(rules).then(() => entries);

const propsOf = (raw: unknown): object => (isRecord(raw) ? raw : {});
const named = (urn: string): { urn: string } => ({ urn });

function shown({ urn, type, inputs, parent, protect, provider }: ExportedResource): ShownResource {
  return {
    urn,
    type,
    name: parseUrn(urn)?.name ?? urn,
    props: propsOf(inputs),
    markedProps: () => propsOf(inputs),
    opts: { parent, protect, aliases: [], ignoreChanges: [] },
    provider: provider ? named(referencedUrn(provider)) : undefined,
  };
}

function shownAtEnd({ urn, outputs, dependencies, propertyDependencies }: ExportedResource): ShownAtEnd {
  const sources = Object.entries(propertyDependencies).map(
    ([input, urns]) => [input, urns.map(named)] as const,
  );
  return {
    urn,
    props: propsOf(outputs),
    dependencies: dependencies.map(named),
    propertyDependencies: Object.fromEntries(sources),
  };
}
