import { idiom, input, phrase, setting, type Text } from "../formats/phrase";
import { clusterOfProvider } from "../inventory/clusters";
import type { Explanation } from "../model/explanation";
import { isDefaultProvider } from "../model/resource";
import { differs } from "../model/value";
import type { Plan } from "../plan/plan";
import { tookVariable } from "../providers/kubernetes/ambient";
import { formerDefault, type KubernetesProvider } from "../providers/kubernetes/provider";
import { type ProviderChange, reachesSameServer } from "../providers/kubernetes/provider-diff";
import { pageAt } from "../run/pages";
import { explainCluster, explainMissingCa } from "./cluster";
import { otherStackFix, referenceBehind } from "./other-stack";
import { upsertFix } from "./upsert-fix";
import { clusterName, listed, quoted } from "./wording";

/** Why a manifest shows nothing though its provider is known. */
export const EMPTIED: Explanation = {
  cause: "either it is empty now, or one of its own inputs, such as a chart's value, is unknown.",
  fix: "if it is not meant to be empty, create what that input depends on in an earlier update.",
};

export function explainUnknownProvider(plan: Plan, provider: KubernetesProvider, name: string): Explanation {
  const cluster = clusterOfProvider(plan, provider);
  const cause = `${name} of provider ${quoted(provider)} is unknown in this preview`;
  const root =
    explainCluster(plan, clusterOfProvider(plan, plan.pairOf(provider).prior)) ??
    explainCluster(plan, cluster);
  if (root) return root;
  if (cluster && !plan.pairOf(cluster).prior) {
    return {
      cause: `${cause}, because ${clusterName(plan, cluster)} does not exist yet.`,
      fix: "deploy the cluster first and this afterwards: in a later update, behind a config switch, or in a stack of its own.",
    };
  }
  return (
    explainMissingCa(plan, cluster) ?? {
      cause: `${cause}: it depends on a resource that this update creates or changes.`,
      fix: phrase`create or change that resource in one update, and let ${input(name)} refer to it in the next.`,
    }
  );
}

export function explainProvider(plan: Plan, change: ProviderChange): Explanation {
  const { before, after } = change;
  const cluster = clusterOfProvider(plan, before);
  const root = explainCluster(plan, cluster);
  if (root) return root;
  if (change.kind === "unknown") return explainUnknownProvider(plan, after, change.input);

  const moves = (plan.pairOf(after).prior ?? formerDefault(plan, after)) !== before;
  const subject = moves
    ? `it moves from provider ${quoted(before)} to ${quoted(after)}`
    : `provider ${quoted(after)} is replaced`;
  const undo = (what: Text): Text =>
    moves ? `keep it on provider ${quoted(before)}.` : phrase`restore ${what}.`;
  if (change.kind === "input")
    return {
      cause: `${subject}, and ${change.input} differs.`,
      fix: undo(phrase`the provider's ${input(change.input)}`),
    };
  if (change.losesCa) {
    const cause = `${subject}, and the new kubeconfig has lost its certificate authority.`;
    return (
      explainMissingCa(plan, cluster) ?? { cause, fix: undo("certificate-authority-data in the kubeconfig") }
    );
  }
  if (!moves && reachesSameServer(plan, before, after) === false) {
    const { cause, fix } = explainOtherServer(plan, before, after);
    return { cause: phrase`${subject}: ${cause}.`, fix };
  }
  const fields = listed(change.fields);
  const cause = `${subject}, and the kubeconfig's active cluster differs in ${fields}.`;
  const fix = undo(`${fields} in the kubeconfig`);
  if (!reachesSameServer(plan, before, after)) return { cause, fix };
  const upsert = upsertFix(plan, after);
  const carry = phrase`first deploy ${setting("retainOnDelete", true)} on the provider's resources, ${upsert ? phrase`then ${upsert}, ` : ""}and waive this once.`;
  const rotation = change.fields.includes("certificate-authority-data")
    ? ` If EKS has rotated its CA, follow ${pageAt("guides/ca-rotation.md")}.`
    : "";
  const reference = moves ? undefined : referenceBehind(plan, before);
  return {
    cause,
    fix: phrase`${reference ? otherStackFix(reference, carry) : phrase`${fix} If the edit is needed, ${carry}`}${rotation}`,
  };
}

export function explainLostChoice(
  before: KubernetesProvider,
  after: KubernetesProvider,
  name: string,
): Explanation {
  if (name !== "kubeconfig")
    return {
      cause: `its ${name} changes or is removed, and it has no kubeconfig.`,
      fix: phrase`restore the provider's ${input(name)}.`,
    };
  if (isDefaultProvider(after))
    return { cause: "the stack's config no longer has kubernetes:kubeconfig.", fix: "restore that setting." };
  const isFromStack = before.dependencies.some((urn) => urn.includes("pulumi:pulumi:StackReference::"));
  return {
    cause: `it has lost its kubeconfig${isFromStack ? ", which came from a stack reference" : ""}.`,
    fix: phrase`restore it. A stack output that is misspelt or gone is undefined: read it with ${idiom("requireOutput")}, which fails instead.`,
  };
}

/** What makes a provider reach another server. The cause is a clause, with no full stop. */
export function explainOtherServer(
  plan: Plan,
  before: KubernetesProvider,
  after: KubernetesProvider,
): Explanation {
  if (tookVariable(plan, after) && !tookVariable(plan, before)) {
    const cause =
      "it has lost its kubeconfig, so it takes the one in $KUBECONFIG, which names another server";
    return { cause, fix: explainLostChoice(before, after, "kubeconfig").fix };
  }
  const choice = (["context", "cluster"] as const).find((key) =>
    differs(before.inputs[key], after.inputs[key]),
  );
  if (choice)
    return {
      cause: `its ${choice} changes, and picks another server`,
      fix: phrase`restore the provider's ${input(choice)}.`,
    };
  const reference = referenceBehind(plan, before);
  if (!reference)
    return {
      cause: "the kubeconfig's active cluster differs in server",
      fix: "restore server in the kubeconfig.",
    };
  return {
    cause: `its kubeconfig came from stack reference ${quoted(reference)}, and now names another server`,
    fix: otherStackFix(
      reference,
      "waive this once, and the update moves the resources to the new cluster. If the old one is gone, first run `pulumi refresh` with PULUMI_K8S_DELETE_UNREACHABLE=true.",
    ),
  };
}
