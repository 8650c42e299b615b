import type { Fields, ReadAll } from "./field";
import type { Links } from "./links";
import type { Resource } from "./resource";
import type { Props } from "./value";

/** A token's own names for top-level fields, where they are not the declared ones. */
export type Spelling = Readonly<Record<string, string>>;

export interface Declaration<Inputs = Fields, Outputs = Fields> {
  readonly links?: Links;
  /** What a message calls one. */
  readonly noun: string;
  readonly tokens?: Readonly<Record<string, Spelling>>;
  /** A wider type that this is one of. Its fields must be among this one's. */
  readonly within?: ResourceType;
  readonly inputs: Inputs;
  readonly outputs: Outputs;
  /** The undeclared inputs are kept too, so that the plan can tell whether any changes or is unknown. */
  readonly keepsAll?: boolean;
  /** Its resources have `raw`. */
  readonly keepsRaw?: boolean;
  /** For a token, more inputs to keep whole, in its own spelling. */
  readonly keptWhole?: (token: string) => readonly string[];
  /** What others take from it repeats its inputs, so a new one leaves nothing unknown in a preview. */
  readonly onlyEchoes?: boolean;
  /** A finding may quote the program's inputs, so it matters which of them are secret. */
  readonly isQuoted?: boolean;
}

/** Two types may have the same fields. Without this mark, the compiler would take a failed `is` to rule out both. */
export interface Checked {
  readonly isChecked: true;
}

/** Only declared fields are kept, and a resource shows them to the compiler only once its type is known. */
export interface ResourceType<Values extends object = object> extends Declaration {
  readonly is: <R extends Resource>(resource: R | undefined) => resource is R & Values & Checked;
}

export interface ValuesOf<Inputs, Outputs> {
  readonly inputs: ReadAll<Inputs>;
  readonly outputs: ReadAll<Outputs>;
}

/** A resource of this type. */
export type Instance<Type> = Type extends ResourceType<infer Values> ? Resource & Values : never;

export function resourceType<Inputs extends Fields, Outputs extends Fields>(
  declaration: Declaration<Inputs, Outputs>,
): ResourceType<ValuesOf<Inputs, Outputs>> {
  const type: ResourceType<ValuesOf<Inputs, Outputs>> = {
    ...declaration,
    is: <R extends Resource>(resource: R | undefined): resource is R & ValuesOf<Inputs, Outputs> & Checked =>
      resource?.kind === type || resource?.kind.within === type,
  };
  return type;
}

/** A resource of a provider that the pack does not know. */
export const Undeclared = resourceType({ noun: "resource", inputs: {}, outputs: {} });

export const RootStack = resourceType({
  noun: "stack",
  tokens: { "pulumi:pulumi:Stack": {} },
  inputs: {},
  outputs: {},
});

/** Its id is the other stack's name. */
export const StackReference = resourceType({
  noun: "stack reference",
  tokens: { "pulumi:pulumi:StackReference": {} },
  inputs: {},
  outputs: {},
});

/** Tells the type of a resource. Tokens are matched as text, so that no provider SDK is loaded. */
export interface ResourceTypes {
  readonly ofDeployed: (token: string, id: string) => ResourceType;
  readonly ofDesired: (token: string, props: object, providerInputs: Props) => ResourceType;
  /** Whether it is, or runs on, a cluster. A stack with nothing of the kind has no secret worth decrypting. */
  readonly isOnCluster: (token: string) => boolean;
  /** Whether a user's own rule reads it, and so may read any of its inputs. */
  readonly isWatched?: (resource: Pick<Resource, "type">) => boolean;
}
