// The pack's step for a resource, as the change that a user's rule is shown.
import { explainLoss } from "../explain/loss";
import { listed } from "../explain/wording";
import type { Explanation } from "../model/explanation";
import type { Resource } from "../model/resource";
import { differs, SEALED, UNKNOWN, valueAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { ownLossOf, stepOf } from "../plan/predict";
import { doubtOf, isLeftAlone } from "../plan/step";
import type { Change } from "./change";
import { inputsOf, pathsOf } from "./inputs";

export interface Reading extends Pick<Change, "op" | "changed" | "retained"> {
  readonly explanation: Explanation;
}

const UNDO = "undo the change.";
const topOf = (path: string): string => path.replace(/\..*/s, "");

/** What the update does, as far as the pack can tell, and then whatever else it may turn out to do. */
export function readingsOf(plan: Plan, resource: Resource): [Reading, ...Reading[]] {
  const step = stepOf(plan, resource);
  if (step.op === "delete")
    return [{ op: "delete", changed: [], retained: isLeftAlone(step), explanation: explainLoss(plan, step) }];
  if (step.op === "create" || (step.op === "replace" && step.repairs))
    return [{ op: "create", changed: [], explanation: { cause: "it is new.", fix: UNDO } }];

  const { prior, desired } = plan.pairOf(resource);
  const before = inputsOf(prior);
  const after = inputsOf(desired);
  const changed = Object.keys({ ...before, ...after }).filter((key) =>
    differs(valueAt(before, [key]), valueAt(after, [key])),
  );
  const edit = (keys: string[]): Reading => ({
    op: keys.length > 0 ? "update" : "same",
    changed: keys,
    explanation: {
      cause:
        keys.length > 0
          ? `${listed(keys)} ${keys.length > 1 ? "change" : "changes"}.`
          : "it is deployed that way.",
      fix: UNDO,
    },
  });
  const loss = ownLossOf(plan, resource);
  if (loss) {
    const replace: Reading = {
      op: "replace",
      changed,
      retained: isLeftAlone(loss),
      explanation: explainLoss(plan, loss),
    };
    return loss.op === "replace" && !loss.certain ? [replace, edit(changed)] : [replace];
  }

  const isUnchanged = plan.engineSteps?.get(resource.urn)?.op === "same";
  if (isUnchanged) return [edit(pathsOf(after, UNKNOWN).length > 0 ? changed : [])];
  const hidden = [...new Set([...changed, ...pathsOf(before, SEALED).map(topOf)])];
  const mayReplace =
    step.op === "replace" || doubtOf(step) !== undefined || (step.op === "undecided" && hidden.length > 0);
  const others: Reading[] = [];
  if (hidden.length > changed.length)
    others.push({
      ...edit(hidden),
      explanation: {
        cause: "a deployed input is a secret that could not be decrypted.",
        fix: "give the pack what it needs to decrypt the state.",
      },
    });
  if (mayReplace)
    others.push({
      op: "replace",
      changed: hidden,
      retained: prior?.retainOnDelete ?? false,
      explanation:
        step.op === "replace"
          ? { cause: "an input of its provider is unknown.", fix: "deploy what that comes from first." }
          : {
              cause: `the pack does not know what replaces ${resource.type}, or this run does not show it.`,
              fix: "read its step in the preview, or use `eks-guard preview --pack`, which reads the engine's own plan.",
            },
    });
  return [edit(changed), ...others];
}
