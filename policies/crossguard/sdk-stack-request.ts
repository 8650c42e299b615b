import { AnalyzerStackConfigureRequest } from "@pulumi/pulumi/proto/analyzer_pb";

export interface StackFacts {
  /** As a language host would set them. */
  variables?: NodeJS.ProcessEnv;
  config?: ReadonlyMap<string, string>;
  secretKeys?: readonly string[];
}

/**
 * A pack that is started through an executable has no language host to set its `PULUMI_NODEJS_*` variables. The engine
 * sends the same facts in a request, and the SDK drops them. The result is filled in when that request comes.
 */
export function watchStackRequest(): StackFacts {
  const facts: StackFacts = {};
  const deserialise = AnalyzerStackConfigureRequest.deserializeBinary.bind(AnalyzerStackConfigureRequest);
  AnalyzerStackConfigureRequest.deserializeBinary = (bytes): AnalyzerStackConfigureRequest => {
    const request = deserialise(bytes);
    facts.variables = {
      PULUMI_NODEJS_ORGANIZATION: request.getOrganization(),
      PULUMI_NODEJS_PROJECT: request.getProject(),
      PULUMI_NODEJS_STACK: request.getStack(),
      PULUMI_NODEJS_DRY_RUN: `${request.getDryRun()}`,
    };
    const { configMap, configSecretKeysList } = request.toObject();
    facts.config = new Map(configMap);
    facts.secretKeys = configSecretKeysList;
    return request;
  };
  return facts;
}
