import type { Deployed, DeployedResource, Desired, Resource } from "../model/resource";
import type { Path } from "../model/value";

/** The provider replaces the resource because this input changes, or is unknown. */
export interface InputCause {
  readonly kind: "input";
  readonly path: Path;
  readonly unknown: boolean;
  /** The input is unknown only because the provider, which is unknown itself, would fill it in. */
  readonly isProviders?: boolean;
}

/** Why a resource is replaced. `upstreamOf` follows a cause towards its root. */
export type Cause =
  /** `--replace`, or a taint. */
  | { readonly kind: "requested" }
  /** Its provider is replaced, or it moves to one that differs as much. */
  | {
      readonly kind: "provider";
      readonly before: Resource;
      readonly after: Resource;
      readonly unknown: boolean;
      /** The two do not differ, and the CLI is one that replaces whatever moves. */
      readonly byOldCli?: boolean;
    }
  | InputCause
  | { readonly kind: "replaceOnChanges"; readonly path: Path; readonly unknown: boolean }
  /** The resource that this input comes from is deleted before it is replaced, and the engine deletes this one first. */
  | {
      readonly kind: "dependency";
      readonly path: Path;
      readonly source: DeployedResource;
      /** Only the deployed `replaceOnChanges` calls for it, if the provider names the very path that it covers. */
      readonly byOption: boolean;
    }
  /** The deployed option names a resource that is replaced. */
  | {
      readonly kind: "follows";
      readonly option: "replaceWith" | "deletedWith";
      readonly source: DeployedResource;
    }
  /** Only the preview shows it. With `keys` that is the engine's own step, and these are the inputs that it names. */
  | { readonly kind: "outputs"; readonly keys?: readonly string[] };

export interface Create<R extends Resource = Resource> {
  readonly op: "create";
  readonly desired: Desired<R>;
  /** It is in state, and the real object is known to be gone. */
  readonly repairs: boolean;
}

/** Unchanged, updated in place, or left out of this run. */
export interface Keep<R extends Resource = Resource> {
  readonly op: "keep";
  readonly prior: Deployed<R>;
  readonly desired?: Desired<R>;
}

/** What becomes of the old real object. */
interface Removal {
  /** The engine does not ask its provider to delete it: it is retained, is gone already, or has an `owner`. */
  readonly retains: boolean;
  /** The resource that takes it along, by the word of `deletedWith`. */
  readonly owner?: DeployedResource;
}

export interface Replace<R extends Resource = Resource> extends Removal {
  readonly op: "replace";
  readonly prior: Deployed<R>;
  readonly desired: Desired<R>;
  readonly cause: Cause;
  /** False if it hangs on an unknown, or on an option that the program may have dropped or that may not match. */
  readonly certain: boolean;
  /** A preview's outputs are still to come, and know better. */
  readonly provisional: boolean;
  readonly deletesFirst: boolean;
  /** The real object is known to be gone, so this brings it back. */
  readonly repairs: boolean;
  /** Where the cause is an unknown provider: the replacement that remains if that turns out unchanged. */
  readonly otherwise?: Replace<R>;
}

export interface Delete<R extends Resource = Resource> extends Removal {
  readonly op: "delete";
  readonly prior: Deployed<R>;
}

/**
 * Why a preview's outputs look like a replacement's, and may be something harmless. `refresh`: it may have found the
 * resource gone. `no dry run`: the identity may not write.
 */
export const DOUBTS = ["refresh", "no dry run"] as const;
export type Doubt = (typeof DOUBTS)[number];

export interface Undecided {
  readonly op: "undecided";
  /** `pending`: the program has not come to it. `hidden`: a value that decides is unknown or sealed. */
  readonly why: "pending" | "hidden" | "undeclared" | Doubt;
}

export type Loss<R extends Resource = Resource> = Replace<R> | Delete<R>;

/** What the engine does to one resource in this update. */
export type Step<R extends Resource = Resource> = Create<R> | Keep<R> | Loss<R> | Undecided;

export const isPending = (step: Step): boolean => step.op === "undecided" && step.why === "pending";

export const doubtOf = (step: Step): Doubt | undefined =>
  DOUBTS.find((doubt) => step.op === "undecided" && step.why === doubt);

/** Whether the real object is as it was before the update: still there, or gone already. */
export const isLeftAlone = ({ retains, owner }: Loss): boolean => retains && !owner;
