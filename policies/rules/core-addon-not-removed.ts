import { alternativeTo } from "../eks/alternatives";
import { capacityAfter, isAutoMode } from "../eks/capacity";
import { clusterAt, declaredAt, deployedAt, isDoomed, objectsAt, type Site, siteOf } from "../eks/site";
import { goes } from "../eks/usage";
import { hasClaims } from "../eks/volumes";
import { allNamed, lossStory, OTHER_STACKS, siteName } from "../explain/loss-story";
import { named } from "../explain/wording";
import type { Resource } from "../model/resource";
import { textOf } from "../model/value";
import { spelt } from "../plan/inputs";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Addon, PodIdentity } from "../providers/aws/eks";
import { NodePool } from "../providers/kubernetes/cluster-wide";
import { KubernetesObject } from "../providers/kubernetes/object";
import { type Finding, onLost, type Rule } from "../rule";

export const coreAddonNotRemoved: Rule = {
  name: "core-addon-not-removed",
  displayName: "Core add-on is not removed",
  description: "An add-on that pods depend on must not be uninstalled from a running cluster.",
  remediationSteps: "Keep the add-on. To stop managing it, first deploy preserve: true on it.",
  protects: "Nodes and add-ons",
  reports: "The removal of the CNI, CoreDNS, kube-proxy or a driver in use",
  stopsWithNoPreview: "partly",
  level: "advisory",
  recommended: "mandatory",
  severity: "critical",
  tags: ["foundations"],
  needsState: true,
  checks: [onLost([Addon], check, "preview")],
};

interface Duty {
  readonly addon: RegExp;
  readonly without: string;
  /** What needs it, if not every pod: as declared or, failing that, as deployed. */
  readonly users?: (plan: Plan, site: Site) => Resource[];
  readonly isInAutoMode?: boolean;
}

const DUTIES: readonly Duty[] = [
  {
    addon: /^vpc-cni$/,
    without: "new pods get no address",
    isInAutoMode: true,
  },
  { addon: /^coredns$/, without: "DNS fails for every pod", isInAutoMode: true },
  {
    addon: /^kube-proxy$/,
    without: "Services stop following their pods",
    isInAutoMode: true,
  },
  {
    addon: /^aws-(?:ebs|efs|fsx|mountpoint-s3)-csi-driver$/,
    without: "its volumes can no longer be made or attached",
    users: (plan, site) =>
      objectsAt(plan, KubernetesObject, site).filter((each) => hasClaims(plan.pairOf(each).prior ?? each)),
  },
  {
    addon: /^eks-pod-identity-agent$/,
    without: "pods get no fresh credentials",
    users: (plan, site) => [
      ...declaredAt(plan, PodIdentity, site),
      ...deployedAt(plan, PodIdentity, site).filter((each) => !plan.successorOf(each)),
    ],
    isInAutoMode: true,
  },
];

function runsOnAutoModeAlone(plan: Plan, site: Site): boolean {
  const cluster = clusterAt(site);
  return cluster !== undefined && isAutoMode(cluster) && capacityAfter(plan, site).every(NodePool.is);
}

function check(loss: Loss<Addon>, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const site = siteOf(plan, prior);
  const duty = DUTIES.find(({ addon }) => addon.test(textOf(prior.inputs.addonName) ?? ""));
  if (!duty || loss.retains || prior.inputs.preserve === true || isDoomed(plan, site)) return undefined;
  if (duty.isInAutoMode && runsOnAutoModeAlone(plan, site)) return undefined;
  const known = duty.users?.(plan, site);
  const users = known?.filter((user) => user.side === "desired" || !goes(plan, user));
  if (known?.length && !users?.length) return undefined;
  const standIn = alternativeTo(plan, site, textOf(prior.inputs.addonName) ?? "");
  const doubt = standIn
    ? ` Unless ${named(standIn)} has taken over, that is.`
    : users?.length === 0
      ? ` Nothing in this stack needs it. ${OTHER_STACKS}`
      : "";
  const { cause, fix } = lossStory(plan, loss);
  return {
    id: "removed",
    resource: prior,
    consequence: `This update uninstalls ${named(prior)} from ${siteName(plan, site)}: ${duty.without}.${users?.length ? ` That hits ${allNamed(plan, users)}.` : ""}${doubt}`,
    cause,
    fix: `${fix} To leave its software running, deploy ${spelt(prior, ["preserve"]).join()}: true in an earlier update.`,
    canBeDeliberate: true,
    onlyWarns: doubt !== "",
  };
}
