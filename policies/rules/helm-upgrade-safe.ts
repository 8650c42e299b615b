import { onProgram, type Rule } from "../rule";
import { helmSource } from "../sources/helm/source";
import { upgradeFaults } from "../sources/helm/upgrade-faults";
import { upgradeWarnings } from "../sources/helm/upgrade-warnings";

export const helmUpgradeSafe: Rule = {
  name: "helm-upgrade-safe",
  displayName: "Helm upgrade is safe",
  description: "A release's new chart, version or values must not lose data, cut off traffic, or fail.",
  remediationSteps: "Restore the value or the version that the finding points to.",
  protects: "Other stacks, Helm releases and the live cluster",
  reports: "A claim, CRD, load balancer or backend that a release drops, or an upgrade that will fail",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["estate", "workloads"],
  options: {
    run: "Run `helm template` on a release that is upgraded or may use what an update removes, and fetch its chart for that.",
  },
  defaultOptions: ["run"],
  needsState: true,
  isIdle: ({ options }) => !options.has("run"),
  source: helmSource,
  checks: [onProgram(upgradeFaults), onProgram(upgradeWarnings)],
};
