// What a case expects of a policy: a finding's id, and the names and inputs in it. tests/rules/messages.txt has the wording.
export interface Says {
  readonly id: string;
  readonly data: readonly string[];
  /** The policy has no second finding. */
  readonly isOnly?: boolean;
}

/** A pattern is for a message that only the real tools give, since the record lacks it. */
export type Expected = Says | RegExp;

export const says = (id: string, ...data: string[]): Says => ({ id, data });

export const only = (expected: Says): Says => ({ ...expected, isOnly: true });

export const isWarned = ({ status }) => status === "warned";
export const isViolation = ({ status }) => status === "reported" || status === "failed";

/** `outcomes` are those that were printed as `text`. An id loses what follows a colon. */
export function assertSays(t, expected: Expected, text, outcomes) {
  if (expected instanceof RegExp) return t.regex(text, expected);
  const ids = outcomes.map(({ id }) => id.split(":")[0]);
  t.true(ids.includes(expected.id), `no finding "${expected.id}" among ${ids}:\n${text}`);
  t.deepEqual(
    expected.data.filter((each) => !text.includes(each)),
    [],
    text,
  );
  if (expected.isOnly) t.is(text.match(/Cause:/g).length, 1, text);
}
