// What is live, asked of the stand-ins for AWS and of the API server. Nothing here comes from `policies/` or from state.
import { join } from "node:path";
import { mustRun } from "../support/process";
import { motoFolder } from "../support/toolchain";

const KINDS = {
  configmaps: "api/v1",
  secrets: "api/v1",
  serviceaccounts: "api/v1",
  services: "api/v1",
  persistentvolumeclaims: "api/v1",
  deployments: "apis/apps/v1",
  ingresses: "apis/networking.k8s.io/v1",
};

export async function readLive({ env, api, allOfEks }) {
  const settings = { env: { ...env, AWS_DEFAULT_REGION: env.AWS_REGION }, seconds: 300 };
  const live = JSON.parse(
    (await mustRun(join(await motoFolder(), "python"), [join(__dirname, "read-aws.py")], settings)).stdout,
  );
  for (const [kind, group] of Object.entries(KINDS))
    live[kind] = (await api.call("GET", `/${group}/namespaces/default/${kind}`)).items.filter(
      ({ metadata }) => !metadata.deletionTimestamp,
    );
  return { ...live, eks: allOfEks() };
}

const takesPorts = (permission, { protocol, fromPort, toPort }) =>
  permission.IpProtocol === protocol &&
  (protocol === "-1" || (permission.FromPort === fromPort && permission.ToPort === toPort));

/** What was live while these resources had been deleted, and their replacements were not there yet. */
export function without(live, resources) {
  const rest = structuredClone(live);
  const drop = (holder, list, isIt) => holder && (holder[list] = holder[list].filter((each) => !isIt(each)));
  for (const { type, id, outputs } of resources) {
    const kind = type.split(":").pop();
    const table = rest.tables.find(({ RouteTableId }) => RouteTableId === outputs.routeTableId);
    if (kind === "RolePolicyAttachment")
      drop(
        rest.roles.find(({ RoleName }) => RoleName === outputs.role),
        "AttachedManagedPolicies",
        ({ PolicyArn }) => PolicyArn === outputs.policyArn,
      );
    if (kind === "Route")
      drop(
        table,
        "Routes",
        ({ DestinationCidrBlock }) => DestinationCidrBlock === outputs.destinationCidrBlock,
      );
    if (kind === "RouteTableAssociation")
      drop(table, "Associations", ({ SubnetId }) => SubnetId === outputs.subnetId);
    if (kind === "SecurityGroupRule") {
      const group = rest.firewalls.find(({ GroupId }) => GroupId === outputs.securityGroupId);
      for (const permission of group?.[
        outputs.type === "ingress" ? "IpPermissions" : "IpPermissionsEgress"
      ] ?? []) {
        if (!takesPorts(permission, outputs)) continue;
        drop(
          permission,
          "UserIdGroupPairs",
          ({ GroupId }) => GroupId === (outputs.self ? group.GroupId : outputs.sourceSecurityGroupId),
        );
        drop(permission, "IpRanges", ({ CidrIp }) => outputs.cidrBlocks?.includes(CidrIp));
      }
    }
    // A pod that runs keeps what it has read from a ConfigMap or a Secret.
    const list = { Deployment: "deployments", Service: "services" }[kind];
    if (list) drop(rest, list, ({ metadata }) => id === `default/${metadata.name}`);
    drop(rest, "eks", (each) =>
      [outputs.arn, outputs.accessEntryArn].includes(
        each.arn ?? each.nodegroupArn ?? each.addonArn ?? each.accessEntryArn,
      ),
    );
  }
  return rest;
}
