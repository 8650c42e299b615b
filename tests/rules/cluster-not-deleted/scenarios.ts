import {
  aws,
  awsAuth,
  configFile,
  kubeconfigOf,
  plainCluster,
  provider,
  role,
} from "../../support/building-blocks";
import { oldCopyOf, onBothClis, type Scenario } from "../../support/scenario";
import { urnOf } from "../../support/stack";
import { says } from "../../support/says";

const RULE = "cluster-not-deleted";

const read = () => aws.eks.Cluster.get("prod", "prod");
function inUse(name, opts = {}) {
  const on = provider({ kubeconfig: kubeconfigOf(plainCluster({}, opts, name)) });
  return [awsAuth({}, { provider: on }), configFile(on)];
}
/** Every cause and every fix is this one. */
const ALIAS = /^(?![^]*\nCause: (?!"prod" looks renamed to "main"))(?![^]*\nFix: (?!add aliases))/;

export const scenarios: Record<string, Scenario> = {
  "it is removed from the program": {
    before: plainCluster,
    after: () => role("ci"),
    findings: { [RULE]: says("deleted", '"prod"') },
    fix: "undo",
  },
  "it is renamed without an alias": {
    before: plainCluster,
    after: () => plainCluster({}, {}, "main"),
    findings: { [RULE]: says("deleted") },
    fix: () => plainCluster({}, { aliases: [urnOf("aws:eks/cluster:Cluster", "prod")] }, "main"),
  },
  "retainOnDelete is in state": {
    before: () => plainCluster({}, { retainOnDelete: true }),
    after: () => role("ci"),
  },
  "it was only read with .get()": {
    before: () => aws.eks.Cluster.get("prod", "prod"),
    after: () => role("ci"),
  },
  "it leaves with the resource that its deletedWith names": {
    before: () => plainCluster({}, { deletedWith: role("owner") }),
    after: () => role("ci"),
    findings: { [RULE]: says("deleted", '"prod"') },
    fix: "undo",
  },
  "a failed update left an old copy of it in state": {
    before: plainCluster,
    ...oldCopyOf("prod"),
    after: () => plainCluster(),
    findings: { [RULE]: says("old-copy") },
  },
  ...onBothClis({
    "it gives way to another on purpose, and the preview asks for every waiver": {
      before: () => inUse("prod"),
      after: () => inUse("main"),
      findings: {
        [RULE]: /"deleted"/,
        "aws-auth-not-replaced": /"with-cluster"/,
        "k8s-provider-not-replaced": /"with-cluster"/,
        "manifests-need-known-kubeconfig": /"unknown"/,
      },
      fix: "waiver",
      fixLeaves: "recreated",
    },
    "it becomes a .get() of the same cluster": {
      before: () => plainCluster({ name: "prod" }),
      after: read,
      findings: { [RULE]: says("deleted", "retainOnDelete") },
      fix: [() => plainCluster({ name: "prod" }, { retainOnDelete: true }), read],
    },
    "one missing alias is one story": {
      before: () => inUse("prod"),
      after: () => inUse("main"),
      findings: {
        [RULE]: ALIAS,
        "aws-auth-not-replaced": ALIAS,
        "k8s-provider-not-replaced": ALIAS,
        "manifests-need-known-kubeconfig": ALIAS,
      },
      fix: (printed) => inUse("main", { aliases: JSON.parse(/add aliases: (\[.*?\])/.exec(printed)[1]) }),
    },
  }),
};
