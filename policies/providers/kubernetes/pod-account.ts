// The API server keeps a pod's service account under two names, and fills in each from the other. So a program that
// drops one of them changes nothing: kubernetes/kubernetes#72519.
import { text } from "../../model/field";
import type { Resource } from "../../model/resource";
import { type Path, textOf, type Value, valueAt } from "../../model/value";

/** The first wins. */
export const ACCOUNT_FIELDS = { serviceAccountName: text(), serviceAccount: text() };

/** The account that the pods get, unless it is the one that every namespace has. */
export const accountIn =
  (podSpec: Path) =>
  (resource: Resource, reported: Resource): Value => {
    const fieldsOf = (props: Value): Value[] =>
      Object.keys(ACCOUNT_FIELDS).map((field) => valueAt(props, [...podSpec, field]));
    const declared = fieldsOf(reported.inputs);
    const live =
      reported.side === "deployed"
        ? [...fieldsOf(reported.outputs), ...declared].map(textOf).find(Boolean)
        : undefined;
    const account = fieldsOf(resource.inputs)
      .map((given, at) => given ?? (declared[at] === undefined ? live : undefined))
      .find(Boolean);
    return account === "default" ? undefined : account;
  };
