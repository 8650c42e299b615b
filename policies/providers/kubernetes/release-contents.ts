import type { ResourceType } from "../../model/resource-type";
import { at, keysOf, textsOf } from "../../model/value";
import type { Providers } from "../../plan/provider-model";
import type { Release } from "./cluster-wide";

export interface Listed {
  readonly apiVersion: string;
  readonly kind: string;
  /** With its namespace, unless that is the release's own or it has none. */
  readonly name: string;
}

/** A deployed release lists its objects under "Deployment.apps/apps/v1" or "Service/v1". */
export const listedBy = ({ outputs }: Release): Listed[] =>
  keysOf(outputs.resourceNames).flatMap((indexKey) => {
    const [, kind = "", apiVersion = ""] = /^([^./]*)[^/]*\/(.*)$/.exec(indexKey) ?? [];
    return textsOf(at(outputs.resourceNames, indexKey)).map((name) => ({ apiVersion, kind, name }));
  });

/** The same, each with its `groupAndKind` as its kind. */
export const contentsOfRelease = (release: Release): Omit<Listed, "apiVersion">[] =>
  listedBy(release).map(({ apiVersion, kind, name }) => ({
    kind: `${/^(.*)\//.exec(apiVersion)?.[1] ?? "core"}:${kind}`,
    name,
  }));

/** The pack's type for one of those. No type depends on the version of its API. */
export const listedType = (providers: Providers, kind: string, id: string): ResourceType =>
  providers.ofDeployed(`kubernetes:${kind.replace(":", "/v1:")}`, id);
