import { counted } from "../../policies/explain/wording";
import type { Report } from "../report";

const MOST_LINES = 20;
const LONGEST_NAME = 200;

/** None if the update disturbs nothing. Nothing here is escaped yet. */
export function impactLines({ stacks }: Report): string[] {
  const { restarts = [], rolls = [], controllers = [] } = stacks[0]?.impact ?? {};
  const line = (name: string, effect: string): string => `  ${name.slice(0, LONGEST_NAME)} ${effect}`;
  const lines = [
    ...restarts
      .filter(({ hasGap }) => hasGap)
      .map(({ name }) => line(name, "restarts, and for a while has no ready pod")),
    ...rolls.map(({ name, nodes }) =>
      line(name, `replaces ${nodes === undefined ? "its nodes" : counted(nodes, "node")}`),
    ),
    ...controllers.map(({ name }) => line(name, "changes")),
    ...restarts.filter(({ hasGap }) => !hasGap).map(({ name }) => line(name, "restarts")),
  ];
  const rest = lines.length - MOST_LINES;
  return lines.length === 0
    ? []
    : [
        "Impact:",
        ...lines.slice(0, MOST_LINES),
        ...(rest > 0 ? [`  ${rest} more, which the JSON lists`] : []),
      ];
}
