import { joined, phrase } from "../formats/phrase";
import { otherOwnerOf } from "../inventory/objects";
import type { Explanation } from "../model/explanation";
import type { DeployedResource, DesiredResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { missingAliases } from "../plan/renames";
import { isProviderSideManifest } from "../providers/components";
import { Release } from "../providers/kubernetes/cluster-wide";
import { outermostManifest } from "../steps/workloads/manifests";
import { renamedRelease } from "../steps/workloads/releases";
import { explainManifestRename } from "./manifest-rename";
import { aliasOn } from "./option-fix";
import { quoted } from "./wording";

export function explainRename(plan: Plan, prior: DeployedResource, desired: DesiredResource): Explanation {
  const aliases = missingAliases(plan, prior, desired);
  const manifest = outermostManifest(plan, desired);
  if (manifest && (isProviderSideManifest(manifest.type) || aliases.some(({ on }) => on === desired)))
    return explainManifestRename(plan, manifest, prior, desired);
  const [{ on, oldUrn } = { on: desired, oldUrn: prior.urn }] = aliases;
  const old = plan.deployed.get(oldUrn) ?? prior;
  const change = old.name === on.name ? "has a new parent or type" : `looks renamed to ${quoted(on)}`;
  const steps = aliases.map((each) => aliasOn(plan, each.on, each.oldUrn));
  return { cause: `${quoted(old)} ${change}, with no alias.`, fix: phrase`add ${joined(steps, ", and ")}.` };
}

/** The explanation of a Kubernetes object or a Helm release that leaves, if a new resource declares the same one. */
export function explainObjectRename(plan: Plan, prior: DeployedResource): Explanation | undefined {
  const successor = Release.is(prior) ? renamedRelease(plan, prior) : otherOwnerOf(plan, prior)?.staying;
  return successor && !plan.priorOf(successor) ? explainRename(plan, prior, successor) : undefined;
}
