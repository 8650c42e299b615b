import type { Resource } from "../model/resource";
import { textOf, valuesAlong } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { ISSUER } from "../providers/aws/things";
import type { Key } from "../world/identity";
import type { World } from "../world/world";

/** The OIDC provider that the tokens of a cluster's pods need. */
export function issuerOf(world: World, cluster: Cluster): Key | undefined {
  const { outputs } = world.reported(cluster);
  const [url] = ["identities.oidcs.issuer", "openIdConnectIssuerUrl"].flatMap((path) =>
    valuesAlong(outputs, path),
  );
  return textOf(world.things.keysIn(ISSUER, url, cluster)[0]);
}

const byIssuer = new WeakMap<World, Map<Key | undefined, Resource>>();

export function clusterIssuing({ today }: World, issuer: Key): Resource | undefined {
  const clusters =
    byIssuer.get(today) ?? new Map(today.all(Cluster).map((cluster) => [issuerOf(today, cluster), cluster]));
  byIssuer.set(today, clusters);
  return clusters.get(issuer);
}

export const isEksIssuer = (world: World, issuer: Key): boolean =>
  / oidc[.-]eks\./.test(issuer) || clusterIssuing(world, issuer) !== undefined;
