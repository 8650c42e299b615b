import { issuerOf } from "./issuers";
import { subjectsTrusted } from "../formats/trust-policy";
import type { Site } from "../locate/site";
import type { Resource } from "../model/resource";
import { isOpaque, textOf, type Value, valuesAlong } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { Addon, PodIdentity } from "../providers/aws/eks";
import { Attachment, PolicyList, Role, RolePolicy, SharedAttachment } from "../providers/aws/iam";
import { ROLE } from "../providers/aws/things";
import type { Reference } from "../world/identity";
import { perWorld, type World } from "../world/world";
import { isAutoMode, type Nodes, nodesOf } from "./nodes";
import { groupBy } from "../model/group-by";

/** A permission that a role needs. Any one of its policies gives it. */
export interface Permission {
  readonly policies: readonly [string, ...string[]];
  readonly without: string;
  /** Only a controller uses it, which tries again. So the seconds in which an attachment is replaced do no harm. */
  readonly isRetried?: boolean;
}

const IMAGES: Permission = {
  policies: [
    "AmazonEC2ContainerRegistryPullOnly",
    ...["ReadOnly", "PowerUser", "FullAccess"].map((ending) => `AmazonEC2ContainerRegistry${ending}`),
  ],
  without: "cannot pull images from ECR, not even those of the add-ons",
};
const CNI: Permission = { policies: ["AmazonEKS_CNI_Policy"], without: "cannot give new pods an address" };
const DISKS: Permission = {
  policies: ["AmazonEBSCSIDriverPolicy"],
  without: "cannot make or attach volumes",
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
  node: [{ policies: ["AmazonEKSWorkerNodePolicy"], without: JOINING }, IMAGES, CNI],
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
function ownRolesOfCni(world: World, site: Site | undefined): Resource[] {
  const [cluster] = world.at(site, Cluster);
  const issuer = cluster && issuerOf(world, cluster);
  return [
    ...world
      .at(site, Addon)
      .filter((addon) => addon.inputs.addonName === "vpc-cni" && world.ref(addon, ROLE)),
    ...world.at(site, PodIdentity).filter(({ inputs }) => inputs.serviceAccount === "aws-node"),
    ...world
      .users(issuer, Role)
      .filter(({ inputs }) =>
        subjectsTrusted(inputs.assumeRolePolicy).includes("system:serviceaccount:kube-system:aws-node"),
      ),
  ];
}

export function roleUsesOf(world: World, resource: Resource): RoleUse[] {
  const own: Omit<RoleUse, "permissions"> = {
    resource,
    name: "own",
    role: world.ref(resource, ROLE),
    actions: ["sts:AssumeRole"],
  };
  if (Addon.is(resource))
    return own.role ? [{ ...own, permissions: OF_ADDONS.get(resource.inputs.addonName) ?? [] }] : [];
  const uses: RoleUse[] = [];
  if (Cluster.is(resource)) {
    const more = isAutoMode(world, resource)
      ? { permissions: [CLUSTER, ...AUTO_MODE], actions: [...own.actions, "sts:TagSession"] }
      : {};
    uses.push({ ...own, service: "eks.amazonaws.com", permissions: [CLUSTER], ...more });
  }
  const nodes = nodesOf(world, resource);
  if (!nodes?.isMarked || (nodes.role ?? nodes.profile) === undefined) return uses;
  const permissions = OF_NODES[nodes.use].filter(
    (each) => each !== CNI || ownRolesOfCni(world, nodes.site).length === 0,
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
export const rolesOf = (world: World, resource: Resource): (Reference | undefined)[] =>
  Role.is(resource) ? [world.keyOf(resource)] : world.refs(resource, ROLE);

export const grantsOf = perWorld((world, role: Reference | undefined): readonly Grant[] => {
  const givers = [
    world.thing(role) ?? [],
    ...world.users(role, Attachment, SharedAttachment, PolicyList),
  ].flat();
  // Deleting an attachment detaches its policy, though a list of the role's policies names it too.
  const detached = new Set(
    world.today
      .users(role, Attachment, SharedAttachment)
      .filter((old) => world.now(old)?.inputs.policyArn !== old.inputs.policyArn)
      .map(({ inputs }): Value => inputs.policyArn),
  );
  const isUndone = ({ giver, arn }: Grant): boolean => !Attachment.is(giver) && detached.has(arn);
  const attached = givers.flatMap((giver) =>
    ["policyArn", "policyArns", "managedPolicyArns"]
      .flatMap((input) => valuesAlong(world.inputs(giver), input))
      .map((arn): Grant => ({ giver, arn, isCustom: isOpaque(arn) || !managedName(arn) })),
  );
  return [
    ...attached.filter((grant) => !isUndone(grant)),
    ...world.users(role, RolePolicy).map((giver) => ({ giver, arn: undefined, isCustom: true })),
  ];
});

/** A role's grants of the policies that AWS manages, by `managedFamily`. */
export const managedGrantsOf = perWorld((world, role: Reference | undefined) =>
  groupBy(grantsOf(world, role), ({ arn }) => managedFamily(arn)),
);
