// A stand-in for one run of the engine, over the stand-in providers. It replaces what the pack predicts, so it proves
// nothing of a prediction: it only lets a case's findings be checked with no tool. `test:cluster` is the judge.
import { pathCovers, pathSegments } from "../../../policies/formats/property-path";
import { stepOf } from "../../../policies/plan/predict";
import { recordResource } from "../../../policies/plan/record";
import { secret, shown } from "../replay";
import { changedKeys, UNKNOWN } from "./provider-server";

const PROVIDER = "pulumi:providers:";

const revealed = (value) =>
  JSON.parse(JSON.stringify(value), (_, each) => (secret.is(each) ? each.value : each));
const holds = (value, text) => JSON.stringify(value ?? null).includes(text);

/** As the engine does for a provider that knows no secrets. */
function withSecretsOf(model, value) {
  if (secret.is(model)) return value === undefined ? value : secret.onWire(value);
  if (typeof model !== "object" || typeof value !== "object" || !model || !value) return value;
  const entries = Object.entries(value).map(([key, child]) => [key, withSecretsOf(model[key], child)]);
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

function withIgnored(inputs, olds, paths) {
  const copy = structuredClone(inputs);
  for (const path of paths.map(pathSegments)) {
    const [holder, old] = [copy, olds].map((value) =>
      path.slice(0, -1).reduce((each, key) => each?.[key], value),
    );
    if (holder) holder[path.at(-1)] = old?.[path.at(-1)];
  }
  return copy;
}

export class StandInEngine {
  /** In the form that `replay` takes, with secrets as they are on the wire. */
  readonly program = [];
  private readonly plugins = new Map();

  constructor(
    private readonly factories,
    private readonly deployed,
    private readonly plan,
    private readonly isPreview,
  ) {}

  private urnOf({ parent, type, name }) {
    const outer = parent?.split("::")[2];
    return `urn:pulumi:dev::infra::${outer && outer !== "pulumi:pulumi:Stack" ? `${outer}$` : ""}${type}::${name}`;
  }

  private inheritedAliases({ parent, type, name }: Record<string, any>) {
    const { opts, name: prefix } = this.program.find(({ urn }) => urn === parent) ?? {};
    return (opts?.aliases ?? []).map((alias) =>
      this.urnOf({
        parent: alias,
        type,
        name: name.startsWith(prefix) ? alias.split("::").pop() + name.slice(prefix.length) : name,
      }),
    );
  }

  private providerFor({ type, provider, version }) {
    if (provider) return provider;
    const [pkg] = type.split(":");
    const name = version ? `default_${version.replaceAll(".", "_")}` : "default";
    const goal = { type: PROVIDER + pkg, name, version, custom: true, props: {}, opts: {} };
    const known = this.program.find(({ urn }) => urn === this.urnOf(goal)) ?? this.register(goal);
    return `${known.urn}::${known.id}`;
  }

  /** A provider with an unknown input is asked nothing. */
  private pluginOf = (reference) => this.plugins.get(reference.slice(0, reference.lastIndexOf("::")));

  private add(resource) {
    this.program.push(resource);
    recordResource(this.plan, { ...shown(resource, resource.inputs), markedProps: () => undefined });
    return resource;
  }

  register({ props, version, remote, ...goal }: Record<string, any>) {
    if (remote) throw new Error(`${goal.type} runs in a plugin, so this case needs the real engine`);
    const urn = this.urnOf(goal);
    const { aliases: own = [], ignoreChanges = [], ...kept } = goal.opts;
    const aliases = [...new Set([...own, ...this.inheritedAliases(goal)])];
    const prior = this.deployed.find((each) => !each.delete && [urn, ...aliases].includes(each.urn));
    const common = { ...kept, ...goal, urn, opts: { ...kept, aliases, ignoreChanges } };
    if (!goal.custom) return this.add({ ...common, provider: undefined, inputs: {}, outputs: {} });
    const given = prior ? withIgnored(props, prior.inputs, ignoreChanges) : props;
    return goal.type.startsWith(PROVIDER)
      ? this.configure({ ...common, inputs: { ...given, version } }, prior)
      : this.step({ ...common, provider: this.providerFor({ ...goal, version }) }, given, prior);
  }

  private configure(resource, prior) {
    const plugin = this.factories[resource.type.slice(PROVIDER.length)]();
    plugin.configure?.(revealed(resource.inputs));
    if (!holds(resource.inputs, UNKNOWN)) this.plugins.set(resource.urn, plugin);
    return Object.assign(this.add(resource), { id: prior?.id ?? "id", outputs: resource.inputs });
  }

  private step(common, given, prior) {
    const plugin = this.pluginOf(common.provider);
    const olds = revealed(prior?.inputs ?? {});
    const check = (from) => plugin?.check(common, from, revealed(given)) ?? revealed(given);
    const inputs = check(olds);
    const resource = this.add({ ...common, inputs: withSecretsOf(given, inputs) });
    const { op, why } = stepOf(this.plan, this.plan.program.get(resource.urn) ?? resource) as any;
    const changed = changedKeys(olds, inputs);
    const isAskedFor = changed.some((key) =>
      common.replaceOnChanges?.some((option) => pathCovers(option, [key])),
    );
    const isReplaced =
      isAskedFor ||
      (why === "undeclared" ? plugin?.diff(common, changed).replaces?.length > 0 : op === "replace");
    if (prior && op !== "create" && !isReplaced) {
      const outputs = changed.length > 0 && plugin?.update(revealed(prior.outputs), inputs);
      return Object.assign(resource, {
        id: prior.id,
        outputs: outputs ? withSecretsOf(given, outputs) : prior.outputs,
      });
    }
    // A replacement gets a new made-up name, which no policy is shown.
    const fresh = prior ? check({}) : inputs;
    resource.stored = withSecretsOf(given, fresh);
    const made = plugin?.create(common, fresh, this.isPreview) ?? { outputs: {} };
    return Object.assign(resource, {
      id: this.isPreview ? "" : made.id,
      outputs: withSecretsOf(given, made.outputs),
    });
  }

  read(goal) {
    const provider = this.providerFor(goal);
    const outputs = this.pluginOf(provider).read(goal, goal.id, {});
    const resource = {
      ...goal,
      urn: this.urnOf(goal),
      provider,
      custom: true,
      external: true,
      inputs: {},
      outputs,
    };
    this.program.push(resource);
    return resource;
  }

  invoke(token, args, provider) {
    const plugin = provider ? this.pluginOf(provider) : this.factories[token.split(":")[0]]();
    return plugin?.invoke(token, revealed(args)) ?? {};
  }
}
