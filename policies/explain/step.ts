import { input, joined, phrase, quote, type Text } from "../formats/phrase";
import type { Explanation } from "../model/explanation";
import type { Resource } from "../model/resource";
import type { Path } from "../model/value";
import { FIRST_TO_COMPARE_PROVIDERS } from "../plan/causes";
import { settle } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { upstreamOf } from "../plan/predict";
import type { Replace } from "../plan/step";
import { Secret } from "../providers/kubernetes/config";
import { otherStackFix, referenceBehind } from "./other-stack";
import { listed, named, quoted } from "./wording";

/** Keys are text too, and may come from a secret. */
const propertyOf = ({ prior, desired }: Replace, path: Path): Text =>
  input(path.slice(0, prior.holdsSecret || desired.holdsSecret ? 1 : 2));

/** Where the replacements that lead to one begin. */
interface Origin {
  readonly root: Replace;
  /** The new resource that the root's input comes from, if there is one. */
  readonly newcomer?: Resource;
  readonly distance: number;
}

const origins = new WeakMap<Replace, Origin | undefined>();

function originOf(plan: Plan, step: Replace): Origin {
  const origin = settle(origins, step, {
    restsOn: (link) => [upstreamOf(plan, link)].filter((each) => each?.op === "replace"),
    compute(link): Origin {
      const upstream = upstreamOf(plan, link);
      const above = upstream?.op === "replace" ? origins.get(upstream) : undefined;
      if (above) return { ...above, distance: above.distance + 1 };
      return { root: link, newcomer: upstream?.op === "create" ? upstream.desired : undefined, distance: 0 };
    },
    meanwhile: undefined,
  });
  return origin ?? { root: step, distance: 0 };
}

/** Why a resource is replaced, followed to its root, as words that can follow "because". The fix is the root's. */
export function explainCause(plan: Plan, step: Replace): Explanation {
  const { root, newcomer, distance } = originOf(plan, step);
  const next = upstreamOf(plan, step);
  const clauseOf = (link: Replace): Text =>
    phrase`${named(link.prior)} is replaced: ${explainLink(plan, link).cause}`;
  const clauses = [
    explainLink(plan, step).cause,
    distance > 1 && next?.op === "replace" && clauseOf(next),
    distance > 2 && `${distance === 3 ? "one more is" : `${distance - 2} more are`} replaced in turn`,
    distance > 0 && clauseOf(root),
    newcomer && `${named(newcomer)} is new`,
  ];
  const where = root === step ? "" : `on ${quoted(root.prior)}, `;
  const ifRenamed = newcomer ? ` If ${quoted(newcomer)} was only renamed, give it an alias.` : "";
  return {
    cause: phrase`${joined(
      clauses.flatMap((clause) => clause || []),
      ", because ",
    )}.`,
    fix: phrase`${where}${explainLink(plan, root).fix}${ifRenamed}`,
  };
}

/** The cause is a clause, with no full stop. */
function explainLink(plan: Plan, step: Replace): Explanation {
  const { prior, cause } = step;
  switch (cause.kind) {
    case "requested":
      return prior.tainted
        ? { cause: "it is tainted in state", fix: "run `pulumi state untaint` on it." }
        : {
            cause: "--replace names it",
            fix: "leave it out of --replace. To restore one that is gone, use `pulumi up --refresh`.",
          };
    case "replaceOnChanges":
      return {
        cause: phrase`${propertyOf(step, cause.path)} changes, and the deployed replaceOnChanges option covers it`,
        fix: phrase`remove ${input("replaceOnChanges")} in an update of its own, then make this change.`,
      };
    case "outputs":
      // A Secret's deployed data stays encrypted, so only the preview shows that it changes.
      if (Secret.is(prior) && !cause.keys?.length && prior.replaceOnChanges.length === 0)
        return {
          cause: "the preview replaces it, as the provider does whenever a Secret's data changes",
          fix: "restore its data.",
        };
      return {
        cause: cause.keys?.length
          ? `the engine replaces it for a change of ${listed(cause.keys)}`
          : "the preview recreates it, though no input that the pack knows calls for that",
        fix: phrase`undo the change that \`pulumi preview --diff\` shows on it, or remove ${input("replaceOnChanges")}, ${input("replaceWith")}, ${input("deletedWith")} or ${input("replacementTrigger")} from its options.`,
      };
    case "follows":
      return {
        cause: `its deployed ${cause.option} names ${quoted(cause.source)}`,
        fix: phrase`keep ${quoted(cause.source)} as it is deployed, or remove ${input(cause.option)} in an update of its own.`,
      };
    case "provider":
      if (cause.byOldCli)
        return {
          cause: `it moves from provider ${quoted(cause.before)} to ${quoted(cause.after)}, and a Pulumi CLI before ${FIRST_TO_COMPARE_PROVIDERS} replaces whatever moves`,
          fix: `keep it on provider ${quoted(cause.before)}, or upgrade the CLI. If the provider was only renamed, give it an alias.`,
        };
      return {
        cause:
          cause.before.urn === cause.after.urn
            ? "its provider changes"
            : `it moves to provider ${quoted(cause.after)}`,
        fix: `keep it on provider ${quoted(cause.before)}, as that is deployed.`,
      };
    case "dependency":
      return {
        cause: phrase`its ${propertyOf(step, cause.path)} comes from a resource that is deleted first${cause.byOption ? " and the deployed replaceOnChanges option covers it" : ""}`,
        fix: `keep ${quoted(cause.source)} as it is deployed.`,
      };
    case "input": {
      const property = propertyOf(step, cause.path);
      const reference = cause.unknown ? undefined : referenceBehind(plan, prior, cause.path[0]);
      if (reference)
        return {
          cause: phrase`${property} changes, and came from stack ${quote(reference.id)}`,
          fix: otherStackFix(
            reference,
            `add a second ${prior.kind.noun} with the new value, move over to it, and then remove this one.`,
          ),
        };
      return {
        cause: phrase`${property} ${cause.unknown ? "is unknown" : "changes"}`,
        fix: phrase`restore ${property} to its deployed value.`,
      };
    }
  }
}
