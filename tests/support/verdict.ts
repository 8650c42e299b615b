// What the pack said in one run of the CLI, and assertions about it.
import { assertSays, isViolation, isWarned } from "./says";

export const policiesOf = ({ findings }) => [...new Set(findings.map(({ policy }) => policy))].sort();

/** The findings that are only printed as warnings. */
export const warningsOf = ({ output }) =>
  [...output.matchAll(/eks-guard: ([a-z0-9-]+): (.* Cause: .*)/g)].map(([, policy, message]) => ({
    policy,
    message,
  }));

export const printedBy = (result) =>
  [...result.findings, ...warningsOf(result)].map(({ message }) => message).join("\n");

/** A policy config with every waiver that the findings printed, each given a reason. */
export function waiversIn({ findings }) {
  const config = {};
  for (const { message } of findings) {
    const [, policy, waiver] = /"allow" list of "(.+?)" in the policy config: (.*)/.exec(message) ?? [];
    if (policy) (config[policy] ??= { allow: [] }).allow.push({ ...JSON.parse(waiver), reason: "planned" });
  }
  return config;
}

export function assertPasses(t, result) {
  t.deepEqual(policiesOf(result), [], result.output);
  t.is(result.exitCode, 0, result.output);
}

function assertSaid(t, findings, expected, { output, outcomes = [] }, isAmong) {
  t.deepEqual(policiesOf({ findings }), Object.keys(expected).sort(), output);
  for (const [policy, patterns] of Object.entries(expected)) {
    const messages = findings.filter((finding) => finding.policy === policy).map(({ message }) => message);
    const own = outcomes.filter((outcome) => outcome.rule === policy && isAmong(outcome));
    for (const each of [patterns].flat()) assertSays(t, each, messages.join("\n"), own);
  }
}

export const assertWarnings = (t, result, expected) =>
  assertSaid(t, warningsOf(result), expected, result, isWarned);

/** Returns whether the findings block. */
export function assertFindings(t, result, expected, crashes = false) {
  assertSaid(t, result.findings, expected, result, isViolation);
  for (const { policy, message } of result.findings)
    t.regex(message, new RegExp(`\nCause: .+\nFix: .+\n(?:.+\n)*More: .*/docs/rules/${policy}.md`));
  const blocked = result.findings.some(({ level }) => level === "mandatory");
  t.is(result.exitCode !== 0, blocked || crashes, result.output);
  return blocked;
}

/** A fix that opens with an alias or a setting is tested by applying it. */
export const assertUndoIsTheFix = (t, printed) =>
  t.notRegex(
    printed,
    /Fix: (?:add|set|give|deploy|first deploy|in an? (?:earlier|first) update)\b/,
    "apply this fix",
  );
