import { phrase, quote, type Text } from "../formats/phrase";
import type { DeployedResource, Resource } from "../model/resource";
import { StackReference } from "../model/resource-type";
import { closure } from "../plan/dependencies";
import type { Plan } from "../plan/plan";

/** The stack reference that a deployed input came from: at once, or through something that was read with `.get()`. */
export function referenceBehind(
  plan: Plan,
  resource: Resource,
  input?: string,
): DeployedResource | undefined {
  const { prior } = plan.pairOf(resource);
  const read = (urns: readonly string[] = []): DeployedResource[] =>
    urns.flatMap((urn) => plan.deployed.get(urn) ?? []).filter(({ external }) => external);
  const start = read(input === undefined ? prior?.dependencies : prior?.sources[input]);
  const found = [...closure(start, ({ dependencies }) => read(dependencies))].find(StackReference.is);
  return plan.deployed.get(found?.urn);
}

/** No edit of this program restores such a value. `forGood` says what to do if the other stack keeps it. */
export const otherStackFix = ({ id }: DeployedResource, forGood: Text): Text =>
  phrase`point the reference at stack ${quote(id)} again. If it still does, that stack's output has changed: restore it there. If it has changed for good, ${forGood}`;
