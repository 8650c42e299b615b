import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import type { ResourceType, ResourceTypes } from "../model/resource-type";
import type { Plan } from "./plan";
import type { Cause, Doubt, InputCause, Undecided } from "./step";

/** A provider's answer to the engine's question whether to replace. Undefined is no. */
export type Diff = (InputCause & { readonly deletesFirst: boolean }) | Undecided["why"] | undefined;

/** What a preview's outputs say of the step. `absent`: the real object is gone, and is made from nothing. */
export type Previewed = "kept" | "replaced" | "absent" | "unclear" | Doubt;

/** All that the plan needs to know of one provider plugin. */
export interface ProviderModel {
  /** Compares two configurations: for a provider itself, or for a resource that is on it. */
  readonly diffConfig: (plan: Plan, before: Resource, after: Resource) => InputCause | undefined;
  readonly diff: (plan: Plan, prior: DeployedResource, desired: DesiredResource) => Diff;
  /** The changes that `replaceOnChanges` is matched against, besides those of the inputs. */
  readonly drift?: (plan: Plan, prior: DeployedResource, desired: DesiredResource) => InputCause["path"][];
  /** Whether the deployed input at this path is one that the provider adds by itself. */
  readonly fillsIn?: (prior: DeployedResource, path: InputCause["path"]) => boolean;
  readonly readPreview: (
    plan: Plan,
    prior: DeployedResource,
    desired: DesiredResource,
    predicted?: Cause,
  ) => Previewed;
  /** Its diff looks at the live object, so under `--refresh` the export does not show what it compares. */
  readonly comparesLive?: boolean;
}

export interface Providers extends ResourceTypes {
  readonly declared: readonly ResourceType[];
  /** The model of the provider that owns this token, or that this is the token of. */
  readonly modelOf: (token: string) => ProviderModel | undefined;
}
