import { named } from "../../explain/wording";
import { phrase } from "../../formats/phrase";
import type { Resource } from "../../model/resource";
import type { Index } from "../../model/resource-set";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { groupAndKind, identityOf } from "../../providers/kubernetes/object";
import { type Finding, narrowed, type WaiverScope } from "../../rule";

const KEEP =
  "To keep the object and let Helm drop it, first deploy the annotation helm.sh/resource-policy: keep on it.";

const BY_NAME: Index = ({ renderedBy, type, name }) =>
  renderedBy && `${renderedBy} ${groupAndKind(type)} ${name}`;

/** An id has no namespace, and a release may hold objects of one name in several. */
function withNamespace(plan: Plan, { resource: object, scope }: Finding): WaiverScope | undefined {
  const { prior } = plan.pairOf(object);
  const namespace = prior && identityOf(prior.id).namespace;
  if (!prior || !namespace) return scope;
  const namesakes = plan.deployed.find(BY_NAME, BY_NAME(prior) as string);
  return narrowed(scope, { names: [`namespace ${namespace}`], isAmbiguous: namesakes.length > 1 });
}

const releaseOf = (plan: Plan, { renderedBy }: Resource): Resource | undefined => {
  const release = plan.deployed.get(renderedBy) ?? plan.program.get(renderedBy);
  return release && plan.latest(release);
};

/** A finding on a rendered object, as one on its release: that is what the program has, and what a waiver can name. */
export function onRelease(plan: Plan, finding: Finding): Finding {
  const release = releaseOf(plan, finding.resource);
  return release ? { ...finding, resource: release, lost: undefined } : finding;
}

/** A finding whose cause is the upgrade of a release. */
export function asChartFinding(plan: Plan, finding: Finding): Finding {
  const { resource: object, id } = finding;
  const release = releaseOf(plan, object) ?? object;
  const goes = stepOf(plan, object).op === "delete";
  return {
    ...finding,
    scope: withNamespace(plan, finding),
    id: `${id}:${object.type.replace(/.*:/, "")}/${object.name}`,
    cause: goes
      ? `${named(release)} no longer renders it, with its new chart, version or values.`
      : phrase`in what ${named(release)} now renders, ${finding.cause}`,
    fix: goes ? `restore the value or the version that renders it. ${KEEP}` : finding.fix,
    canBeDeliberate: true,
  };
}
