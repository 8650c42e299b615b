import * as v from "valibot";
import { parseUrn } from "../model/urn";
import type { Rule, Explanation } from "../rule";

const isCalendarDate = (date: string): boolean =>
  !Number.isNaN(Date.parse(date)) && new Date(date).toISOString().slice(0, 10) === date;

const NOT_A_URN = "is not a URN such as urn:pulumi:<stack or *>::<project>::<type>::<name>";
const NOT_A_DATE = "is not a date in the form YYYY-MM-DD";

export const filledText = v.pipe(v.string("is not text"), v.trim(), v.nonEmpty("is empty"));
export const dateSchema = v.pipe(v.string(NOT_A_DATE), v.check(isCalendarDate, NOT_A_DATE));
export const urnSchema = v.pipe(
  v.string(NOT_A_URN),
  v.trim(),
  v.check((urn) => parseUrn(urn) !== undefined, NOT_A_URN),
);

const waiverSchema = v.strictObject(
  {
    urn: urnSchema,
    finding: v.optional(filledText),
    cause: v.optional(filledText),
    only: v.optional(v.array(v.string("is not text"), "is not a list")),
    reason: filledText,
    expires: v.optional(dateSchema),
  },
  ({ input }) =>
    input === undefined
      ? "is missing"
      : "does not fit a waiver, which has urn, reason and, if you like, finding, cause, only and expires",
);

export const MOST_STACK_WAIVER_DAYS = 366;
const NOT_DAYS = `is not a whole number from 0 to ${MOST_STACK_WAIVER_DAYS}`;

/** The keys that every policy takes. */
const COMMON = {
  allow: v.optional(v.array(waiverSchema, "is not a list of waivers"), []),
  blockOnWarnings: v.optional(v.boolean("is not true or false"), false),
  stackWaiverDays: v.optional(
    v.pipe(
      v.number(NOT_DAYS),
      v.check((days) => Number.isInteger(days) && days >= 0 && days <= MOST_STACK_WAIVER_DAYS, NOT_DAYS),
    ),
    0,
  ),
};

const listSchema = v.optional(v.array(filledText, "is not a list"), []);

export type Waiver = v.InferOutput<typeof waiverSchema>;

export interface PolicyConfig {
  readonly waivers: readonly Waiver[];
  readonly blockOnWarnings: boolean;
  /** How far ahead a waiver in a stack's own config may expire. With 0, none counts. */
  readonly stackWaiverDays: number;
  readonly options: ReadonlySet<string>;
  readonly lists: Readonly<Record<string, readonly string[]>>;
  /** With a mistake in it, none of the config applies. */
  readonly mistake?: Explanation;
}

/** The engine checks the schema that it is given, but lets a misspelt top-level key pass. */
export function readConfig(rule: Rule, raw: Record<string, unknown>): PolicyConfig {
  const options = Object.keys(rule.options ?? {});
  const lists = Object.keys(rule.lists ?? {});
  const { defaultOptions = [] } = rule;
  const schema = v.strictObject(
    {
      ...COMMON,
      ...Object.fromEntries(options.map((option) => [option, v.optional(v.boolean("is not true or false"))])),
      ...Object.fromEntries(lists.map((name) => [name, listSchema])),
    },
    "is not an option of this policy",
  );
  const result = v.safeParse(schema, raw, { abortEarly: true });
  if (result.success)
    return {
      waivers: result.output.allow,
      blockOnWarnings: result.output.blockOnWarnings,
      stackWaiverDays: result.output.stackWaiverDays,
      options: new Set(options.filter((option) => raw[option] ?? defaultOptions.includes(option))),
      lists: Object.fromEntries(lists.map((name) => [name, v.parse(listSchema, raw[name])])),
    };
  const [issue] = result.issues;
  const keys = ["enforcementLevel", ...Object.keys(COMMON), ...options, ...lists].join(", ");
  const fix = `correct the policy config. Its keys are ${keys}; allow is a list of {"urn", "finding", "cause", "reason", "expires"}, and each needs a urn and a reason.`;
  return {
    waivers: [],
    blockOnWarnings: false,
    stackWaiverDays: 0,
    options: new Set(defaultOptions),
    lists: {},
    mistake: { cause: `"${v.getDotPath(issue) ?? ""}" ${issue.message}.`, fix },
  };
}
