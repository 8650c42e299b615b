// How to give a resource an option. The program cannot pass one to a child of eks.Cluster, so there it takes a transform.
import { alias, phrase, setting, type Text } from "../formats/phrase";
import { capitalised, snake } from "../formats/spelling";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { quoted } from "./wording";

type Switch = "protect" | "retainOnDelete" | "deleteBeforeReplace";
type Option =
  | { readonly switchOn: Switch; readonly alias?: undefined }
  | { readonly switchOn?: undefined; readonly alias: string };

/** Its arguments are string literals. */
type Transform = (type: string, name: string, option: Option) => string;

const TRANSFORMS: Readonly<Record<string, Transform>> = {
  // Node's transforms are given deleteBeforeReplace: false where nothing set it, and that changes a replacement's order.
  nodejs(type, name, { switchOn, alias }) {
    const order =
      switchOn === "deleteBeforeReplace"
        ? ""
        : "deleteBeforeReplace: opts.deleteBeforeReplace || undefined, ";
    const setting = switchOn ? `${switchOn}: true` : `aliases: [...(opts.aliases ?? []), ${alias}]`;
    return `transforms: [({ type, name, props, opts }) => type === ${type} && name === ${name} ? { props, opts: { ...opts, ${order}${setting} } } : undefined]`;
  },
  python(type, name, { switchOn, alias }) {
    const setting = switchOn ? `${snake(switchOn)}=True` : `aliases=[${alias}]`;
    return `transforms=[lambda a: pulumi.ResourceTransformResult(a.props, pulumi.ResourceOptions.merge(a.opts, pulumi.ResourceOptions(${setting}))) if (a.type_, a.name) == (${type}, ${name}) else None]`;
  },
  go(type, name, { switchOn, alias }) {
    const setting = switchOn
      ? `${capitalised(switchOn)} = true`
      : `Aliases = append(a.Opts.Aliases, pulumi.Alias{URN: pulumi.URN(${alias})})`;
    return `pulumi.Transforms([]pulumi.ResourceTransform{func(_ context.Context, a *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult { if a.Type != ${type} || a.Name != ${name} { return nil }; a.Opts.${setting}; return &pulumi.ResourceTransformResult{Props: a.Props, Opts: a.Opts} }})`;
  },
  dotnet(type, name, { switchOn, alias }) {
    const setting = switchOn
      ? `${capitalised(switchOn)} = true`
      : `Aliases = { new Alias { Urn = ${alias} } }`;
    return `ResourceTransforms = { async (a, _) => a.Type == ${type} && a.Name == ${name} ? new ResourceTransformResult(a.Args, CustomResourceOptions.Merge((CustomResourceOptions)a.Options, new CustomResourceOptions { ${setting} })) : null }`;
  },
};

/** The eks component that made this resource. A user may name one as a parent too, but its own children extend its name. */
function makerOf(plan: Plan, resource: Resource): Resource | undefined {
  const components = plan.ancestorsOf(resource).filter(({ type }) => type.startsWith("eks:index:"));
  const isOwn = resource.provider && components.some(({ name }) => resource.name.startsWith(name));
  return isOwn ? components.at(-1) : undefined;
}

function throughTransform(plan: Plan, resource: Resource, option: Option): Text | undefined {
  const maker = makerOf(plan, resource);
  if (!maker) return undefined;
  const runtime = plan.run.project?.runtime ?? "nodejs";
  const write = Object.hasOwn(TRANSFORMS, runtime)
    ? TRANSFORMS[runtime]
    : runtime === "bun"
      ? TRANSFORMS.nodejs
      : undefined;
  if (!write)
    return phrase`${option.switchOn ? setting(option.switchOn, true) : alias(option.alias)} on ${quoted(resource)} (this language has no transforms, so declare it outside ${quoted(maker)})`;
  const code = write(
    JSON.stringify(resource.type),
    JSON.stringify(resource.name),
    option.switchOn ? option : { alias: JSON.stringify(option.alias) },
  );
  return `\`${code}\` ${option.switchOn ? "in" : "to"} the options of ${quoted(plan.latest(maker))}`;
}

/** Words that can follow "set" or "deploy". `subject` names the resource. */
export const optionOn = (
  plan: Plan,
  resource: Resource,
  switchOn: Switch,
  subject = quoted(resource),
): Text => throughTransform(plan, resource, { switchOn }) ?? phrase`${setting(switchOn, true)} on ${subject}`;

/** Words that can follow "add". */
export const aliasOn = (plan: Plan, resource: Resource, oldUrn: string): Text =>
  throughTransform(plan, resource, { alias: oldUrn }) ??
  phrase`${alias(oldUrn)} to the options of ${quoted(resource)}`;
