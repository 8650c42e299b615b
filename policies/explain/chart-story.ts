import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { Finding } from "../rule";
import { named } from "./wording";

const KEEP =
  "To keep the object and let Helm drop it, first deploy the annotation helm.sh/resource-policy: keep on it.";

/** A finding on a rendered object, as one on its release: that is what the program has, and what a waiver can name. */
export function onRelease(plan: Plan, finding: Finding): Finding {
  const { resource: object, id } = finding;
  const prior = plan.deployed.get(object.renderedBy);
  if (!prior) return finding;
  const release = plan.latest(prior);
  const goes = stepOf(plan, object).op === "delete";
  return {
    ...finding,
    ...{ id: `${id}:${object.type.replace(/.*:/, "")}/${object.name}`, resource: release, lost: undefined },
    cause: goes
      ? `${named(release)} no longer renders it, with its new chart, version or values.`
      : `in what ${named(release)} now renders, ${finding.cause}`,
    fix: goes ? `restore the value or the version that renders it. ${KEEP}` : finding.fix,
    canBeDeliberate: true,
  };
}
