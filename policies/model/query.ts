import type { Resource } from "./resource";
import type { ResourceType } from "./resource-type";

/** A question that this stack alone cannot answer in full. */
export interface Query {
  /** Absent where the question is about the contents of `container`, or about a kind of object that no one type is. */
  readonly type?: ResourceType;
  /** Absent where they may be on any cluster, or on none. */
  readonly clusterId?: string;
  readonly namespace?: string;
  /** Only the objects with such a name matter. */
  readonly mayBeNamed?: (namespace: string, name: string) => boolean;
  /** It looks for an ARN or the like. A release's values show that, so no chart need be rendered. */
  readonly isForIdentifier?: boolean;
  /** Only a cluster can answer it, so no other stack is read and no chart is rendered. */
  readonly isOnlyLive?: boolean;
  /** A Namespace, a CRD or a Helm release. */
  readonly container?: Resource;
}

/** What a source has read in full. A stack's coverage is of the resources that it manages, and of nothing beside them. */
export type Coverage =
  Pick<Query, "type" | "clusterId" | "namespace" | "container"> | { readonly stack: string };

export const covers = (coverage: Coverage, { type, clusterId, namespace, container }: Query): boolean =>
  !("stack" in coverage) &&
  coverage.type === type &&
  coverage.clusterId === clusterId &&
  (coverage.namespace ?? namespace) === namespace &&
  coverage.container?.urn === container?.urn;
