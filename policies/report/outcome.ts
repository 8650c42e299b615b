import type { Problem } from "../model/explanation";
import type { Step } from "../plan/step";
import type { HeldWaiver } from "./waivers";
import type { Way } from "./way";

/** What one rule made of one resource, as data. `message.ts` renders it as text. */
export type Outcome = { readonly rule: string } & ({ readonly status: "skipped" } | Judged);

export interface Judged {
  /** `failed`: the rule threw, or its config has a mistake. Like `reported`, that is a violation. */
  readonly status: "reported" | "warned" | "waived" | "failed";
  /** Of a warning: the pack could not tell whether there is harm. */
  readonly couldNotTell?: true;
  /** Of such a warning: this machine lacks something that the check needs. */
  readonly isSetupProblem?: true;
  readonly id: string;
  /** Of a folded finding, whose resource is only their ancestor: those that it stands for, as a waiver's `only` has them. */
  readonly members?: readonly string[];
  readonly resource: { readonly urn: string; readonly name: string; readonly type: string };
  readonly step: Step["op"];
  /** The resource that the engine is told of: this one or, if it leaves, its nearest ancestor that stays. */
  readonly reportedOn?: string;
  readonly consequence: string;
  readonly cause: string;
  readonly fix: string;
  /** What its text quotes of an input or of the CLI. The engine must be able to blank a secret in that. */
  readonly quoted?: readonly string[];
  readonly details?: readonly string[];
  /** The URN of the resource whose own edit, in the end, brings about the loss that this is about. */
  readonly origin?: string;
  /** Where someone may mean to do this: the `cause` of its waiver, and for how many days a stack may hold one. */
  readonly offer?: { readonly cause: string; readonly stackDays: number };
  /** The waiver that applies or, for any other status, the one that has expired. */
  readonly waiver?: HeldWaiver;
  readonly more: string;
  readonly way?: Way;
}

/** What an update disturbs, whether or not that does harm. Each name comes with its kind. */
export interface Impact {
  /** `hasGap`: for a while, none of its pods is ready. */
  readonly restarts: readonly { readonly name: string; readonly hasGap: boolean }[];
  /** `nodes` is the group's desired size, if that is known. */
  readonly rolls: readonly { readonly name: string; readonly nodes?: number }[];
  readonly controllers: readonly { readonly name: string }[];
}

/** What a run has to tell: its outcomes, what holds whichever policies are on, and that the program has ended. */
export type Entry =
  | Outcome
  | { readonly status: "notice"; readonly text: string }
  | { readonly status: "impact"; readonly impact: Impact }
  | { readonly status: "unread"; readonly problem: Problem }
  | { readonly status: "incomplete"; readonly problem: Problem }
  | { readonly status: "ended"; readonly root: string; readonly policies?: readonly string[] };
