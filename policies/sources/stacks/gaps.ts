import { counted, listed } from "../../explain/wording";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import type { Finding } from "../../rule";
import type { Gap } from "../../run/other-stacks";

const MOST_CAUSES = 10;

/** One finding for all that the pack could not read of other stacks. */
export function unread(gaps: readonly Gap[], root: Resource): Finding[] {
  const [first] = gaps;
  if (!first) return [];
  const names = [...new Set(gaps.flatMap(({ stack }) => stack ?? []))];
  const causes = [...groupBy(gaps, ({ cause }) => cause)].map(([cause, some]) => {
    const stacks = [...new Set(some.flatMap(({ stack }) => stack ?? []))];
    return stacks.length > 0 ? `${listed(stacks)}: ${cause}` : cause;
  });
  return [
    {
      id: "unread",
      resource: root,
      consequence: `Could not tell whether this update breaks ${names.length > 0 ? counted(names.length, "other stack") : "other stacks"}.`,
      cause: causes.slice(0, MOST_CAUSES).join(" "),
      fix: [...new Set(gaps.map(({ fix }) => fix))].join(" Also, "),
      couldNotTell: true,
    },
  ];
}
