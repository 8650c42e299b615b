import { isRecord } from "./parsed";
import { canStartWith, matchesWildcard } from "./wildcard";

const EKS_ISSUER = /:oidc-provider\/(oidc[.-]eks\..+)$/;
const SUBJECT_PREFIX = "system:serviceaccount:";
const SUBJECT = /^system:serviceaccount:[a-z0-9-]+:[a-z0-9.-]+$/;
/** The operators that fail when their key is absent. Negated, IfExists and ForAllValues ones pass then. */
const POSITIVE_OPERATOR = /^(?:ForAnyValue:)?String(Equals|EqualsIgnoreCase|Like)$/;

export interface TrustFault {
  readonly reason: string;
  readonly cure: string;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? (value as unknown[]) : [value]);
const textsOf = (value: unknown): string[] => listOf(value).filter((item) => typeof item === "string");

/** Why no pod can assume a role that trusts an EKS OIDC provider. Undefined if one can, or if it trusts none. */
export function irsaFault(document: unknown): TrustFault | undefined {
  const statements = isRecord(document) ? listOf(document.Statement) : [];
  const verdicts = statements.flatMap((statement, index) => {
    if (!isRecord(statement) || statement.Effect !== "Allow" || !isRecord(statement.Principal)) return [];
    return textsOf(statement.Principal.Federated)
      .flatMap((principal) => EKS_ISSUER.exec(principal)?.[1] ?? [])
      .map((issuer) => actionFault(statement) ?? conditionFault(statement.Condition, issuer))
      .map((fault) => fault && { ...fault, reason: `statement ${index + 1} ${fault.reason}` });
  });
  return verdicts.includes(undefined) ? undefined : verdicts[0];
}

function actionFault(statement: Record<string, unknown>): TrustFault | undefined {
  const allows = (action: string): boolean =>
    matchesWildcard(action.toLowerCase(), "sts:assumerolewithwebidentity");
  if ("NotAction" in statement || textsOf(statement.Action).some(allows)) return undefined;
  return {
    reason: "does not allow sts:AssumeRoleWithWebIdentity",
    cure: "set Action to sts:AssumeRoleWithWebIdentity.",
  };
}

function conditionFault(condition: unknown, issuer: string): TrustFault | undefined {
  for (const [operator, tests] of Object.entries(isRecord(condition) ? condition : {})) {
    const comparison = POSITIVE_OPERATOR.exec(operator)?.[1];
    if (!comparison || !isRecord(tests)) continue;
    for (const [key, values] of Object.entries(tests)) {
      const fault = testFault(key.toLowerCase(), issuer.toLowerCase(), comparison, textsOf(values));
      if (fault) return fault;
    }
  }
  return undefined;
}

function testFault(
  key: string,
  issuer: string,
  comparison: string,
  values: string[],
): TrustFault | undefined {
  if (key.startsWith("aws:") || key.startsWith("sts:")) return undefined;
  if (!key.startsWith(`${issuer}:`)) {
    const mistake = key.startsWith("arn:")
      ? "the provider's whole ARN"
      : key.startsWith("https:")
        ? "https://"
        : "another issuer";
    return {
      reason: `has a condition key that starts with ${mistake}`,
      cure: 'start each condition key with the part of the provider ARN after "oidc-provider/".',
    };
  }
  if (key !== `${issuer}:sub` || values.some((value) => canBeSubject(value, comparison))) return undefined;
  if (comparison !== "Like" && values.some((value) => /[*?]/.test(value))) {
    return {
      reason: "has a wildcard under StringEquals, where it is a plain character",
      cure: "use StringLike for the subject.",
    };
  }
  return {
    reason: "has a malformed subject",
    cure: `write the subject as ${SUBJECT_PREFIX}<namespace>:<name>.`,
  };
}

function canBeSubject(value: string, comparison: string): boolean {
  if (value.includes("${")) return true;
  if (comparison === "Like" && /[*?]/.test(value)) return canStartWith(value, SUBJECT_PREFIX);
  return SUBJECT.test(comparison === "EqualsIgnoreCase" ? value.toLowerCase() : value);
}
