import type { Plan } from "../plan/plan";
import type { Providers } from "../plan/provider-model";
import type { Entry } from "../report/outcome";
import type { StackSetting } from "../report/stack-waivers";
import type { Rule } from "../rule";
import type { EngineSteps } from "../run/engine-steps";
import type { OwnPreview, PreviewOrder } from "../run/own-preview";
import type { Progress } from "../run/progress";
import type { Baseline } from "../run/state-reader";
import type { Evaluated } from "./evaluate";

/** All that judging takes from outside. */
export interface Host {
  readonly providers: Providers;
  readonly readState: () => Baseline;
  readonly warn: (message: string) => void;
  /** Is given everything that the run tells, as data, before the engine has its answer. */
  readonly observe?: (entries: readonly Entry[]) => Promise<void> | void;
  readonly now: () => number;
  readonly progress?: Progress;
  /** Changes the findings of the program's end, before they are grouped and waived. */
  readonly amend?: (plan: Plan, evaluated: readonly Evaluated[]) => Evaluated[];
  /** Undefined where the policy config does not say. */
  readonly isMandatory?: (policy: string) => boolean | undefined;
  readonly stackWaivers?: () => StackSetting | undefined;
  /** At the end of a preview whose event log the pack may read. Undefined if it could not. */
  readonly readEngineSteps?: () => Promise<EngineSteps | undefined>;
  /** A user's rules may come after the one that previews, and so not have been called when it asks what they guard. */
  readonly ownRules?: readonly Rule[];
  readonly preview?: (order: PreviewOrder) => Promise<OwnPreview>;
}
