import { CAPABILITIES } from "../checks/add-ons/capabilities";
import { softwareStays } from "../checks/add-ons/capabilities.check";
import { callbacksOf } from "../evaluate/state-check";
import { allNamed } from "../explain/loss";
import { named } from "../explain/wording";
import { input, phrase } from "../formats/phrase";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired } from "../model/resource";
import { differs, textAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { Addon } from "../providers/aws/eks";
import { isPatch, KubernetesObject } from "../providers/kubernetes/object";
import { type Finding, onDeclared, type Rule } from "../rule";

export const coreAddonNotRemoved: Rule = {
  name: "core-addon-not-removed",
  displayName: "Core add-on is not removed",
  description: "An add-on that pods depend on must not be uninstalled from a running cluster.",
  remediationSteps: "Keep the add-on. To stop managing it, first deploy preserve: true on it.",
  protects: "Nodes and add-ons",
  reports: "The removal of the CNI, CoreDNS, kube-proxy or a driver in use",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["foundations"],
  needsState: true,
  checks: [...callbacksOf(softwareStays), onDeclared([Addon], overwrites, "preview")],
};

function overwrites(addon: Desired<Addon>, plan: Plan): Finding | undefined {
  const { addonName, resolveConflictsOnUpdate, addonVersion, configurationValues } = addon.inputs;
  const old = plan.priorOf(addon)?.inputs;
  if (
    !old ||
    resolveConflictsOnUpdate !== "OVERWRITE" ||
    !differs([old.addonVersion, old.configurationValues], [addonVersion, configurationValues])
  )
    return undefined;
  const { after } = snapshotsOf(plan);
  const names = [
    addonName,
    ...(CAPABILITIES.find(({ name }) => name === addonName)?.workloads.slice(0, 1) ?? []),
  ];
  const patches = plan
    .latestOf(KubernetesObject)
    .filter(
      (each) => isPatch(each) && after.has(each) && after.clusterIdOf(each) === after.clusterIdOf(addon),
    )
    .filter((each) => names.includes(textAt(each.inputs, "metadata", "name")))
    // The eks component patches only what the add-on leaves alone, and its user cannot change that.
    .filter((patch) => !plan.parentOf(patch)?.type.startsWith("eks:"));
  if (patches.length === 0) return undefined;
  return {
    id: "overwrite",
    resource: addon,
    consequence: `Updating ${named(addon)} may undo what ${allNamed(plan, patches)} has set. Pulumi's state will still show the patch.`,
    cause: `${named(addon)} is updated with OVERWRITE, which resets the fields that EKS manages.`,
    fix: phrase`move those settings into its ${input("configurationValues")}, or set ${input("resolveConflictsOnUpdate")} to PRESERVE.`,
    onlyWarns: true,
  };
}
