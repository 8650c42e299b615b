import { catalogue } from "../policies/catalogue";
import { Judge } from "../policies/findings/judge";
import type { Entry } from "../policies/findings/outcome";
import { isRecord } from "../policies/formats/parsed";
import { parseUrn, referencedUrn } from "../policies/model/urn";
import type { ShownAtEnd, ShownResource } from "../policies/plan/record";
import { providers } from "../policies/providers";
import type { ExportedResource } from "../policies/run/deployment";
import { flagsOf } from "../policies/run/flags";
import type { Run } from "../policies/run/run";
import type { Baseline, DeployedState } from "../policies/run/state-reader";
import { type Config, settingsOf } from "./config";

/** The auditor's own variables say nothing of where a stack is deployed from, but for those that it sets on purpose. */
const auditRun = (): Run => ({
  mode: "audit",
  env: process.env,
  cliVersion: () => undefined,
  flags: flagsOf({ command: "audit", values: new Map() }, {}, false),
  ...{ executable: "pulumi", directory: process.cwd(), directoryIsGuess: false },
});

/** Shows the rules what `pulumi policy analyze` would, with no engine: so it takes milliseconds, and needs no CLI. */
export async function auditExport(exported: readonly ExportedResource[], config: Config): Promise<Entry[]> {
  const resources = exported.filter((resource) => !resource.delete);
  if (resources.length === 0) return [{ status: "notice", text: "it has no resources." }];
  const entries: Entry[] = [];
  const noState = (): Promise<DeployedState> => Promise.resolve({});
  const judge = new Judge({
    providers,
    readState: (): Baseline => ({ run: auditRun(), state: noState(), readAgain: noState }),
    warn: (): void => undefined,
    observe(batch): void {
      for (const entry of batch) entries.push(entry);
    },
    now: Date.now,
  });
  const rules = catalogue.filter(({ name }) => config.policies[name]?.enforcementLevel !== "disabled");
  for (const rule of rules) judge.configure(rule, settingsOf(config, rule.name));
  for (const resource of resources) {
    await judge.record(shown(resource));
    await judge.judgeResource(rules, resource.urn);
  }
  await judge.recordEnd(resources.map(shownAtEnd));
  await judge.judgeStack(rules);
  return entries;
}

const propsOf = (raw: unknown): object => (isRecord(raw) ? raw : {});
const named = (urn: string): { urn: string } => ({ urn });

function shown({ urn, type, inputs, parent, protect, provider }: ExportedResource): ShownResource {
  return {
    ...{ urn, type, name: parseUrn(urn)?.name ?? urn },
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
