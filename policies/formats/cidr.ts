import { BlockList, isIP } from "node:net";

function parse(cidr: string): { address: string; prefix: number; family: "ipv4" | "ipv6" } | undefined {
  const [address = "", length] = cidr.trim().split("/");
  const version = isIP(address);
  const prefix = Number(length);
  const isSound =
    version !== 0 && Number.isInteger(prefix) && prefix >= 0 && prefix <= (version === 4 ? 32 : 128);
  return isSound ? { address, prefix, family: version === 4 ? "ipv4" : "ipv6" } : undefined;
}

/** Whether every address of `inner` is in `outer`. */
export function rangeContains(outer: string, inner: string): boolean {
  const wide = parse(outer);
  const narrow = parse(inner);
  if (!wide || !narrow || wide.family !== narrow.family || wide.prefix > narrow.prefix)
    return outer === inner;
  const range = new BlockList();
  range.addSubnet(wide.address, wide.prefix, wide.family);
  return range.check(narrow.address, narrow.family);
}
