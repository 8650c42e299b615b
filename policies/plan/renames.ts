import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import { differs, type Props, valueAt } from "../model/value";
import type { Plan } from "./plan";

export interface MissingAlias {
  readonly on: Resource;
  readonly oldUrn: string;
}

/** The aliases that would pair the two resources, outermost first. Children inherit an ancestor's alias. */
export function missingAliases(
  plan: Plan,
  prior: DeployedResource,
  desired: DesiredResource,
): MissingAlias[] {
  const oldParent = plan.deployed.get(prior.parent);
  const newParent = plan.program.get(plan.parentOf(desired)?.urn);
  const own = [{ on: desired, oldUrn: prior.urn }];
  if (!oldParent || !newParent || plan.successorOf(oldParent) || plan.priorOf(newParent)) return own;
  const inheritedName = desired.name.startsWith(newParent.name)
    ? oldParent.name + desired.name.slice(newParent.name.length)
    : desired.name;
  const inherits = inheritedName === prior.name && desired.type === prior.type;
  if (!inherits && oldParent.type !== newParent.type) return own;
  return [...missingAliases(plan, oldParent, newParent), ...(inherits ? [] : own)];
}

const BY_SOURCE: Index = ({ sources }) => Object.values(sources).flat();

/** A new resource with the same inputs, from which a user of the one that leaves now takes the same input. */
export function lookAlikeOf(plan: Plan, prior: DeployedResource): DesiredResource | undefined {
  if (prior.kind.links?.is?.scope !== "anywhere") return undefined;
  const [user] = plan.deployed.find(BY_SOURCE, prior.urn).filter((each) => plan.successorOf(each));
  const [input = ""] = Object.entries(user?.sources ?? {}).find(([, urns]) => urns.includes(prior.urn)) ?? [];
  return (user && plan.successorOf(user)?.sources[input])
    ?.flatMap((urn) => plan.program.get(urn) ?? [])
    .find(
      (each) =>
        each.type === prior.type &&
        !plan.priorOf(each) &&
        !differs(prior.inputs, { ...each.inputs, ...madeUp(prior) }),
    );
}

/** What its provider made up says nothing. */
const madeUp = ({ inputs, defaulted }: DeployedResource): Props =>
  Object.fromEntries(defaulted.map((input) => [input, valueAt(inputs, [input])]));
