import { subjectsTrusted } from "../../formats/trust-policy";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Reference } from "../../inventory/identity";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { isOpaque, textOf, type Value, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { Addon, PodIdentity } from "../../providers/aws/eks";
import { Attachment, PolicyList, Role, RolePolicy, SharedAttachment } from "../../providers/aws/iam";
import { ROLE } from "../../providers/aws/object-kinds";
import { isAutoMode, type Nodes, nodesOf } from "../nodes/nodes";
import { issuerOf } from "./issuers";

/** A permission that a role needs. Any one of its policies gives it. */
export interface Permission {
  readonly policies: readonly [string, ...string[]];
  readonly without: string;
  /** The calls that it cannot do without. */
  readonly actions?: readonly string[];
  /** Only a controller uses it, which tries again. So the seconds in which an attachment is replaced do no harm. */
  readonly isRetried?: boolean;
}

const IMAGES: Permission = {
  policies: [
    "AmazonEC2ContainerRegistryPullOnly",
    ...["ReadOnly", "PowerUser", "FullAccess"].map((ending) => `AmazonEC2ContainerRegistry${ending}`),
  ],
  without: "cannot pull images from ECR, not even those of the add-ons",
  actions: ["ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"],
};
const CNI: Permission = {
  policies: ["AmazonEKS_CNI_Policy"],
  without: "cannot give new pods an address",
  actions: [
    "ec2:AssignPrivateIpAddresses",
    "ec2:AttachNetworkInterface",
    "ec2:CreateNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
  ],
};
const DISKS: Permission = {
  policies: ["AmazonEBSCSIDriverPolicy"],
  without: "cannot make or attach volumes",
  actions: ["ec2:AttachVolume", "ec2:CreateVolume"],
  isRetried: true,
};
const JOINING = "cannot join the cluster";
const CLUSTER: Permission = {
  policies: ["AmazonEKSClusterPolicy"],
  without: "cannot manage its nodes and load balancers",
};
const AUTO_MODE = ["Compute", "BlockStorage", "LoadBalancing", "Networking"].map((part): Permission => ({
  policies: [`AmazonEKS${part}Policy`],
  without: "cannot manage what Auto Mode makes",
  isRetried: true,
}));
const OF_NODES: Record<Nodes["use"], readonly Permission[]> = {
  node: [
    { policies: ["AmazonEKSWorkerNodePolicy"], without: JOINING, actions: ["ec2:DescribeInstances"] },
    IMAGES,
    CNI,
  ],
  autoNode: [
    { policies: ["AmazonEKSWorkerNodeMinimalPolicy", "AmazonEKSWorkerNodePolicy"], without: JOINING },
    IMAGES,
  ],
  fargate: [{ policies: ["AmazonEKSFargatePodExecutionRolePolicy"], without: "cannot start pods" }],
};
const OF_ADDONS = new Map<Value, readonly Permission[]>([
  ["vpc-cni", [CNI]],
  ["aws-ebs-csi-driver", [DISKS]],
]);

/** Something that runs with a role. */
export interface RoleUse extends Pick<Nodes, "resource" | "role" | "profile"> {
  readonly name: string;
  readonly permissions: readonly Permission[];
  /** The service that assumes the role, and the actions that it takes. */
  readonly service?: string;
  readonly actions: readonly string[];
}

/** The service account's annotation may be anywhere, but a role that trusts it on this cluster shows the intent. */
function ownRolesOfCni(snapshot: Snapshot, clusterId: ClusterId | undefined): Resource[] {
  const [cluster] = snapshot.at(clusterId, Cluster);
  const issuer = cluster && issuerOf(snapshot, cluster);
  return [
    ...snapshot
      .at(clusterId, Addon)
      .filter((addon) => addon.inputs.addonName === "vpc-cni" && snapshot.ref(addon, ROLE)),
    ...snapshot.at(clusterId, PodIdentity).filter(({ inputs }) => inputs.serviceAccount === "aws-node"),
    ...snapshot
      .users(issuer, Role)
      .filter(({ inputs }) =>
        subjectsTrusted(inputs.assumeRolePolicy).includes("system:serviceaccount:kube-system:aws-node"),
      ),
  ];
}

export function roleUsesOf(snapshot: Snapshot, resource: Resource): RoleUse[] {
  const own: Omit<RoleUse, "permissions"> = {
    resource,
    name: "own",
    role: snapshot.ref(resource, ROLE),
    actions: ["sts:AssumeRole"],
  };
  if (Addon.is(resource))
    return own.role ? [{ ...own, permissions: OF_ADDONS.get(resource.inputs.addonName) ?? [] }] : [];
  const uses: RoleUse[] = [];
  if (Cluster.is(resource)) {
    const more = isAutoMode(snapshot, resource)
      ? { permissions: [CLUSTER, ...AUTO_MODE], actions: [...own.actions, "sts:TagSession"] }
      : {};
    uses.push({ ...own, service: "eks.amazonaws.com", permissions: [CLUSTER], ...more });
  }
  const nodes = nodesOf(snapshot, resource);
  if (!nodes?.isMarked || (nodes.role ?? nodes.profile) === undefined) return uses;
  const permissions = OF_NODES[nodes.use].filter(
    (each) => each !== CNI || ownRolesOfCni(snapshot, nodes.clusterId).length === 0,
  );
  const service = nodes.use === "fargate" ? "eks-fargate-pods.amazonaws.com" : "ec2.amazonaws.com";
  return [...uses, { ...own, ...nodes, name: "nodes", permissions, service }];
}

/** The name of a policy that AWS manages. */
export const managedName = (arn: Value): string | undefined =>
  /^arn:[a-z-]+:iam::aws:policy\/(?:.*\/)?(\w+)$/.exec(textOf(arn) ?? "")?.[1];

/** AWS publishes a policy's successor under the same name and a version, and those of the disk driver under one prefix. */
export const managedFamily = (arn: Value): string | undefined =>
  managedName(arn)
    ?.replace(/V\d+$/, "")
    .replace(/^AmazonEBSCSIDriver\w*Policy$/, DISKS.policies[0]);

export const isEksPolicy = (arn: Value): boolean =>
  /^Amazon(?:EKS|EBSCSIDriver)/.test(managedName(arn) ?? "");

export interface Grant {
  readonly giver: Resource;
  /** Absent for an inline policy. */
  readonly arn: Value;
  /** The pack does not read what a policy of the user's own allows. */
  readonly isCustom: boolean;
}

/** The roles that a resource names, or the role that it is. */
export const rolesOf = (snapshot: Snapshot, resource: Resource): (Reference | undefined)[] =>
  Role.is(resource) ? [snapshot.keyOf(resource)] : snapshot.refs(resource, ROLE);

export const grantsOf = perSnapshot((snapshot, role: Reference | undefined): readonly Grant[] => {
  const givers = [
    snapshot.get(role) ?? [],
    ...snapshot.users(role, Attachment, SharedAttachment, PolicyList),
  ].flat();
  // Deleting an attachment detaches its policy, though a list of the role's policies names it too.
  const detached = new Set(
    snapshot.today
      .users(role, Attachment, SharedAttachment)
      .filter((old) => snapshot.now(old)?.inputs.policyArn !== old.inputs.policyArn)
      .map(({ inputs }): Value => inputs.policyArn),
  );
  const isUndone = ({ giver, arn }: Grant): boolean => !Attachment.is(giver) && detached.has(arn);
  const attached = givers.flatMap((giver) =>
    ["policyArn", "policyArns", "managedPolicyArns"]
      .flatMap((input) => valuesAlong(snapshot.inputs(giver), input))
      .map((arn): Grant => ({ giver, arn, isCustom: isOpaque(arn) || !managedName(arn) })),
  );
  return [
    ...attached.filter((grant) => !isUndone(grant)),
    ...snapshot.users(role, RolePolicy).map((giver) => ({ giver, arn: undefined, isCustom: true })),
  ];
});

/** A role's grants of the policies that AWS manages, by `managedFamily`. */
export const managedGrantsOf = perSnapshot((snapshot, role: Reference | undefined) =>
  groupBy(grantsOf(snapshot, role), ({ arn }) => managedFamily(arn)),
);
