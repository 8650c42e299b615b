import { type Fields, type Fits, leftSealed, text } from "../../model/field";
import type { Resource } from "../../model/resource";
import { type Declaration, type ResourceType, resourceType, type ValuesOf } from "../../model/resource-type";
import { nativeReplacingInputs } from "./native";
import { movedRegion } from "./replaces";

interface ReplacementTraits {
  /** The input that Pulumi makes up if the program leaves it out. With a name of its own, the old resource goes first. */
  readonly autoNamed?: string;
  /** The old resource always goes first. */
  readonly deletesFirst?: boolean;
  /** Some inputs that replace it are not declared, so only a preview shows that it stays. */
  readonly isPartial?: boolean;
}

const REGION = { region: text(movedRegion) };
const ID = { id: leftSealed(text()) };

const traits = new Map<ResourceType, ReplacementTraits>();
export const traitsOf = ({ kind }: Resource): ReplacementTraits => traits.get(kind) ?? {};

/** The inputs from which AWS builds an ARN or a host name. */
export const NAME_INPUTS = [
  "name",
  "bucket",
  "bucketName",
  "clusterId",
  "clusterIdentifier",
  "identifier",
  "queueName",
  "replicationGroupId",
  "tableName",
  "topicName",
];

/** Any resource of the aws or aws-native provider. */
export const AwsResource = resourceType({
  noun: "resource",
  keptWhole: () => NAME_INPUTS,
  inputs: {},
  outputs: ID,
});

/**
 * Declares a type, checked against the SDK's arguments and its resource class. The provider echoes each input as an
 * output, where it holds what AWS chose.
 */
export const awsType =
  <Args, Class>() =>
  <Inputs extends Fields, Outputs extends Fields = Record<never, never>>(
    declaration: Omit<Declaration, "inputs" | "outputs"> &
      ReplacementTraits & {
        readonly inputs: Inputs & Fits<Inputs, Args>;
        readonly outputs?: Outputs & Fits<Outputs, Class>;
      },
  ): ResourceType<ValuesOf<Inputs & typeof REGION, Inputs & Outputs & typeof ID>> => {
    const inputs: Inputs & typeof REGION = { ...declaration.inputs, ...REGION };
    const outputs: Inputs & Outputs & typeof ID = { ...inputs, ...(declaration.outputs as Outputs), ...ID };
    const type = resourceType({
      ...declaration,
      within: AwsResource,
      keptWhole: nativeReplacingInputs,
      inputs,
      outputs,
    });
    traits.set(type, declaration);
    return type;
  };

export const isNative = ({ type }: Resource): boolean => type.startsWith("aws-native:");

export const AwsProvider = resourceType({
  noun: "provider",
  tokens: { "pulumi:providers:aws": {}, "pulumi:providers:aws-native": {} },
  inputs: { version: leftSealed(text()), region: text() },
  outputs: {},
});
