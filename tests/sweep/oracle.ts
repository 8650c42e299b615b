// Whether a cell works, from what is live alone. It shares no code with `policies/`.
const NEEDED_BY_NODES = [/AmazonEKSWorkerNodePolicy/, /AmazonEKS_CNI_Policy/, /AmazonEC2ContainerRegistry/];

const roleOf = (live, arn) => live.roles.find(({ Arn }) => Arn === arn);
const statementsOf = (role) => [role.AssumeRolePolicyDocument.Statement].flat();

function* roleFaults(live, arn, service, policies) {
  const role = roleOf(live, arn);
  if (!role) return yield "its role is gone";
  if (!statementsOf(role).some(({ Principal }) => [Principal.Service].flat().includes(service)))
    yield `its role does not trust ${service}`;
  for (const policy of policies)
    if (!role.AttachedManagedPolicies.some(({ PolicyArn }) => policy.test(PolicyArn)))
      yield `its role lacks ${policy.source}`;
}

function reachesInternet(live, subnet, isPublic = false) {
  const table = live.tables.find(({ Associations }) =>
    Associations.some(({ SubnetId }) => SubnetId === subnet),
  );
  const route = table?.Routes.find(({ DestinationCidrBlock }) => DestinationCidrBlock === "0.0.0.0/0");
  if (!live.subnets.some(({ SubnetId }) => SubnetId === subnet) || !route) return false;
  // No node has a public address, so only a NAT gateway can use the internet gateway.
  if (isPublic) return live.gateways.some(({ InternetGatewayId }) => InternetGatewayId === route.GatewayId);
  const nat = live.nats.find(
    ({ NatGatewayId, State }) => NatGatewayId === route.NatGatewayId && State === "available",
  );
  return nat !== undefined && reachesInternet(live, nat.SubnetId, true);
}

function* firewallFaults(live, nodes, plane) {
  const opens = (groups, list, protocol, port, others) =>
    live.firewalls
      .filter(({ GroupId }) => groups.includes(GroupId))
      .flatMap((group) => group[list])
      .filter(
        ({ IpProtocol, FromPort, ToPort }) =>
          IpProtocol === "-1" || (IpProtocol === protocol && FromPort <= port && port <= ToPort),
      )
      .some(
        ({ UserIdGroupPairs, IpRanges }) =>
          UserIdGroupPairs.some(({ GroupId }) => others.includes(GroupId)) ||
          IpRanges.some(
            ({ CidrIp }) => CidrIp === "0.0.0.0/0" || (CidrIp === "10.0.0.0/16" && others.length > 0),
          ),
      );
  if (nodes.some((id) => !live.firewalls.some(({ GroupId }) => GroupId === id)))
    yield "a security group of its nodes is gone";
  if (!opens(plane, "IpPermissions", "tcp", 443, nodes)) yield "the API server refuses its nodes";
  for (const port of [443, 10250])
    if (!opens(nodes, "IpPermissions", "tcp", port, plane))
      yield `its nodes refuse the control plane on ${port}`;
  if (!opens(nodes, "IpPermissions", "udp", 53, nodes)) yield "its nodes refuse each other's DNS";
  if (!opens(nodes, "IpPermissionsEgress", "tcp", 443, [])) yield "its nodes cannot call out";
}

/** Nodes that run were started from the template as it was, and new ones start from it as it is. */
function* selfManagedFaults(live, first, isOwn) {
  const dataOf = (world, group) =>
    world.templates.find(
      ({ LaunchTemplateId }) => LaunchTemplateId === group?.LaunchTemplate.LaunchTemplateId,
    )?.LaunchTemplateData;
  const old = first.groups.find(({ AutoScalingGroupName }) => isOwn(AutoScalingGroupName));
  for (const group of live.groups.filter(({ AutoScalingGroupName }) => isOwn(AutoScalingGroupName))) {
    const cluster = live.eks.find(({ name }) =>
      group.Tags.some(({ Key }) => Key === `kubernetes.io/cluster/${name}`),
    );
    for (const subnet of group.VPCZoneIdentifier.split(","))
      if (!reachesInternet(live, subnet)) yield "a subnet of its nodes has no outbound internet access";
    if (!dataOf(live, group)) yield "its launch template is gone";
    const isRunning = group.AutoScalingGroupName === old.AutoScalingGroupName;
    for (const data of [dataOf(live, group), isRunning && dataOf(first, old)].filter(Boolean)) {
      if (data.SecurityGroupIds)
        yield* firewallFaults(live, data.SecurityGroupIds, cluster.resourcesVpcConfig.securityGroupIds);
      if (!data.IamInstanceProfile) continue;
      const arn = live.profiles.find(
        ({ InstanceProfileName }) => InstanceProfileName === data.IamInstanceProfile.Name,
      )?.Roles[0]?.Arn;
      yield* roleFaults(live, arn, "ec2.amazonaws.com", NEEDED_BY_NODES);
      if (
        !live.eks.some(
          (each) =>
            each.clusterName === cluster.name && each.principalArn === arn && each.type === "EC2_LINUX",
        )
      )
        yield "its nodes have no access entry";
    }
  }
}

function* clusterFaults(live, first, isOwn) {
  const old = first.eks.find(({ name }) => isOwn(name));
  if (!old) return;
  const cluster = live.eks.find(({ endpoint }) => endpoint === old.endpoint);
  if (!cluster) return yield "the cluster is gone";
  const [members, before] = [live, first].map(({ eks }) =>
    eks.filter(({ clusterName }) => clusterName === cluster.name),
  );
  yield* roleFaults(live, cluster.roleArn, "eks.amazonaws.com", [/AmazonEKSClusterPolicy/]);
  const keyArn = old.encryptionConfig?.[0].provider.keyArn;
  if (keyArn && !live.keys.some(({ Arn, KeyState }) => Arn === keyArn && KeyState === "Enabled"))
    yield "its key is unusable";
  const isAdmin = ({ principalArn, policies = [] }) =>
    roleOf(live, principalArn) &&
    policies.some(
      ({ policyArn, accessScope }) => /ClusterAdminPolicy/.test(policyArn) && accessScope.type === "cluster",
    );
  if (before.some(({ policies }) => policies?.length) && !members.some(isAdmin)) yield "it has no admin";
  for (const name of ["vpc-cni", "coredns", "kube-proxy"])
    if (
      [before, members].map((some) => some.some(({ addonName }) => addonName === name)).join() ===
      "true,false"
    )
      yield `it has no ${name}`;
  const general = (some) =>
    some.filter(
      ({ nodegroupName, taints, scalingConfig }) =>
        nodegroupName && !taints?.length && scalingConfig.desiredSize > 0,
    );
  if (general(before).length === 0) return;
  if (general(members).length === 0) yield "it has no nodes for ordinary pods";
  // EKS drains a group that it deletes at once, whatever the pods' budgets say.
  else if (
    !general(members).some(({ nodegroupName }) => before.some((each) => each.nodegroupName === nodegroupName))
  )
    yield "all its ordinary pods are evicted at once";
  for (const group of members.filter(({ nodeRole }) => nodeRole))
    yield* roleFaults(live, group.nodeRole, "ec2.amazonaws.com", NEEDED_BY_NODES);
}

const named = (live, kind, name) => live[kind].find(({ metadata }) => metadata.name === name);
const roleArnOf = (live, pod) =>
  named(live, "serviceaccounts", pod.serviceAccountName)?.metadata.annotations?.[
    "eks.amazonaws.com/role-arn"
  ];

function canAssume(live, arn, account) {
  const role = roleOf(live, arn);
  return (role ? statementsOf(role) : []).some(({ Principal, Condition }) => {
    const [subject] = Object.values(Object.values<object>(Condition)[0]);
    const pattern = Condition.StringLike ? subject.replace("*", ".*") : subject;
    const issuer = live.issuers.find(({ Arn }) => Arn === Principal.Federated);
    return (
      issuer?.ClientIDList.includes("sts.amazonaws.com") &&
      new RegExp(`^${pattern}$`).test(`system:serviceaccount:default:${account}`)
    );
  });
}

function* workloadFaults(live, first, isOwn) {
  const own = (world, kind) => world[kind].filter(({ metadata }) => isOwn(metadata.name));
  for (const claim of own(first, "persistentvolumeclaims"))
    if (!live.persistentvolumeclaims.some(({ metadata }) => metadata.uid === claim.metadata.uid))
      yield "a claim is gone";
  const [old] = own(first, "deployments");
  for (const {
    spec: { template },
  } of own(live, "deployments")) {
    const { volumes = [], containers, serviceAccountName } = template.spec;
    const sources = [...volumes, ...(containers[0].envFrom ?? [])];
    const wanted = {
      configmaps: sources
        .map((each) => each.configMap ?? each.configMapRef)
        .filter((each) => each && !each.optional)
        .map(({ name }) => name),
      secrets: sources.map((each) => each.secretRef?.name),
      persistentvolumeclaims: sources.map((each) => each.persistentVolumeClaim?.claimName),
      serviceaccounts: [serviceAccountName],
    };
    for (const [kind, names] of Object.entries(wanted))
      if (names.some((name) => name && !named(live, kind, name))) yield `a pod lacks one of its ${kind}`;
    const oldRole = roleArnOf(first, old.spec.template.spec);
    if (oldRole && !canAssume(live, roleArnOf(live, template.spec), serviceAccountName))
      yield "new pods have no AWS access";
    const runsOn = JSON.stringify(template) === JSON.stringify(old.spec.template);
    if (oldRole && runsOn && !canAssume(live, oldRole, serviceAccountName))
      yield "running pods have no AWS access";
  }
  const behind = ({ spec: { selector } }) =>
    live.deployments.filter(({ spec }) =>
      Object.entries(selector).every(([key, value]) => spec.template.metadata.labels[key] === value),
    );
  if (own(live, "services").some((service) => behind(service).length === 0))
    yield "a Service selects no pods";
  for (const { spec } of own(live, "ingresses")) {
    const { name, port } = spec.defaultBackend.service;
    const service = named(live, "services", name);
    if (!service?.spec.ports.some((each) => each.port === port.number || each.name === port.name))
      yield "an Ingress has no backend";
    else if (!behind(service).some((each) => each.spec.replicas > 0)) yield "an Ingress reaches no pod";
  }
}

/** `first` is what was live before the edit. */
export function faultsOf(live, first, id): string[] {
  const isOwn = (name) => name?.startsWith(`${id}-`);
  return [
    ...new Set(
      [selfManagedFaults, clusterFaults, workloadFaults].flatMap((faults) => [...faults(live, first, isOwn)]),
    ),
  ];
}

/** What the stack says that it has, and is not there. A second create of these succeeds, so an update can lose one and end green. */
export function missingFrom(live, resources): string[] {
  const isThere = ({ type, outputs }) => {
    const kind = type.split(":").pop().toLowerCase();
    if (type.startsWith("kubernetes:") && kind !== "release")
      return named(live, kind.endsWith("s") ? `${kind}es` : `${kind}s`, outputs.metadata.name);
    if (kind !== "rolepolicyattachment") return true;
    return live.roles
      .find(({ RoleName }) => RoleName === outputs.role)
      ?.AttachedManagedPolicies.some(({ PolicyArn }) => PolicyArn === outputs.policyArn);
  };
  return resources
    .filter((resource) => !isThere(resource))
    .map(({ type }) => `a ${type.split(":").pop()} that the stack declares is gone`);
}
