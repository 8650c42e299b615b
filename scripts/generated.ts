import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { catalogue } from "../policies/catalogue";
import { PROTECTED, type Rule } from "../policies/rule";

const unlessOff = (rule: Rule, level: Rule["level"]): Rule["level"] =>
  rule.level === "disabled" ? "disabled" : level;
const judgesChange = ({ needsState, tags }: Rule): boolean =>
  Boolean(needsState) || tags.includes("state") || tags.includes("manifests");

/** Each stage names every policy, because `"all"` would also switch on those that are disabled by default. */
const STAGES: Record<string, (rule: Rule) => Rule["level"]> = {
  observe: (rule) => unlessOff(rule, "advisory"),
  core: (rule) => unlessOff(rule, rule.tags.includes("core") ? "mandatory" : "advisory"),
  full: ({ level, recommended = level }) => recommended,
  audit: (rule) =>
    judgesChange(rule) && !rule.checks.some(({ on }) => on === "audit")
      ? "disabled"
      : rule.level === "disabled"
        ? "advisory"
        : rule.level,
};

function stageConfig(levelOf: (rule: Rule) => Rule["level"]): string {
  const entryOf = (rule: Rule): object => {
    const options = levelOf(rule) === "disabled" ? [] : (rule.recommendedOptions ?? []);
    return { enforcementLevel: levelOf(rule), ...Object.fromEntries(options.map((name) => [name, true])) };
  };
  return JSON.stringify(Object.fromEntries(catalogue.map((rule) => [rule.name, entryOf(rule)])));
}

const HEAD =
  "| Policy | Default | Recommended | Reports | With no preview |\n| --- | --- | --- | --- | --- |\n";

const rowOf = ({ name, level, recommended = level, reports, stopsWithNoPreview }: Rule): string =>
  `| [${name}](${name}.md) | ${level} | ${recommended} | ${reports} | ${stopsWithNoPreview} |\n`;

function withRuleTables(page: string): string {
  const tables = PROTECTED.map(
    (group) =>
      `## ${group}\n\n${HEAD}${catalogue
        .filter(({ protects }) => protects === group)
        .map(rowOf)
        .join("")}\n`,
  );
  return page.replace(/^## [^]*?(?=^## The examples)/m, () => tables.join(""));
}

function withGroups(readme: string): string {
  const rows = PROTECTED.map((group) => {
    const anchor = group
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    return `| [${group}](docs/rules/README.md#${anchor}) | ${catalogue.filter(({ protects }) => protects === group).length} |\n`;
  });
  return readme.replace(
    /^\| It guards .*\n(?:\|.*\n)*/m,
    () => `| It guards | Rules |\n| --- | --: |\n${rows.join("")}`,
  );
}

/** The files that follow from the catalogue, by their paths in the checkout. */
export async function generatedFiles(checkout: string): Promise<Map<string, string>> {
  const drafts = [
    ...Object.entries(STAGES).map(
      ([stage, levelOf]) => [`config/${stage}.json`, stageConfig(levelOf)] as const,
    ),
    ...Object.entries({ "README.md": withGroups, "docs/rules/README.md": withRuleTables }).map(
      ([path, fill]) => [path, fill(readFileSync(join(checkout, path), "utf8"))] as const,
    ),
  ];
  const files = new Map<string, string>();
  for (const [path, text] of drafts)
    files.set(path, await format(text, { ...(await resolveConfig(join(checkout, path))), filepath: path }));
  return files;
}
