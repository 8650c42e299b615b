import { rangeContains } from "../../formats/cidr";
import { at, contains, isOpaque, SEALED, textsOf, UNKNOWN, type Value } from "../../model/value";
import type { Cluster } from "../../providers/aws/cluster";
import { isSet } from "../../providers/aws/replaces";

/** Who can reach a cluster's API server. An unknown leaves a part undefined. */
export interface EndpointAccess {
  readonly isPublic?: boolean;
  readonly isPrivate?: boolean;
  readonly ranges?: readonly string[];
}

const flagOr = (value: Value, usual: boolean): boolean | undefined =>
  isOpaque(value) ? undefined : value === undefined ? usual : value === true;

/** A list that the program leaves out stays as it is. */
export function endpointAccess({ inputs }: Cluster, deployed: Cluster | undefined): EndpointAccess {
  const given = at(inputs, "vpcConfig", "publicAccessCidrs");
  const ranges: Value = isSet(given)
    ? given
    : (at(deployed?.outputs, "vpcConfig", "publicAccessCidrs") ?? ["0.0.0.0/0"]);
  return {
    isPublic: flagOr(at(inputs, "vpcConfig", "endpointPublicAccess"), true),
    isPrivate: flagOr(at(inputs, "vpcConfig", "endpointPrivateAccess"), false),
    ranges: contains(ranges, UNKNOWN) || contains(ranges, SEALED) ? undefined : textsOf(ranges),
  };
}

/** Whether some address that could reach the public endpoint no longer can. */
export const isNarrowed = (before: readonly string[], after: readonly string[]): boolean =>
  before.some((old) => !after.some((range) => rangeContains(range, old)));
