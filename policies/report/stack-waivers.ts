// Waivers that a stack keeps in its own Pulumi config. They count only where the policy config allows them.
import * as v from "valibot";
import { isRecord } from "../formats/parsed";
import { parseYaml } from "../formats/yaml";
import { parseUrn } from "../model/urn";
import { dateSchema, filledText, urnSchema } from "./config";
import { type HeldWaiver, inDays } from "./waivers";

export const STACK_WAIVERS_KEY = "eks-guard:waivers";

/** The value of that key, as the engine passes it on. */
export interface StackSetting {
  readonly text: string;
  readonly isSecret: boolean;
}

const MOST_NAMED = 50;
const KEYS = "policy, urn, finding, cause, reason and expires";

const entrySchema = v.strictObject(
  {
    policy: filledText,
    urn: v.pipe(
      urnSchema,
      v.check((urn) => parseUrn(urn)?.stack !== "*", "has * in place of the stack's name"),
    ),
    finding: filledText,
    cause: filledText,
    reason: filledText,
    // Pulumi turns a date that has no quotes into a time.
    expires: v.pipe(
      v.string("is not text"),
      v.transform((date) => date.replace(/[T ]00:00:00(?:Z| \+0000 UTC)$/, "")),
      dateSchema,
    ),
  },
  ({ input }) => (input === undefined ? "is missing" : "does not fit"),
);

export type StackWaiver = v.InferOutput<typeof entrySchema>;

export class StackWaivers {
  private readonly entries: { readonly number: number; readonly waiver: StackWaiver }[] = [];

  /** `say` is told of each waiver that cannot count. It is given none of the user's text but a key's name. */
  constructor(
    setting: StackSetting | undefined,
    private readonly say: (notice: string) => void,
  ) {
    for (const [index, entry] of this.listIn(setting).entries()) {
      const read = v.safeParse(entrySchema, entry, { abortEarly: true });
      const [issue] = read.issues ?? [];
      const key = issue && isRecord(entry) && v.getDotPath(issue)?.slice(0, 40);
      if (read.success) this.entries.push({ number: index + 1, waiver: read.output });
      else
        this.refuse(
          index + 1,
          `${key ? `"${key}" ${issue.message}` : "it is not a map"}. Fix: give it ${KEYS}, as the finding prints them.`,
        );
    }
  }

  allowedFor(policy: string, days: number, now: number): HeldWaiver[] {
    const last = inDays(now, days);
    return this.entries.flatMap(({ number, waiver: { policy: named, ...waiver } }) => {
      if (named !== policy) return [];
      if (days > 0 && waiver.expires <= last) return { ...waiver, isFromStack: true };
      this.refuse(
        number,
        days > 0
          ? `it expires more than ${days} days from today. Fix: set expires to ${last} or earlier.`
          : `${policy} takes no waiver from a stack. Fix: ask whoever owns the policy config for a waiver there, or for stackWaiverDays.`,
      );
      return [];
    });
  }

  refuseAllBut(policies: readonly string[]): void {
    for (const { number, waiver } of this.entries)
      if (!policies.includes(waiver.policy))
        this.refuse(number, "its policy is not on. Fix: check the name, or remove the waiver.");
  }

  private listIn(setting: StackSetting | undefined): readonly unknown[] {
    if (!setting) return [];
    const parsed = parseYaml(setting.text, { isStrict: true });
    const list = parsed.ok ? (parsed.value ?? []) : undefined;
    if (Array.isArray(list) && !setting.isSecret) return list;
    const why = setting.isSecret
      ? "it is a secret, and each use must be printed. Fix: store it as plain text."
      : `${parsed.ok ? "it is not a list" : parsed.reason}. Fix: make it a list of waivers, each with ${KEYS}.`;
    this.say(`${STACK_WAIVERS_KEY} waives nothing: ${why}`);
    return [];
  }

  private refuse(number: number, why: string): void {
    if (number <= MOST_NAMED) this.say(`waiver ${number} of ${STACK_WAIVERS_KEY} waives nothing: ${why}`);
    else this.say(`past the first ${MOST_NAMED} of ${STACK_WAIVERS_KEY}, some waive nothing.`);
  }
}
