// The IAM policies that a resource spells out.
import { allowedActions, denials, normalForm, statementsOf } from "../../formats/iam-policy";
import type { Resource } from "../../model/resource";
import { type Props, type Value, valuesAlong } from "../../model/value";

/** aws-native calls the text of a role's inline policy `policyDocument`. */
export const documentsOf = (inputs: Props): Value[] =>
  ["policy", "inlinePolicies.policy", "inlinePolicies.policyDocument"].flatMap((path) =>
    valuesAlong(inputs, path),
  );

export const hasDenial = ({ inputs }: Resource): boolean =>
  denials(documentsOf(inputs).flatMap(statementsOf)).length > 0;

/** Only an edit that drops an action, or changes what is denied, can harm a user. */
export function permissionsIn({ inputs }: Resource): string[] {
  const statements = documentsOf(inputs).flatMap(statementsOf);
  return [...allowedActions(statements), `denies ${normalForm(denials(statements))}`];
}
