import type { Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import { RootStack } from "../model/resource-type";
import type { Plan } from "../plan/plan";
import { providers } from "../providers";
import { type Finding, onDeclared, onProgram, type Rule } from "../rule";
import { isSealedForOwnRule } from "../run/deployment";

export const deployedStateReadable: Rule = {
  name: "deployed-state-readable",
  displayName: "Deployed state is readable",
  description: "The pack must be able to read the stack's deployed state.",
  remediationSteps:
    "Make `pulumi stack export` work, with no prompt, for the identity and in the folder that run the update.",
  protects: "A preview that can be trusted",
  reports: "State that the pack cannot read",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["core", "state"],
  options: {
    everyStack: "Report unreadable state on every stack, not only on those with EKS or Kubernetes resources.",
  },
  checks: [
    onDeclared([], (resource, plan, { options }) => {
      if (!plan.state.problem) return undefined;
      const isFirst = options.has("everyStack")
        ? RootStack.is(resource)
        : firstOnCluster(plan)?.urn === resource.urn;
      return isFirst ? finding(plan, resource) : undefined;
    }),
    onProgram((plan) => plan.program.of(RootStack).map((root) => withNothingOnCluster(plan, root))),
  ],
};

/** The program shows nothing of a cluster, but the update may be deleting just that. */
function withNothingOnCluster(plan: Plan, root: Resource): Finding | undefined {
  const { resources } = plan.state;
  const found = firstOnCluster(plan) ? undefined : finding(plan, root);
  if (!found || plan.program.size === 1) return found;
  if (!resources) return undefined;
  const isGuarded = resources.some(
    (each) => providers.isOnCluster(each.type) || isSealedForOwnRule(each, plan.providers),
  );
  if (isGuarded) return found;
  return {
    ...found,
    consequence: "Could not tell whether this update changes a role, a key or a network that a cluster uses.",
    couldNotTell: true,
  };
}

const ON_CLUSTER: Index = ({ type }) => `${providers.isOnCluster(type)}`;
const firstOnCluster = (plan: Plan): Resource | undefined => plan.program.first(ON_CLUSTER, "true");

function finding({ state: { problem, resources } }: Plan, resource: Resource): Finding | undefined {
  const lack = resources ? "a secret in the deployed state" : "the deployed state";
  return (
    problem && {
      id: resources ? "secret" : "state",
      resource,
      consequence: `Without ${lack}, nothing shows whether this update takes a cluster down.`,
      ...problem,
    }
  );
}
