import type { Resource } from "../../model/resource";
import { type Value, valueAt, valuesAlong } from "../../model/value";

/** What a rule of a security group lets through, whichever type declares it. */
export interface Ports {
  readonly direction: Value;
  readonly protocol: Value;
  readonly from: Value;
  readonly to: Value;
  readonly addresses: readonly Value[];
}

export const portsIn = (rule: Value, direction: Value): Ports => ({
  direction,
  protocol: valueAt(rule, ["protocol"]) ?? valueAt(rule, ["ipProtocol"]),
  from: valueAt(rule, ["fromPort"]),
  to: valueAt(rule, ["toPort"]),
  addresses: ["cidrBlocks", "ipv6CidrBlocks", "prefixListIds", "cidrIpv4"].flatMap((input) =>
    valuesAlong(rule, input),
  ),
});

/** The newer types give the direction in their token. */
export const portsOf = ({ inputs, type }: Resource): Ports =>
  portsIn(inputs, valueAt(inputs, ["type"]) ?? (type.includes("Ingress") ? "ingress" : "egress"));
