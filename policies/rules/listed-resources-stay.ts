import { explainLoss } from "../explain/loss";
import { oldCopyFinding } from "../explain/old-copy";
import { listed, quoted } from "../explain/wording";
import { phrase, setting } from "../formats/phrase";
import { canMatchAnything, matchesAny } from "../model/patterns";
import type { DesiredResource, Resource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import { printedType } from "../model/urn";
import { oldCopyOf } from "../plan/old-copies";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { doubtOf, isLeftAlone, type Loss } from "../plan/step";
import { type Finding, onDeclared, onLost, type Rule, type Settings } from "../rule";

export const listedResourcesStay: Rule = {
  name: "listed-resources-stay",
  displayName: "Listed resources stay",
  description: "The resources that this policy's config lists must be neither replaced nor deleted.",
  remediationSteps: "Undo the change that the finding names. For a deliberate one, add a waiver.",
  protects: "Workloads, their data and their roles",
  reports: "The replacement or deletion of a resource that you list",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["on-request"],
  lists: {
    resources:
      "Type tokens, such as aws:rds/instance:Instance or aws:rds:Instance, or URNs. In both, * stops at a colon and ** does not.",
  },
  needsState: true,
  insistsOnState: true,
  isIdle: ({ lists }) => !lists.resources?.length,
  guards: (plan, settings) => plan.deployed.all().some((prior) => isListed(prior, settings)),
  checks: [
    onLost([], lost),
    onDeclared([], unseen, "outputs"),
    onDeclared([], oldCopy),
    onDeclared([RootStack], deadPatterns, "preview or value"),
  ],
};

const spellingsOf = ({ urn, type }: Resource): string[] => [urn, type, printedType(type)];
const isListed = (resource: Resource, { lists }: Pick<Settings, "lists">): boolean =>
  spellingsOf(resource).some((text) => matchesAny(lists.resources ?? [], text));

function lost(loss: Loss, plan: Plan, settings: Settings): Finding | undefined {
  const { prior, op } = loss;
  if (![prior, plan.latest(prior)].some((each) => isListed(each, settings)) || isLeftAlone(loss))
    return undefined;
  const consequence = `This update ${op === "delete" ? "deletes" : "replaces"} ${quoted(prior)} (${prior.type}), which the policy config lists.`;
  return {
    id: op === "delete" ? "deleted" : "replaced",
    resource: prior,
    consequence,
    ...explainLoss(plan, loss),
    canBeDeliberate: true,
  };
}

function unseen(resource: DesiredResource, plan: Plan, settings: Settings): Finding | undefined {
  if (!isListed(resource, settings)) return undefined;
  const step = stepOf(plan, resource);
  if (doubtOf(step) === "refresh")
    return {
      id: "replaced",
      resource: plan.priorOf(resource) ?? resource,
      consequence: `This update may replace ${quoted(resource)} (${resource.type}), which the policy config lists.`,
      cause: "the preview recreates it: either it is replaced, or the refresh found it gone.",
      fix: "run `pulumi refresh` as a step of its own, and preview again without --refresh.",
      canBeDeliberate: true,
    };
  if (step.op !== "undecided" || doubtOf(step)) return undefined;
  return {
    id: "unseen",
    resource,
    consequence: `Could not tell whether this update replaces ${quoted(resource)}.`,
    cause: `the pack does not know all that replaces ${resource.type}, and no preview's outputs show it.`,
    fix: phrase`set ${setting("protect", true)} on it, or read its step in the preview yourself.`,
    couldNotTell: true,
  };
}

function oldCopy(resource: DesiredResource, plan: Plan, settings: Settings): Finding | undefined {
  return oldCopyOf(plan, resource) && isListed(resource, settings) ? oldCopyFinding(resource) : undefined;
}

function deadPatterns(root: DesiredResource, plan: Plan, { lists }: Settings): Finding | undefined {
  // A component's type may have any shape.
  const types = [...new Set(plan.deployed.all().map(({ type }) => type))];
  const dead = (lists.resources ?? []).filter(
    (pattern) => !canMatchAnything(pattern) && !types.some((type) => matchesAny([pattern], type)),
  );
  if (dead.length === 0) return undefined;
  return {
    id: "pattern",
    resource: root,
    consequence: `This policy's list protects nothing with ${listed(dead.map((pattern) => JSON.stringify(pattern)))}.`,
    cause: "that can match neither a type nor a URN. A type has two colons, and one * stops at a colon.",
    fix: 'write "aws:rds/**" for the types of a module, "aws:rds:Instance" for one type, or "**::orders-db" for a name.',
  };
}
