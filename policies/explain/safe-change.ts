// How to remove or replace a resource of each type with no harm, for someone who means to.
import type { Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import type { Replace } from "../plan/step";
import { ScalingGroup, CloudFormationStack, LaunchTemplate } from "../providers/aws/compute";
import {
  NodeGroup,
  FargateProfile,
  Addon,
  AccessEntry,
  AccessPolicy,
  PodIdentity,
} from "../providers/aws/eks";
import { GroupRule, VpcRule, SecurityGroup } from "../providers/aws/firewall";
import {
  Attachment,
  InstanceProfile,
  OidcProvider,
  Role,
  RolePolicy,
  SharedAttachment,
} from "../providers/aws/iam";
import { Key } from "../providers/aws/kms";
import {
  InternetGateway,
  NatGateway,
  Route,
  RouteAssociation,
  RouteTable,
  Subnet,
} from "../providers/aws/network";
import { Namespace, Crd, Release } from "../providers/kubernetes/cluster-wide";
import { ConfigMap, Secret, ServiceAccount } from "../providers/kubernetes/config";
import { NodePool, NodeClass } from "../providers/kubernetes/karpenter";
import { PersistentVolumeClaim, Volume } from "../providers/kubernetes/storage";
import { Service, Ingress } from "../providers/kubernetes/traffic";
import { StatefulSet, Deployment, DaemonSet, Rollout } from "../providers/kubernetes/workloads";

type Advice = readonly (readonly [readonly ResourceType[], string])[];

const NODE_GROUPS = [NodeGroup, FargateProfile, ScalingGroup, CloudFormationStack];
const ROUTING = [Route, RouteTable, RouteAssociation, NatGateway, InternetGateway];

const REMOVALS: Advice = [
  [NODE_GROUPS, "To remove it, first deploy the nodes that take over its pods."],
  [[NodePool], "To change pools, deploy the new one first."],
  [
    [PersistentVolumeClaim],
    "To remove it and keep the data, first take a snapshot or set its volume's reclaim policy to Retain.",
  ],
  [[Volume], "To remove it and keep the disk, first deploy the reclaim policy Retain on it."],
  [[StatefulSet], "To remove it and keep the data, leave its claims' retention policy at Retain."],
  [
    [Deployment, DaemonSet, Rollout],
    "To remove it, first deploy the pods that take over, or remove its Service too.",
  ],
  [
    [Namespace, Crd, Release],
    "To remove it, first back up and remove what it holds, in an update of its own.",
  ],
  [[Addon], "To swap it, install what takes over in one update, and remove this in a later one."],
  [
    [Attachment, SharedAttachment, RolePolicy],
    "To remove it, first give the role the same permissions in another way, or move what runs with it to another role.",
  ],
  [
    [AccessEntry, AccessPolicy],
    "To remove it, first move whatever signs in with it to a role that has access.",
  ],
  [
    [PodIdentity],
    "To remove it, first give its service account a role in another way, and restart the pods.",
  ],
  [
    ROUTING,
    "To change the gateway, point the existing route at the new one, and remove the old gateway in a later update.",
  ],
  [
    [GroupRule, VpcRule],
    "To remove it, first deploy a rule that allows the traffic which the cluster needs.",
  ],
  [[Key], "A cluster's key cannot be changed, so keep it for as long as the cluster lives."],
  [
    [
      ConfigMap,
      Secret,
      ServiceAccount,
      Service,
      Role,
      InstanceProfile,
      OidcProvider,
      LaunchTemplate,
      NodeClass,
      Subnet,
      SecurityGroup,
    ],
    "To remove it, first deploy an update after which nothing uses it.",
  ],
];

const REPLACEMENTS: Advice = [
  [
    NODE_GROUPS,
    "To make the change, add a second group under another name, and remove this one in a later update.",
  ],
  [[NodePool], "To change pools, deploy the new one first."],
  [
    [PersistentVolumeClaim, Volume],
    "To make the change, add a second one, copy the data to it, and remove this one in a later update.",
  ],
  [
    [StatefulSet],
    "To make the change with its pods running, keep its name, and first deploy the annotation pulumi.com/deletionPropagationPolicy=orphan on it.",
  ],
  [
    [Service, Ingress],
    "To make the change, add a second one, move its clients and DNS to it, and remove this one in a later update.",
  ],
  [[Addon], "To swap it, install what takes over in one update, and remove this in a later one."],
  [
    ROUTING,
    "To make the change, set up the new route table first, and then move the subnet's association to it.",
  ],
  [
    [
      Deployment,
      DaemonSet,
      Namespace,
      Release,
      ServiceAccount,
      Role,
      InstanceProfile,
      LaunchTemplate,
      Subnet,
      SecurityGroup,
      AccessEntry,
      Attachment,
      GroupRule,
      VpcRule,
    ],
    "To make the change, add a second one beside it, move over to that, and remove this one in a later update.",
  ],
];

const adviceFor = (advice: Advice, { kind }: Resource): string | undefined =>
  advice.find(([types]) => types.includes(kind))?.[1];

export const safeRemoval = (prior: Resource): string | undefined => adviceFor(REMOVALS, prior);

/** Only for an edit of its own inputs. Any other cause has its fix elsewhere. */
export const safeReplacement = ({ prior, cause }: Replace): string | undefined =>
  cause.kind === "input" || cause.kind === "outputs" ? adviceFor(REPLACEMENTS, prior) : undefined;

/** It holds data or other objects, so someone may want to hand it over. Of a type with no advice, the pack cannot tell. */
export const isWorthRetaining = (prior: Resource): boolean =>
  [PersistentVolumeClaim, Volume, StatefulSet, Namespace, Crd, Release, Key, OidcProvider].some(
    (type) => type === prior.kind,
  ) || safeRemoval(prior) === undefined;
