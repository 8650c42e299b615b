import { input, phrase, setting } from "../formats/phrase";
import type { Explanation } from "../model/explanation";
import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import { parseUrn } from "../model/urn";
import type { Plan } from "../plan/plan";
import { isProviderSideManifest } from "../providers/components";
import { quoted } from "./wording";

/** A manifest names each child `<prefix><namespace>/<name>`, or leaves the namespace out. */
function prefixOf({ name }: Resource, id: string): string | undefined {
  const ending = [id, id.slice(id.indexOf("/") + 1)].find((each) => name.endsWith(each));
  return ending && name.slice(0, -ending.length);
}

const typesOf = ({ urn }: Resource): string => parseUrn(urn)?.qualifiedType ?? "";

/** A manifest's children have no options of their own, and those of a provider-side one inherit no alias. */
export function explainManifestRename(
  plan: Plan,
  manifest: Resource,
  prior: DeployedResource,
  desired: DesiredResource,
): Explanation {
  const [oldPrefix = "", newPrefix = ""] = [prior, desired].map((child) => prefixOf(child, prior.id));
  const cause = `the resources of ${quoted(manifest)} get new URNs, which an alias on it does not fix.`;
  const keepsRelease = manifest.type.endsWith("v4:Chart")
    ? " Its name input, which defaults to the resource's name, must still be the deployed release's."
    : "";
  if (isProviderSideManifest(manifest.type) && typesOf(prior) === typesOf(desired)) {
    const prefix = setting("resourcePrefix", oldPrefix.replace(/:$/, ""));
    return { cause, fix: phrase`set ${prefix} on ${quoted(manifest)}.${keepsRelease}` };
  }
  if ((plan.run.project?.runtime ?? "nodejs") !== "nodejs") {
    const example = `For ${quoted(desired)} that is ${JSON.stringify(prior.urn)}.`;
    const fix = phrase`add a transform to the options of ${quoted(manifest)} that gives each of its resources its old URN as an alias, and leaves ${input("deleteBeforeReplace")} unset. ${example}${keepsRelease}`;
    return { cause, fix };
  }
  const beforeType = prior.urn.slice(0, -`${prior.type}::${prior.name}`.length);
  const oldUrn = `${JSON.stringify(beforeType)} + type + ${JSON.stringify(`::${oldPrefix}`)} + old`;
  const rest = `name.slice(${newPrefix.length})`;
  const aliases = `[${rest}, ${rest}.split("/").pop()].map((old) => ${oldUrn})`;
  const options = `{ ...opts, deleteBeforeReplace: undefined, aliases: ${aliases} }`;
  const transform = `({ custom, type, name, props, opts }) => (custom && type.startsWith("kubernetes:") ? { props, opts: ${options} } : undefined)`;
  return {
    cause,
    fix: `add transforms: [${transform}] to the options of ${quoted(manifest)}.${keepsRelease}`,
  };
}
