import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { format, resolveConfig } from "prettier";
import { catalogue } from "../policies/catalogue";
import { AWS_AUTH } from "../policies/providers/kubernetes/config";
import { type Level, PROTECTED, type Rule } from "../policies/rule";
import { API_RESOURCES, ENDPOINT_SLICES, rulesToList, SECRETS } from "../policies/sources/live/kinds";

type Entry = Level | { readonly enforcementLevel: Level };

const entriesFor = (rules: readonly Rule[], entryOf: (rule: Rule) => Entry): Record<string, Entry> =>
  Object.fromEntries(rules.map((rule) => [rule.name, entryOf(rule)]));

/** `"all"` would switch these on. The others start helm or Pulumi, or contact the cluster, which a first stage should not. */
const OFF_AT_FIRST = entriesFor(
  catalogue.filter(
    ({ level, source, defaultOptions }) =>
      level === "disabled" || source !== undefined || defaultOptions?.includes("run"),
  ),
  () => "disabled",
);

/** An audit fails for these. The rest of what it finds is advice. */
const FAIL_AN_AUDIT = [
  "kubeconfig-has-ca",
  "aws-auth-valid",
  "kubeconfig-exec-supported",
  "no-aws-iam-irsa-component",
  "irsa-trust-valid",
];

function auditLevel({ name, needsState, tags, checks }: Rule): Level {
  const judgesChange = needsState === true || tags.includes("state") || tags.includes("manifests");
  if (judgesChange && !checks.some(({ on }) => on === "audit")) return "disabled";
  return FAIL_AN_AUDIT.includes(name) ? "mandatory" : "advisory";
}

const STAGES: Record<string, Record<string, Entry>> = {
  observe: { all: "advisory", ...OFF_AT_FIRST },
  core: {
    all: "advisory",
    ...entriesFor(
      catalogue.filter(({ tags }) => tags.includes("core")),
      () => "mandatory",
    ),
    ...OFF_AT_FIRST,
  },
  full: entriesFor(catalogue, ({ level, defaultOptions = [] }) => ({
    enforcementLevel: level,
    ...Object.fromEntries(defaultOptions.map((option) => [option, true])),
  })),
  audit: entriesFor(catalogue, (rule) => ({ enforcementLevel: auditLevel(rule) })),
};

const HEAD = "| Policy | Default | Reports | With no preview |\n| --- | --- | --- | --- |\n";

const rowOf = ({ name, level, reports, stopsWithNoPreview }: Rule): string =>
  `| [${name}](${name}.md) | ${level} | ${reports} | ${stopsWithNoPreview} |\n`;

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

/** Whoever may list Secrets may read them, so the role leaves those out. */
function clusterRole(): string {
  const resources = [...API_RESOURCES.values(), [ENDPOINT_SLICES]].flat().filter((each) => each !== SECRETS);
  const awsAuth = {
    apiGroups: [""],
    resources: ["configmaps"],
    resourceNames: [AWS_AUTH.name],
    verbs: ["get"],
  };
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "eks-guard" },
    rules: [...rulesToList(resources), awsAuth],
  };
  return `# What eks-guard reads of a cluster: see docs/guides/live-cluster.md.\n${dump(role, { flowLevel: 3 })}`;
}

/** The files that follow from the catalogue, by their paths in the checkout. */
export async function generatedFiles(checkout: string): Promise<Map<string, string>> {
  const drafts = [
    ["config/cluster-role.yaml", clusterRole()] as const,
    ...Object.entries(STAGES).map(
      ([stage, entries]) => [`config/${stage}.json`, JSON.stringify(entries)] as const,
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
