import { parsePrincipalArn, principalKey } from "./arn";
import { isRecord } from "./parsed";
import { parseYaml } from "./yaml";

export const MAPPING_KEYS = ["mapRoles", "mapUsers", "mapAccounts"] as const;
export type MappingKey = (typeof MAPPING_KEYS)[number];

export interface Mapping {
  readonly arn: string;
  /** See `principalKey`. */
  readonly principal: string;
  readonly username: string;
  readonly groups: readonly string[];
}

export interface MappingFault {
  /** Equal for the same faulty entry in two versions of the map. Holds its text, so is never printed. */
  readonly fingerprint: string;
  readonly reason: string;
  readonly cure: string;
}

export interface Mappings {
  /** One for each principal: as in EKS, the last entry wins. */
  readonly mappings: readonly Mapping[];
  readonly faults: readonly MappingFault[];
}

type Problem = Omit<MappingFault, "fingerprint">;

export const isNodeMapping = ({ groups }: Mapping): boolean => groups.includes("system:nodes");
export const isAdminMapping = ({ groups }: Mapping): boolean => groups.includes("system:masters");

/** Reads one key of aws-auth's data as aws-iam-authenticator does. */
export function parseMappings(key: MappingKey, text: string): Mappings {
  const unusable = (reason: string): Mappings => ({
    mappings: [],
    faults: [{ fingerprint: text, reason: `${key} ${reason}`, cure: `make ${key} a YAML or JSON list.` }],
  });
  if (/^(?:""|''|``)?$/.test(text.trim())) return { mappings: [], faults: [] };
  const document = parseYaml(text);
  if (!document.ok) return unusable(`does not parse (${document.reason})`);
  const entries: unknown = document.value ?? [];
  if (!Array.isArray(entries)) return unusable("is not a list");
  if (key !== "mapAccounts") return readEntries(key === "mapRoles" ? "rolearn" : "userarn", key, entries);
  const nested = entries.some((entry) => typeof entry === "object" && entry !== null);
  return nested ? unusable("holds more than account ids") : { mappings: [], faults: [] };
}

function readEntries(arnField: string, key: MappingKey, entries: readonly unknown[]): Mappings {
  // Go's JSON decoder matches field names in any case.
  const records = entries.map((entry) =>
    Object.fromEntries(
      Object.entries(isRecord(entry) ? entry : {}).map(([name, value]) => [name.toLowerCase(), value]),
    ),
  );
  const arns = records.map((record) => asText(record[arnField]));
  const listed = new Set(arns.map((arn) => arn.toLowerCase()));
  const mappings = new Map<string, Mapping>();
  const faults: MappingFault[] = [];
  records.forEach((record, index) => {
    const arn = arns[index] ?? "";
    const groups = Array.isArray(record.groups) ? record.groups.map(asText) : [];
    const principal = principalKey(arn);
    if (arn) mappings.set(principal, { arn, principal, username: asText(record.username), groups });
    const isSso = key === "mapRoles" && !arn && isRecord(record.sso);
    const problem = (isSso ? undefined : arnProblem(arnField, arn, listed)) ?? fieldProblem(record);
    if (!problem) return;
    const fingerprint = JSON.stringify([arn, record.username, record.groups, Object.keys(record).sort()]);
    faults.push({
      fingerprint,
      reason: `entry ${index + 1} of ${key} ${problem.reason}`,
      cure: problem.cure,
    });
  });
  return { mappings: [...mappings.values()], faults };
}

const asText = (value: unknown): string => (typeof value === "string" ? value : "");

function arnProblem(field: string, arn: string, listed: ReadonlySet<string>): Problem | undefined {
  if (!arn) return { reason: `has no ${field}`, cure: `give each entry a ${field}, spelt so.` };
  if (!/^arn:\S+$/i.test(arn))
    return { reason: `has a ${field} that is not an ARN`, cure: "use the principal's whole ARN." };
  const parsed = parsePrincipalArn(arn);
  if (parsed?.kind === "assumed-role") {
    return {
      reason: "names an assumed-role session",
      cure: "use the role's own ARN, arn:aws:iam::<account>:role/<name>.",
    };
  }
  if (parsed?.kind === "role" && parsed.hasPath && !listed.has(principalKey(arn))) {
    return {
      reason: "has a path in its role ARN",
      cure: "leave the path out: arn:aws:iam::<account>:role/<name>.",
    };
  }
  return undefined;
}

function fieldProblem({ groups, username }: Record<string, unknown>): Problem | undefined {
  const groupList = groups ?? [];
  if (!Array.isArray(groupList) || groupList.some((group) => typeof group !== "string")) {
    return {
      reason: "has groups that are not a list of names",
      cure: "write groups as a list, even for one group.",
    };
  }
  if (typeof (username ?? "") !== "string") {
    return {
      reason: "has a username that is not text",
      cure: "quote the username; YAML reads a leading {{ as a mapping.",
    };
  }
  return undefined;
}
