// The API server keeps a pod's service account under two names, and fills in each from the other. So the account stays
// unless an update takes both away: kubernetes/kubernetes#72519.
import { text } from "../../model/field";
import type { Resource } from "../../model/resource";
import { type Path, textOf, type Value, valueAt } from "../../model/value";
import { managersOf, owns } from "./managers";
import { KubernetesObject } from "./object";

/** The first wins. */
export const ACCOUNT_FIELDS = { serviceAccountName: text(), serviceAccount: text() };

/** It owns all that a plain create filled in. From provider 4.29, that is how every object starts. */
const CLIENT_SIDE = "pulumi-kubernetes";

/** The first server-side apply takes over those fields, and removes the ones that the program lacks. */
function isTakenOver(prior: Resource, path: Path): boolean {
  if (!KubernetesObject.is(prior) || prior.outputs.__fieldManager === CLIENT_SIDE) return false;
  return managersOf(prior).some((manager) => manager.name === CLIENT_SIDE && owns(manager, path));
}

/** The account that the pods get, unless it is the one that every namespace has. */
export function accountIn(podSpec: Path): (resource: Resource, reported: Resource) => Value {
  const paths = Object.keys(ACCOUNT_FIELDS).map((field) => [...podSpec, field]);
  const fieldsOf = (props: Value): Value[] => paths.map((path) => valueAt(props, path));
  return (resource, reported) => {
    const declared = fieldsOf(reported.inputs);
    const live =
      reported.side === "deployed"
        ? [...fieldsOf(reported.outputs), ...declared].map(textOf).find(Boolean)
        : undefined;
    const isRemoved = (path: Path): boolean =>
      valueAt(reported.inputs, path) !== undefined || (declared.some(Boolean) && isTakenOver(reported, path));
    const account = paths
      .map((path): Value => valueAt(resource.inputs, path) ?? (isRemoved(path) ? undefined : live))
      .find(Boolean);
    return account === "default" ? undefined : account;
  };
}
