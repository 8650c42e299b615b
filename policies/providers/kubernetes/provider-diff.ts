import { changedFields, hasCa } from "../../formats/cluster-entry";
import type { ClusterEntry } from "../../formats/kubeconfig";
import type { Resource } from "../../model/resource";
import { differs, UNKNOWN } from "../../model/value";
import type { Plan } from "../../plan/plan";
import type { Cause } from "../../plan/step";
import { hasVersion } from "../version";
import { CONNECTION_INPUTS } from "./kubeconfig-source";
import { connection, KubernetesProvider, serverOf } from "./provider";

/** Why the Kubernetes provider answers "replace" when the engine compares two of its configurations. */
export type ProviderChange = { readonly before: KubernetesProvider; readonly after: KubernetesProvider } & (
  | { readonly kind: "unknown"; readonly input: string }
  | { readonly kind: "input"; readonly input: string }
  | { readonly kind: "entry"; readonly fields: readonly string[]; readonly losesCa: boolean }
);

type Setting = keyof KubernetesProvider["inputs"];

export function pinsIdentifier(before: KubernetesProvider, after: KubernetesProvider): boolean {
  const identifier = before.inputs.clusterIdentifier;
  return (
    hasVersion(after, ">=4.16.0") &&
    identifier !== undefined &&
    !differs(identifier, after.inputs.clusterIdentifier)
  );
}

export function providerChange(
  plan: Plan,
  before: KubernetesProvider,
  after: KubernetesProvider,
): ProviderChange | undefined {
  if (pinsIdentifier(before, after)) return undefined;
  const changed = (input: Setting): boolean => differs(before.inputs[input], after.inputs[input]);
  const byInput = (input: Setting): ProviderChange => ({
    before,
    after,
    input,
    kind: after.inputs[input] === UNKNOWN ? "unknown" : "input",
  });

  const identified = [before, after].every(({ inputs }) => inputs.clusterIdentifier !== undefined);
  if (identified && hasVersion(after, ">=4.16.0")) return byInput("clusterIdentifier");
  const old = connection(plan, before);
  const next = connection(plan, after);
  if (next.state === "unknown") return { before, after, kind: "unknown", input: next.input };
  if (changed("renderYamlToDirectory")) return byInput("renderYamlToDirectory");
  if (!CONNECTION_INPUTS.some(changed)) return undefined;

  const oldEntry = diffedEntry(plan, before);
  const nextEntry = diffedEntry(plan, after);
  if (!oldEntry || !nextEntry) {
    // Before 4.8 the ambient kubeconfig counted as an empty cluster entry, so a switch to or from it replaced.
    const switches = [old.state, next.state].sort().join() === "active,ambient";
    return switches && hasVersion(after, "<4.8.0") ? byInput("kubeconfig") : undefined;
  }
  const fields = changedFields(oldEntry, nextEntry);
  return fields.length > 0
    ? { before, after, kind: "entry", fields, losesCa: hasCa(oldEntry) && !hasCa(nextEntry) }
    : undefined;
}

/** The provider's diff finds no entry without a context, and takes an empty override at its word. */
function diffedEntry(plan: Plan, provider: KubernetesProvider): ClusterEntry | undefined {
  const reached = connection(plan, provider);
  const emptyOverride = provider.inputs.context === "" || provider.inputs.cluster === "";
  return reached.state === "active" && reached.hasContext && !emptyOverride ? reached.cluster : undefined;
}

/** The change behind a replacement whose cause is its provider. */
export function changeBehind(plan: Plan, cause: Cause | undefined): ProviderChange | undefined {
  if (
    cause?.kind !== "provider" ||
    cause.byOldCli ||
    !KubernetesProvider.is(cause.before) ||
    !KubernetesProvider.is(cause.after)
  )
    return undefined;
  return providerChange(plan, cause.before, cause.after);
}

/** Undefined where either server cannot be told. */
export function reachesSameServer(plan: Plan, first: Resource, second: Resource): boolean | undefined {
  const a = serverOf(plan, first);
  const b = serverOf(plan, second);
  return a && b ? a === b : undefined;
}
