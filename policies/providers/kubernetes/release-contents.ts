import { at, keysOf, textsOf } from "../../model/value";
import type { Release } from "./cluster-wide";

export interface Held {
  /** Its `groupAndKind`. */
  readonly kind: string;
  /** With its namespace, unless that is the release's own or it has none. */
  readonly name: string;
}

/** A deployed release lists its objects under "Deployment.apps/apps/v1" or "Service/v1". */
export const contentsOfRelease = ({ outputs }: Release): Held[] =>
  keysOf(outputs.resourceNames).flatMap((listed) => {
    const [, kind = "", group = "core"] = /^([^./]*)(?:\.([^/]*))?/.exec(listed) ?? [];
    return textsOf(at(outputs.resourceNames, listed)).map((name) => ({ kind: `${group}:${kind}`, name }));
  });
