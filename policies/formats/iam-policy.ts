// The actions that an IAM policy names. This is no evaluator: resources and conditions are not compared.
import { isRecord, type Parsed } from "./parsed";
import { matchesWildcard } from "./wildcard";
import { parseYaml } from "./yaml";

export type Statement = Readonly<Record<string, unknown>>;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? (value as unknown[]) : [value]);
export const textsOf = (value: unknown): string[] => listOf(value).filter((item) => typeof item === "string");

/** The policy may be text or a document. */
export function statementsOf(policy: unknown): Statement[] {
  const parsed: Parsed<unknown> =
    typeof policy === "string" ? parseYaml(policy) : { ok: true, value: policy };
  return parsed.ok && isRecord(parsed.value) ? listOf(parsed.value.Statement).filter(isRecord) : [];
}

const withEffect = (statements: readonly Statement[], effect: string): Statement[] =>
  statements.filter(({ Effect }) => Effect === effect);

/** Tells whether one of these patterns takes in an action, or a narrower pattern. IAM ignores their case. */
function matcherOf(patterns: readonly string[]): (action: string) => boolean {
  const all = new Set(patterns.map((pattern) => pattern.toLowerCase()));
  const wide = [...all].filter((pattern) => /[*?]/.test(pattern));
  return (action) =>
    all.has(action.toLowerCase()) || wide.some((pattern) => matchesWildcard(pattern, action.toLowerCase()));
}

const appliesTo = ({ Action, NotAction }: Statement, action: string): boolean =>
  NotAction === undefined ? matcherOf(textsOf(Action))(action) : !matcherOf(textsOf(NotAction))(action);

export const allowedActions = (statements: readonly Statement[]): string[] => [
  ...new Set(withEffect(statements, "Allow").flatMap(({ Action }) => textsOf(Action))),
];

/** The actions that `before` allows, and that no statement of `after` does. */
export function lostActions(before: readonly Statement[], after: readonly Statement[]): string[] {
  const isListed = matcherOf(allowedActions(after));
  const inverse = withEffect(after, "Allow").filter(({ NotAction }) => NotAction !== undefined);
  return allowedActions(before).filter(
    (action) => !isListed(action) && !inverse.some((statement) => appliesTo(statement, action)),
  );
}

export const denials = (statements: readonly Statement[]): Statement[] => withEffect(statements, "Deny");

/** Equal for two statements that differ only in order and in their `Sid`. */
export function normalForm(value: unknown): string {
  if (isRecord(value))
    return `{${Object.keys(value)
      .filter((key) => key !== "Sid")
      .sort()
      .map((key) => `${key}:${normalForm(value[key])}`)
      .join()}}`;
  return Array.isArray(value) ? value.map(normalForm).sort().join() : JSON.stringify(String(value));
}

export const deniesAlways = (denial: Statement, action: string): boolean =>
  denial.Condition === undefined && textsOf(denial.Resource).includes("*") && appliesTo(denial, action);
