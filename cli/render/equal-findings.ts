import { counted } from "../../policies/explain/wording";
import { groupBy } from "../../policies/model/group-by";
import { withKind } from "../../policies/model/urn";
import type { Item } from "./items";

const MOST_NAMED = 200;

/** A fault is the same only in the same words. Advice differs by no more than the names in it. */
function likenessOf({ label, stack, outcome, lines }: Item): string {
  if (!outcome) return JSON.stringify([label, lines, stack]);
  const { policy, finding, consequence, cause, fix, waiver } = outcome;
  const isAdvice = label === "advice" || label === "one edit away";
  return JSON.stringify([label, policy, finding, waiver?.reason, isAdvice || [consequence, cause, fix]]);
}

/** In an audit of many stacks, each finding is told once, with where else it holds. */
export function withEqualsGrouped(items: readonly Item[]): Item[] {
  return [...groupBy(items, likenessOf).values()].flatMap((equals) => {
    const [first, ...others] = equals;
    const stacks = new Set(equals.map(({ stack }) => stack));
    if (!first?.outcome || stacks.size === 1) return equals;
    const subject = withKind(first.outcome.resource);
    const places = others.map(({ stack, outcome }) =>
      !outcome || withKind(outcome.resource) === subject ? stack : `${stack} (${withKind(outcome.resource)})`,
    );
    const rest = places.length - MOST_NAMED;
    const more = rest > 0 ? `, and ${rest} more, which the JSON lists` : "";
    return {
      ...first,
      stack: `${first.stack} and ${counted(stacks.size - 1, "other stack")}`,
      lines: [...first.lines, `The same in: ${places.slice(0, MOST_NAMED).join(", ")}${more}.`],
    };
  });
}
