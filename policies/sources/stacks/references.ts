import { groupBy } from "../../model/group-by";
import type { DeployedResource } from "../../model/resource";
import { RootStack, StackReference } from "../../model/resource-type";
import { parseUrn } from "../../model/urn";
import { fullNameOf } from "../../run/backend-stacks";
import type { Stack } from "../../run/other-stacks";

/** An export in a file does not name its organisation, and nor does the oldest kind of self-managed backend. */
function fullName({ name, isFile, resources }: Stack): string {
  const { project = "", stack = "" } = parseUrn(resources.find(RootStack.is)?.urn ?? "") ?? {};
  // Once it is in a plan, its URNs have its given name before the slash.
  return !isFile && name.includes("/") ? name : `*/${project}/${stack.replace(/^.*\//, "")}`;
}

/** The result tells which of these stacks a resource refers to, if it is a stack reference. */
export function referredAmong(
  stacks: readonly Stack[],
): (reader: Stack, resource: DeployedResource) => Stack | undefined {
  const byName = groupBy(stacks, fullName);
  return (reader, resource) => {
    if (!StackReference.is(resource)) return undefined;
    const name = fullNameOf(resource.id, fullName(reader));
    const [only, second] = byName.get(name) ?? byName.get(name.replace(/^[^/]*/, "*")) ?? [];
    return second ? undefined : only;
  };
}
