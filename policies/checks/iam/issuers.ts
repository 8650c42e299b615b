import type { Key } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { textOf, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { ISSUER } from "../../providers/aws/object-kinds";

/** The OIDC provider that the tokens of a cluster's pods need. */
export function issuerOf(snapshot: Snapshot, cluster: Cluster): Key | undefined {
  const { outputs } = snapshot.reported(cluster);
  const [url] = ["identities.oidcs.issuer", "openIdConnectIssuerUrl"].flatMap((path) =>
    valuesAlong(outputs, path),
  );
  return textOf(snapshot.inventory.keysIn(ISSUER, url, cluster)[0]);
}

const byIssuer = new WeakMap<Snapshot, Map<Key | undefined, Resource>>();

export function clusterIssuing({ today }: Snapshot, issuer: Key): Resource | undefined {
  const clusters =
    byIssuer.get(today) ?? new Map(today.all(Cluster).map((cluster) => [issuerOf(today, cluster), cluster]));
  byIssuer.set(today, clusters);
  return clusters.get(issuer);
}

export const isEksIssuer = (snapshot: Snapshot, issuer: Key): boolean =>
  / oidc[.-]eks\./.test(issuer) || clusterIssuing(snapshot, issuer) !== undefined;
