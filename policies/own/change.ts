// The public types of `changePolicy`. What is here is released for good.
import type { Resource, Unwrap } from "@pulumi/pulumi";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- as the `props` of CrossGuard
export type AnyInputs = Record<string, any>;

/** A class of a provider's SDK, such as `aws.rds.Instance`. */
export interface ResourceClass {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any constructor fits
  new (name: string, ...rest: any[]): Resource;
  isInstance(candidate: unknown): boolean;
}

export type InputsOf<Type> = Type extends ResourceClass
  ? Unwrap<NonNullable<ConstructorParameters<Type>[1]>>
  : AnyInputs;

interface Facts {
  readonly urn: string;
  readonly name: string;
  readonly type: string;
  /** The names of the inputs that differ. An unknown one does. Empty for `create` and `delete`. */
  readonly changed: readonly string[];
  /** False if the update may turn out to do something else than `op`. */
  readonly certain: boolean;
  /** The paths in `after` that are not known until the update, such as `tags.team`. */
  readonly unknown: readonly string[];
  /** The paths in `before` that are secrets which could not be decrypted. */
  readonly sealed: readonly string[];
}

export type Change<Inputs = AnyInputs> = Facts &
  (
    | {
        readonly op: "create";
        readonly before: undefined;
        readonly after: Inputs;
        readonly cause?: undefined;
        readonly retained?: undefined;
      }
    | {
        readonly op: "same" | "update";
        readonly before: Inputs;
        readonly after: Inputs;
        readonly cause?: undefined;
        readonly retained?: undefined;
      }
    | {
        readonly op: "replace";
        readonly before: Inputs;
        readonly after: Inputs;
        /** In words, followed to its root. */
        readonly cause: string;
        /** Pulumi leaves the old real object as it is. */
        readonly retained: boolean;
      }
    | {
        readonly op: "delete";
        readonly before: Inputs;
        readonly after: undefined;
        readonly cause?: undefined;
        readonly retained: boolean;
      }
  );

export interface ChangePolicyArgs<Type extends string | ResourceClass = string> {
  readonly name: string;
  readonly description: string;
  /** By default, advisory. */
  readonly enforcementLevel?: "mandatory" | "advisory" | "disabled";
  /** Printed as the fix. */
  readonly remediationSteps?: string;
  /** Printed as the page to read. */
  readonly url?: string;
  /** Type tokens, in which `*` stops at a colon and `**` does not, or classes of a provider's SDK. */
  readonly types: readonly Type[];
  /** Set it to false if the rule deals with `certain`, `unknown` and `sealed` itself. */
  readonly warnIfUnsure?: boolean;
  readonly validateChange: (
    change: Change<InputsOf<Type>>,
    reportViolation: (message: string) => void,
  ) => void;
}
