// The scheduler's own tests of a node's labels and taints. Each gives undefined where a label is not known.
import type { Resource } from "../../model/resource";
import { at, itemsOf, keysOf, textAt, textsOf, type Value, valueAt, valuesAlong } from "../../model/value";

/** The values that nodes may have under one label. With `oneOf` empty they lack it. */
export type LabelValues =
  { readonly oneOf: readonly string[] } | { readonly anyBut: readonly string[] } | undefined;
export type Labels = (key: string) => LabelValues;
export type Answer = boolean | undefined;

export const NO_LABEL: LabelValues = { oneOf: [] };

export const allOf = (answers: readonly Answer[]): Answer =>
  answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
export const anyOf = (answers: readonly Answer[]): Answer =>
  answers.includes(true) ? true : answers.includes(undefined) ? undefined : false;

function meets(values: LabelValues, operator: Value, wanted: readonly string[]): Answer {
  if (!values) return undefined;
  if ("anyBut" in values) return operator !== "In" || wanted.some((each) => !values.anyBut.includes(each));
  const { oneOf } = values;
  switch (operator) {
    case "In":
      return oneOf.some((each) => wanted.includes(each));
    case "NotIn":
      return oneOf.length === 0 || oneOf.some((each) => !wanted.includes(each));
    case "Exists":
      return oneOf.length > 0;
    case "DoesNotExist":
      return oneOf.length === 0;
    case "Gt":
      return oneOf.some((each) => Number(each) > Number(wanted[0]));
    case "Lt":
      return oneOf.some((each) => Number(each) < Number(wanted[0]));
    default:
      return undefined;
  }
}

/** A node selector of the API: any one of its terms must hold in full. A term with nothing in it matches no node. */
export function meetsTerms(labels: Labels, selector: Value): Answer {
  if (selector === undefined) return true;
  return anyOf(
    valuesAlong(selector, "nodeSelectorTerms").map((term) => {
      const answers = [
        ...valuesAlong(term, "matchExpressions").map((each) =>
          meets(labels(textAt(each, "key") ?? ""), at(each, "operator"), textsOf(at(each, "values"))),
        ),
        ...valuesAlong(term, "matchFields").map(() => undefined),
      ];
      return answers.length > 0 && allOf(answers);
    }),
  );
}

/** What a pod asks of its node. */
export type Placement = Readonly<Record<"nodeSelector" | "affinity" | "tolerations", Value>>;

export const podTemplateOf = ({ inputs }: Resource): Value =>
  valueAt(inputs, ["spec", "template"]) ?? valueAt(inputs, ["spec", "jobTemplate", "spec", "template"]);

export function placementOf(workload: Resource): Placement {
  const pod = at(podTemplateOf(workload), "spec");
  return {
    nodeSelector: at(pod, "nodeSelector"),
    affinity: at(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"),
    tolerations: at(pod, "tolerations"),
  };
}

export const meetsSelectors = (labels: Labels, { nodeSelector, affinity }: Placement): Answer =>
  allOf([
    ...keysOf(nodeSelector).map((key) => meets(labels(key), "In", [textAt(nodeSelector, key) ?? ""])),
    meetsTerms(labels, affinity),
  ]);

/** EKS spells NoSchedule as NO_SCHEDULE. */
const effectOf = (holder: Value): string =>
  (textAt(holder, "effect") ?? "").replaceAll("_", "").toLowerCase();

function covers(toleration: Value, taint: Value): boolean {
  const key = textAt(toleration, "key") ?? "";
  return (
    ["", effectOf(taint)].includes(effectOf(toleration)) &&
    (at(toleration, "operator") === "Exists"
      ? key === "" || key === at(taint, "key")
      : key === at(taint, "key") && (at(toleration, "value") ?? "") === (at(taint, "value") ?? ""))
  );
}

export const tolerates = ({ tolerations }: Placement, taints: readonly Value[]): boolean =>
  taints
    .filter((taint) => effectOf(taint) !== "prefernoschedule")
    .every((taint) => itemsOf(tolerations).some((toleration) => covers(toleration, taint)));

/** A selector of pods or namespaces. An empty one matches all. */
export const meetsLabelSelector = (labels: Labels, selector: Value): Answer =>
  allOf([
    meetsSelectors(labels, {
      nodeSelector: at(selector, "matchLabels"),
      affinity: undefined,
      tolerations: undefined,
    }),
    ...valuesAlong(selector, "matchExpressions").map((each) =>
      meets(labels(textAt(each, "key") ?? ""), at(each, "operator"), textsOf(at(each, "values"))),
    ),
  ]);
