import { Decoder } from "../model/decode";
import type { DesiredResource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import { type Props, differs } from "../model/value";
import type { Plan } from "./plan";
import { isSkippedCreate } from "./targets";
import { noteIfCreated } from "./unknowns";

interface Named {
  readonly urn: string;
}

/** A resource as the engine shows it before it takes its step. */
export interface ShownResource extends Pick<DesiredResource, "urn" | "type" | "name"> {
  readonly props: object;
  /** The same properties with their secrets marked, which costs another copy. Undefined if the marks are lost. */
  readonly markedProps: () => unknown;
  readonly opts: Pick<
    DesiredResource,
    "parent" | "aliases" | "ignoreChanges" | "deleteBeforeReplace" | "protect"
  >;
  readonly provider?: Named;
}

/** A resource as the engine shows it when the program has ended. `props` are its outputs. */
export interface ShownAtEnd extends Named {
  readonly props: object;
  readonly parent?: Named;
  readonly dependencies: readonly Named[];
  readonly propertyDependencies?: Readonly<Record<string, readonly Named[]>>;
}

const urnsOf = (resources: readonly Named[]): string[] => resources.map(({ urn }) => urn);

export function toDesired(
  plan: Plan,
  { urn, type, name, props, opts, provider, markedProps }: ShownResource,
): DesiredResource {
  const kind = plan.providers.ofDesired(type, props, plan.program.get(provider?.urn)?.inputs ?? {});
  const prior = plan.priorOf({ urn, aliases: opts.aliases });
  const decoder = new Decoder(plan.run.mode === "audit");
  const isWatched = plan.providers.isWatched?.({ type }) === true;
  const keepsRaw = kind.keepsRaw === true || isWatched;
  const whole = isWatched ? ["*"] : (prior?.replaceOnChanges ?? []);
  const decode = (from: unknown): Props => decoder.inputs(from ?? props, kind, type, whole);
  const plain = keepsRaw || (kind.isQuoted ?? prior?.kind.isQuoted) ? undefined : decode(props);
  // A finding names the key that changes, and a new key may come from a secret.
  const marked = !plain || (prior && differs(prior.inputs, plain)) ? markedProps() : props;
  const inputs = plain && marked === props ? plain : decode(marked);
  const { parent, aliases, ignoreChanges, deleteBeforeReplace, protect } = opts;
  return {
    side: "desired",
    urn,
    type,
    name,
    kind,
    inputs,
    parent,
    aliases,
    ignoreChanges,
    deleteBeforeReplace,
    protect,
    provider: provider?.urn,
    // With no marks to go by, any value may be a secret.
    holdsSecret: decoder.holdsSecret || marked === undefined,
    misshapen: decoder.misshapen,
    raw: keepsRaw ? { inputs: marked ?? props } : undefined,
    outputs: {},
    dependencies: [],
    sources: {},
  };
}

export function recordResource(plan: Plan, shown: ShownResource): void {
  const desired = toDesired(plan, shown);
  if (isSkippedCreate(plan, desired)) return;
  plan.program.put(desired);
  noteIfCreated(plan, desired);
}

/** The stack callback shows outputs in place of inputs, so it only adds to what was recorded earlier. */
export function recordEnd(plan: Plan, resources: readonly ShownAtEnd[]): void {
  const shown = new Map(resources.map((resource) => [resource.urn, resource]));
  for (const { urn } of resources)
    if (!plan.program.get(urn) && plan.deployed.get(urn)?.external === false) plan.shownLeavers.add(urn);
  for (const desired of plan.program.all()) {
    const { props, parent, dependencies = [], propertyDependencies = {} } = shown.get(desired.urn) ?? {};
    const { kind, type } = desired;
    plan.program.put({
      ...desired,
      outputsFrom: plan.run.mode,
      parent: parent?.urn ?? desired.parent,
      outputs: new Decoder(plan.run.mode === "audit").props(props, kind.outputs, kind.tokens?.[type]),
      outputNames: kind === RootStack && props ? Object.keys(props) : undefined,
      dependencies: urnsOf(dependencies),
      sources: Object.fromEntries(
        Object.entries(propertyDependencies).map(([input, from]) => [input, urnsOf(from)]),
      ),
    });
  }
  plan.complete = true;
  for (const { urn } of plan.program.all().filter((desired) => isSkippedCreate(plan, desired)))
    plan.program.remove(urn);
}
