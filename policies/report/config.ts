import * as v from "valibot";
import type { Problem } from "../model/explanation";
import { parseUrn } from "../model/urn";
import type { Rule } from "../rule";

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

const described = <Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>> => v.pipe(schema, v.description(text));

const waiverSchema = v.strictObject(
  {
    urn: described(urnSchema, "The URN of the resource or of an ancestor. Its stack part may be *."),
    finding: v.optional(described(filledText, "The id of the one finding that it covers. Without it, all.")),
    cause: v.optional(
      described(filledText, "The cause that it covers, as the finding prints it. Without it, any."),
    ),
    only: v.optional(
      described(
        v.array(v.string("is not text"), "is not a list"),
        "The only resources that it covers, each as the <type>::<name> that ends its URN.",
      ),
    ),
    reason: described(filledText, "Printed whenever the waiver is used."),
    expires: v.optional(described(dateSchema, "The last day on which it applies: YYYY-MM-DD, in UTC.")),
  },
  ({ input }) =>
    input === undefined
      ? "is missing"
      : "does not fit a waiver, which has urn, reason and, if you like, finding, cause, only and expires",
);

export const MOST_STACK_WAIVER_DAYS = 366;
const NOT_DAYS = `is not a whole number from 0 to ${MOST_STACK_WAIVER_DAYS}`;

const flagSchema = v.boolean("is not true or false");
const listSchema = v.array(filledText, "is not a list");

/** The keys that every policy takes. */
export const COMMON_KEYS = {
  allow: v.optional(
    described(
      v.array(waiverSchema, "is not a list of waivers"),
      "Waivers. Each covers one resource and everything under it.",
    ),
  ),
  blockOnWarnings: v.optional(
    described(
      flagSchema,
      "Report this policy's warnings, and what it could not tell, at the policy's level.",
    ),
  ),
  stackWaiverDays: v.optional(
    described(
      v.pipe(
        v.number(NOT_DAYS),
        v.integer(NOT_DAYS),
        v.minValue(0, NOT_DAYS),
        v.maxValue(MOST_STACK_WAIVER_DAYS, NOT_DAYS),
      ),
      "Let a stack waive this policy under eks-guard:waivers, for at most this many days.",
    ),
  ),
};

export function ownKeysOf({ options = {}, lists = {}, defaultOptions = [] }: Rule): v.ObjectEntries {
  const withDefault = (name: string, text: string): string =>
    `${text} ${defaultOptions.includes(name) ? "On" : "Off"} by default.`;
  return {
    ...Object.fromEntries(
      Object.entries(options).map(([name, text]) => [
        name,
        v.optional(described(flagSchema, withDefault(name, text))),
      ]),
    ),
    ...Object.fromEntries(
      Object.entries(lists).map(([name, text]) => [name, v.optional(described(listSchema, text))]),
    ),
  };
}

export type Waiver = v.InferOutput<typeof waiverSchema>;

export interface PolicyConfig {
  readonly waivers: readonly Waiver[];
  readonly blockOnWarnings: boolean;
  /** How far ahead a waiver in a stack's own config may expire. With 0, none counts. */
  readonly stackWaiverDays: number;
  readonly options: ReadonlySet<string>;
  readonly lists: Readonly<Record<string, readonly string[]>>;
  /** With a mistake in it, none of the config applies. */
  readonly mistake?: Problem;
}

/** The engine checks the schema that it is given, but lets a misspelt top-level key pass. */
export function readConfig(rule: Rule, raw: Record<string, unknown>): PolicyConfig {
  const options = Object.keys(rule.options ?? {});
  const lists = Object.keys(rule.lists ?? {});
  const { defaultOptions = [] } = rule;
  const schema = v.strictObject({ ...ownKeysOf(rule), ...COMMON_KEYS }, "is not an option of this policy");
  const result = v.safeParse(schema, raw, { abortEarly: true });
  if (result.success)
    return {
      waivers: result.output.allow ?? [],
      blockOnWarnings: result.output.blockOnWarnings ?? false,
      stackWaiverDays: result.output.stackWaiverDays ?? 0,
      options: new Set(options.filter((option) => raw[option] ?? defaultOptions.includes(option))),
      lists: Object.fromEntries(lists.map((name) => [name, v.parse(listSchema, raw[name] ?? [])])),
    };
  const [issue] = result.issues;
  const keys = ["enforcementLevel", ...Object.keys(COMMON_KEYS), ...options, ...lists].join(", ");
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
