// Who owns which field of a live object.
import { at, itemsOf, type Path, textAt, type Value, valueAt } from "../../model/value";
import type { KubernetesObject } from "./object";

export interface Manager {
  readonly name: string;
  /** The fields that it owns, in the API server's `f:<key>` form. */
  readonly fields: Value;
}

export const managersOf = ({ outputs }: KubernetesObject): Manager[] =>
  itemsOf(at(outputs, "metadata", "managedFields")).map((entry) => ({
    name: textAt(entry, "manager") ?? "",
    fields: at(entry, "fieldsV1"),
  }));

export function owns({ fields }: Manager, path: Path): boolean {
  const marks = path.map((key) => `f:${key}`);
  return valueAt(fields, marks) !== undefined;
}
