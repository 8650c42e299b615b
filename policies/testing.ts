// `eks-guard/testing`: judges one change in this process, with no engine, provider or state.
import type { GuardPolicy } from "./crossguard/policies";
import { Runner } from "./evaluate/runner";
import { SIGNATURE_KEY, SIGNATURES, UNKNOWN_TEXT } from "./model/decode";
import { providersFor, ruleOf } from "./own/registry";
import type { Entry } from "./report/outcome";
import { connect } from "./run/cluster-connection";
import { fromEvent } from "./run/deployment";
import { EngineSteps } from "./run/engine-steps";
import { runWithNoEngine } from "./run/run";
import type { Baseline, DeployedState } from "./run/state-reader";

/** Put it in `after`, for a value that is not known until the update. */
export const unknown: unknown = UNKNOWN_TEXT;
/** Put it in `before`, for a secret that could not be decrypted. */
export const sealed: unknown = { [SIGNATURE_KEY]: SIGNATURES.secret, ciphertext: "" };

export interface TestChange {
  readonly type: string;
  readonly name?: string;
  /** Leave it out for a create. */
  readonly before?: object;
  /** Leave it out for a delete. */
  readonly after?: object;
  /** Whether the engine replaces it. Without this the pack predicts, as it does under `pulumi preview`. */
  readonly replaced?: boolean;
  /** The policy's config, such as `{ allow: [...] }`. */
  readonly config?: Readonly<Record<string, unknown>>;
}

export interface Verdict {
  readonly violations: string[];
  readonly warnings: string[];
}

const ROOT_TYPE = "pulumi:pulumi:Stack";
const urnOf = (type: string, name: string): string => `urn:pulumi:test::test::${type}::${name}`;

/** Rejects if the rule throws, or its config has a mistake. */
export async function judgeChange(policy: GuardPolicy, change: TestChange): Promise<Verdict> {
  const { type, name = "test", before, after, replaced, config = {} } = change;
  const rule = ruleOf.get(policy);
  if (!rule?.watches) throw new Error("judgeChange takes a policy that changePolicy has made.");
  if (!rule.watches({ type }))
    throw new Error(`"${rule.name}" does not list the type ${type}, so it would pass anything.`);
  if (!before && !after) throw new Error("judgeChange needs a before, an after, or both.");

  const providers = providersFor([rule]);
  const root = urnOf(ROOT_TYPE, "test-test");
  const urn = urnOf(type, name);
  const deployed = [
    { urn: root, type: ROOT_TYPE },
    ...(before
      ? [{ urn, type, id: idOf(type, name, before), parent: root, inputs: before, outputs: before }]
      : []),
  ];
  const state = (): Promise<DeployedState> =>
    Promise.resolve({ resources: deployed.map((each) => fromEvent(each, providers)) });
  const steps = new EngineSteps();
  if (before && after && replaced !== undefined)
    steps.add({ op: replaced ? "create-replacement" : "update", urn, type });

  const entries: Entry[] = [];
  const runner = new Runner({
    providers,
    now: Date.now,
    warn: (): void => undefined,
    readState: (): Baseline => ({
      run: runWithNoEngine("preview"),
      state: state(),
      readAgain: state,
      decrypted: state,
      connect,
    }),
    readEngineSteps: (): Promise<EngineSteps> => Promise.resolve(steps),
    observe: (batch): void => void entries.push(...batch),
  });
  runner.configure(rule, config);
  const program = [
    { urn: root, type: ROOT_TYPE, name: "test-test", props: {} },
    ...(after ? [{ urn, type, name, props: after }] : []),
  ];
  for (const each of program) {
    const opts = {
      parent: each.urn === root ? undefined : root,
      aliases: [],
      ignoreChanges: [],
      protect: false,
    };
    await runner.record({ ...each, opts, markedProps: () => each.props });
    await runner.evaluateResource([rule], each.urn);
  }
  await runner.recordEnd(program.map((each) => ({ urn: each.urn, props: {}, dependencies: [] })));
  await runner.evaluateStack([rule]);

  const outcomes = entries.filter((entry) => "id" in entry);
  const failure = outcomes.find(({ status }) => status === "failed");
  if (failure) throw new Error(`${rule.name}: ${failure.cause}`);
  const said = (wanted: string): string[] =>
    outcomes.filter(({ status }) => status === wanted).map(({ consequence }) => consequence);
  return { violations: said("reported"), warnings: said("warned") };
}

/** A Kubernetes object is known by its id. */
function idOf(
  type: string,
  name: string,
  { metadata }: { metadata?: { name?: unknown; namespace?: unknown } },
): string {
  const parts = [metadata?.namespace, metadata?.name].filter((part) => typeof part === "string");
  return type.startsWith("kubernetes:") && parts.length > 0 ? parts.join("/") : name;
}
