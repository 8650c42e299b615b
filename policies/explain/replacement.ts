import { isDeepStrictEqual } from "node:util";
import { type Mapping, MAPPING_KEYS, parseMappings } from "../formats/aws-auth";
import { input, joined, phrase, type Text } from "../formats/phrase";
import { parseYaml } from "../formats/yaml";
import { missingFrom } from "../inventory/aws-auth/write";
import type { Explanation } from "../model/explanation";
import type { Deployed } from "../model/resource";
import { UNKNOWN } from "../model/value";
import type { Plan } from "../plan/plan";
import type { Replace } from "../plan/step";
import type { AwsAuth } from "../providers/kubernetes/config";
import {
  type DataChange,
  dataChanges,
  hasDrifted,
  updatesDataInPlace,
} from "../providers/kubernetes/config-map-diff";
import { isRenaming } from "../providers/kubernetes/model";
import type { KubernetesProvider } from "../providers/kubernetes/provider";
import { changeBehind } from "../providers/kubernetes/provider-diff";
import { mappingsArgument, mutableFix, whyReplaced } from "./mutable-fix";
import { explainProvider } from "./provider";
import { explainCause } from "./step";
import { holdsSecret, listedPhrases, principals } from "./wording";

export function explainReplacement(
  plan: Plan,
  step: Replace<AwsAuth>,
  provider: KubernetesProvider,
): Explanation {
  const { prior, desired, cause } = step;
  const change = changeBehind(plan, cause);
  if (change) return explainProvider(plan, change);
  const inPlace = phrase`${mutableFix(plan, desired, provider)} Any write drops entries that EKS added, so list those in ${mappingsArgument(plan, desired)} too.`;
  if (cause.kind === "input" && isRenaming(cause.path)) {
    return {
      cause: `${cause.path.join(".")} ${cause.unknown ? "is unknown in this preview" : "changes"}.`,
      fix: "write the name aws-auth and the namespace kube-system as plain text.",
    };
  }
  switch (reasonOf(plan, step, provider)) {
    case "data": {
      const changes = dataChanges(plan, prior, desired).map((each) =>
        describe(each, prior, holdsSecret(plan, desired)),
      );
      return {
        cause: phrase`${listedPhrases(changes)}, and ${whyReplaced(desired, provider)}.`,
        fix: inPlace,
      };
    }
    case "drift":
      return {
        cause: `the refresh found drift (aws-auth was edited outside Pulumi), and ${whyReplaced(desired, provider)}.`,
        fix: inPlace,
      };
    case "outputs":
      if (cause.kind === "follows" || (cause.kind === "outputs" && cause.keys))
        return explainCause(plan, step);
      return cause.kind === "dependency"
        ? { cause: explainCause(plan, step).cause, fix: phrase`in an update of its own, ${inPlace}` }
        : {
            cause: "the preview's dry run recreates it, though its inputs call for no replacement.",
            fix: phrase`remove ${input("replaceOnChanges")}, ${input("replaceWith")}, ${input("deletedWith")} or ${input("replacementTrigger")} from its options. If it depends on a resource that is deleted before it is replaced, make its provider mutable in an earlier update.`,
          };
    default:
      return explainCause(plan, step);
  }
}

/** The cause in aws-auth's own terms. Findings take their ids from these. */
export function reasonOf(
  plan: Plan,
  { desired, cause }: Replace<AwsAuth>,
  provider: KubernetesProvider,
): "identity" | "data" | "drift" | "outputs" | "provider" | "requested" | "replaceOnChanges" {
  if (cause.kind === "input") return isRenaming(cause.path) ? "identity" : "data";
  if (cause.kind === "dependency" || cause.kind === "follows") return "outputs";
  const mayHaveDrifted = plan.run.flags.mayRefresh && !updatesDataInPlace(plan, desired, provider);
  return cause.kind === "outputs" && mayHaveDrifted ? "drift" : cause.kind;
}

function describe({ path, before, after }: DataChange, prior: Deployed<AwsAuth>, isSecret: boolean): Text {
  const key = MAPPING_KEYS.find((name) => name === path[1]);
  // Keys are text too, and may come from a secret.
  const property = key ? path.join(".") : input(isSecret ? path.slice(0, 1) : path);
  if (after === UNKNOWN)
    return phrase`${property} is unknown in this preview (as when it names a role that does not exist yet)`;
  if (path.length === 1)
    return phrase`${property} is an empty map, which counts as a change while another input is unknown`;
  if (!key || typeof before !== "string" || typeof after !== "string") return phrase`${property} changes`;
  const oldDocument = parseYaml(before);
  const newDocument = parseYaml(after);
  if (oldDocument.ok && isDeepStrictEqual(oldDocument, newDocument))
    return phrase`${property} changes only in its formatting`;

  const old = parseMappings(key, before).mappings;
  const next = parseMappings(key, after).mappings;
  const name = (verb: string, mappings: Mapping[]): Text[] =>
    mappings.length > 0
      ? [
          phrase`${verb} ${principals(
            mappings.map(({ arn }) => arn),
            isSecret,
          )}`,
        ]
      : [];
  const details = [...name("adds", missingFrom(next, old)), ...name("removes", missingFrom(old, next))];
  const drift = hasDrifted(prior, key) ? " has drifted (it was edited outside Pulumi) and" : "";
  return phrase`${property}${drift} changes${details.length > 0 ? phrase` (${joined(details, "; ")})` : ""}`;
}
