import type { Problem } from "../model/explanation";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import type { Finding, Rule } from "../rule";

/** A fault in the pack itself. The error's own words may quote a secret, so only its kind and place are given. */
export function faultIn(error: unknown): string {
  const { name = "an error", message = "", stack = "" } = error instanceof Error ? error : {};
  const place = /([\w-]+\.[jt]s:\d+):\d+\)?$/m.exec(stack.replace(message, ""))?.[1];
  return `a fault in eks-guard: it threw ${name}${place ? ` in ${place}` : ""}.`;
}

export function failureFinding(resource: Resource, error: unknown): Finding {
  return {
    id: "failed",
    resource,
    consequence: `This policy could not check "${resource.name}", so nothing shows whether the update is safe.`,
    cause: faultIn(error),
    fix: "report that to the maintainers of eks-guard. Read the preview yourself, and waive this until it is fixed.",
    canBeDeliberate: true,
  };
}

export function mistakeFinding(resource: Resource, mistake: Problem): Finding {
  const consequence = "The config of this policy has a mistake, so none of its waivers apply.";
  return { id: "config", resource, consequence, ...mistake };
}

/** A list names what must be guarded in this stack, whatever else it holds. */
export function noStateFinding(resource: Resource, problem: Problem): Finding {
  const consequence =
    "Without the deployed state, nothing shows what this update does to what this policy guards.";
  return { id: NO_STATE, resource, consequence, ...problem };
}

export const NO_ENGINE_STEPS: Problem = {
  cause: "the pack could not read the engine's plan in its event log.",
  fix: "check that the temporary folder has room, and run this again.",
};

export const NO_STATE = "no-state";

export const isFailure = ({ id }: Finding): boolean => id === "failed" || id === "config";

/** A rule reads a value of the wrong type as it does a sealed secret, and so says nothing of it. */
export function misshapenFindings(plan: Plan, { checks }: Rule): Finding[] {
  const types = new Set(checks.flatMap((check) => check.types));
  return plan.program
    .of(...types)
    .filter(({ misshapen }) => misshapen.length > 0)
    .map((resource) => ({
      id: "unreadable",
      resource,
      consequence: `This policy could not check all of "${resource.name}".`,
      cause: `a value in ${resource.misshapen.join(", ")} is not of the type that its provider takes.`,
      fix: "correct the type of that value.",
      couldNotTell: true,
    }));
}
