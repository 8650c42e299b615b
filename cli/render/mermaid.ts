// Pictures in Mermaid's language. Names are spelt as character codes, so none can be taken for its syntax or for HTML.
import { printable } from "../../policies/report/message";
import type { Way } from "../../policies/report/way";
import type { Report, Result } from "../report";

const LONGEST_LABEL = 120;

const label = (...lines: string[]): string =>
  `"${lines.map((line) => printable(line.slice(0, LONGEST_LABEL)).replace(/[^A-Za-z0-9 ,-]/gu, (each) => `#${each.codePointAt(0)};`)).join("<br>")}"`;

const HARMED = "classDef harmed fill:#fdd,stroke:#c00,color:#000";
const NOTES: Readonly<Record<Result, string[]>> = {
  passed: [],
  blocked: ["has a fault"],
  "could-not-check": ["not checked"],
};

/** An arrow leads from a stack to one that it stands on. */
export function asMermaid({ stacks, links = [] }: Report): string {
  const ids = new Map(stacks.map(({ name }, at) => [name, `s${at}`]));
  const lines = [
    ...stacks.map(
      ({ name, result }, at) =>
        `s${at}[${label(name, ...NOTES[result])}]${result === "blocked" ? ":::harmed" : ""}`,
    ),
    ...links.map(
      ({ stack, standsOn, through }) => `${ids.get(stack)} -->|${label(...through)}| ${ids.get(standsOn)}`,
    ),
  ];
  return ["flowchart TB", ...lines, HARMED].join("\n  ");
}

/** A sentence tells as much of one edit that harms one stack. */
export const saysMore = ({ from, to }: Way): boolean =>
  from.length > 1 || new Set(to.map(({ stack }) => stack)).size > 1;

/** From the edit in `stack` to what it harms in others. */
export function pictureOf(stack: string, { from, to }: Way): string {
  const boxed = (id: string, name: string, lines: string[]): string[] => [
    `subgraph ${id}[${label(name)}]`,
    ...lines,
    "end",
  ];
  const stacks = [...new Set(to.map((hit) => hit.stack))];
  const lines = [
    ...boxed(
      "here",
      stack,
      from.map((resource, at) => `e${at}[${label(resource)}]`),
    ),
    ...stacks.flatMap((name, index) =>
      boxed(
        `s${index}`,
        name,
        to.flatMap((hit, at) => (hit.stack === name ? `h${at}[${label(hit.resource)}]:::harmed` : [])),
      ),
    ),
    ...from.slice(1).map((_, at) => `e${at} -->|takes along| e${at + 1}`),
    ...to.map((_, at) => `e${from.length - 1} -->|harms| h${at}`),
  ];
  return ["flowchart LR", ...lines, HARMED].join("\n  ");
}
