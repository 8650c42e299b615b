import { clusterOfProvider } from "../../plan/clusters";
import type { Plan } from "../../plan/plan";
import { type ProviderChange, reachesSameServer } from "../../plan/provider-diff";
import type { Story } from "../../rule";
import type { Resource } from "../../stack/resource";
import { clusterStory, missingCaStory } from "./cluster-story";
import { clusterName, listed, quoted } from "./wording";

export function unknownProviderStory(plan: Plan, provider: Resource, input: string): Story {
  const cluster = clusterOfProvider(plan, provider);
  const cause = `${input} of provider ${quoted(provider)} is unknown in this preview`;
  if (cluster && !plan.pairOf(cluster).prior) {
    return {
      cause: `${cause}, because ${clusterName(plan, cluster)} does not exist yet.`,
      fix: "deploy the cluster first and this afterwards: in a later update, behind a config switch, or in a stack of its own.",
    };
  }
  return (
    clusterStory(plan, cluster) ??
    missingCaStory(plan, cluster) ?? {
      cause: `${cause}: it depends on a resource that this update creates or changes.`,
      fix: `create or change that resource in one update, and let ${input} refer to it in the next.`,
    }
  );
}

export function providerStory(plan: Plan, change: ProviderChange): Story {
  const { before, after } = change;
  const cluster = clusterOfProvider(plan, before);
  const root = clusterStory(plan, cluster);
  if (root) return root;
  if (change.kind === "unknown") return unknownProviderStory(plan, after, change.input);

  const moves = plan.pairOf(after).prior !== before;
  const subject = moves
    ? `it moves from provider ${quoted(before)} to ${quoted(after)}`
    : `provider ${quoted(after)} is replaced`;
  const undo = (what: string): string =>
    moves ? `keep it on provider ${quoted(before)}.` : `restore ${what}.`;
  if (change.kind === "input")
    return { cause: `${subject}, and ${change.input} differs.`, fix: undo(`the provider's ${change.input}`) };
  if (change.losesCa) {
    const cause = `${subject}, and the new kubeconfig has lost its certificate authority.`;
    return (
      missingCaStory(plan, cluster) ?? { cause, fix: undo("certificate-authority-data in the kubeconfig") }
    );
  }
  const fields = listed(change.fields);
  const cause = `${subject}, and the kubeconfig's active cluster differs in ${fields}.`;
  const fix = undo(`${fields} in the kubeconfig`);
  if (!reachesSameServer(plan, before, after)) return { cause, fix };
  return {
    cause,
    fix: `${fix} If the edit is needed, first deploy retainOnDelete: true on the provider's resources, and waive this once.`,
  };
}
