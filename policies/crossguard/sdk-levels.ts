import { ConfigureAnalyzerRequest, EnforcementLevel } from "@pulumi/pulumi/proto/analyzer_pb";

/** The SDK keeps a policy's level from it. The result tells whether the engine has set one that blocks, once it has set any. */
export function watchLevels(): (policy: string) => boolean | undefined {
  const blocking = new Map<string, boolean>();
  const deserialise = ConfigureAnalyzerRequest.deserializeBinary.bind(ConfigureAnalyzerRequest);
  ConfigureAnalyzerRequest.deserializeBinary = (bytes): ConfigureAnalyzerRequest => {
    const request = deserialise(bytes);
    request.getPolicyconfigMap().forEach((config, policy) => {
      blocking.set(
        policy,
        [EnforcementLevel.MANDATORY, EnforcementLevel.REMEDIATE].includes(config.getEnforcementlevel()),
      );
    });
    return request;
  };
  return (policy) => blocking.get(policy);
}
