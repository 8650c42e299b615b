import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileOfPage, pageAt } from "../policies/run/pages";
import { COMMAND_POLICIES, policyNamed } from "./policies";
import { Refusal } from "./refusal";
import { table } from "./render/layout";

/** For a name that is no policy's: the one that shares most of its words, if any shares two. */
export function policyHint(name: string): string {
  const words = new Set(name.toLowerCase().split(/[^a-z\d]+/));
  const shared = (other: string): number => other.split("-").filter((word) => words.has(word)).length;
  const [nearest = ""] = COMMAND_POLICIES.map((rule) => rule.name).sort((a, b) => shared(b) - shared(a));
  return `${shared(nearest) > 1 ? `try "${nearest}", or ` : ""}run \`eks-guard explain\` for the list of policies.`;
}

export function explain(policy?: string): string {
  if (policy === undefined) return table(COMMAND_POLICIES.map(({ name, reports }) => [name, reports]));
  if (!policyNamed(policy))
    throw new Refusal({ cause: `"${policy}" is not a policy.`, fix: policyHint(policy) });
  // The reader is not in the page's folder, so its relative links would lead nowhere.
  return readFileSync(fileOfPage(`rules/${policy}.md`), "utf8")
    .replace(/\]\((?!https?:|#)([^)]+)\)/g, (_, link: string) => `](${pageAt(posix.join("rules", link))})`)
    .trimEnd();
}
