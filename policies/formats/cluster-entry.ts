import { X509Certificate } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ClusterEntry } from "./kubeconfig";

const CA_DATA = "certificate-authority-data";

export const hasCa = (entry: ClusterEntry): boolean =>
  Boolean(entry[CA_DATA] || entry["certificate-authority"]);

/** The names of the fields that differ, compared as the Kubernetes provider compares them. */
export function changedFields(before: ClusterEntry, after: ClusterEntry): string[] {
  const old = comparable(before);
  const next = comparable(after);
  return Object.keys(old).filter((field) => !isDeepStrictEqual(old[field], next[field]));
}

function comparable(entry: ClusterEntry): Record<string, unknown> {
  const data = entry[CA_DATA];
  return {
    ...entry,
    // Go tells an empty CA from an absent one.
    [CA_DATA]: typeof data === "string" ? Buffer.from(data, "base64") : undefined,
    extensions: new Map(entry.extensions.map(({ name, extension }) => [name, extension])),
  };
}

/** Why client-go refuses to build a client for this entry, whatever the server is. */
export function clusterEntryFault(entry: ClusterEntry): string | undefined {
  const data = entry[CA_DATA];
  if (!entry.server) return "its active cluster has no server";
  if (data && entry["certificate-authority"])
    return `its active cluster has both certificate-authority and ${CA_DATA}`;
  if (/-----BEGIN |^LS0tLS1CRUdJTi/.test(entry["certificate-authority"]))
    return `its certificate-authority is a certificate and not a file's path (in base64, that goes under ${CA_DATA})`;
  if (entry.server.startsWith("http://")) return undefined;
  if (hasCa(entry) && entry["insecure-skip-tls-verify"])
    return "its active cluster has both a CA and insecure-skip-tls-verify";
  if (data && !holdsCertificate(Buffer.from(data, "base64").toString("latin1"))) {
    return `its ${CA_DATA} does not decode to a PEM certificate (it may be encoded twice)`;
  }
  return undefined;
}

function holdsCertificate(pem: string): boolean {
  const blocks = pem.match(/^-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/gm) ?? [];
  return blocks.some((block) => {
    try {
      return new X509Certificate(block).raw.length > 0;
    } catch {
      return false;
    }
  });
}
