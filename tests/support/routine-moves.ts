// The larger moves of a routine year, side by side in one stack. Stage 0 is deployed, and each later one is an update.
import { admin, exec } from "./building-blocks";
import { mode, NODE_POLICIES, sharedPieces, trustOf, World } from "./changes/world";
import { assertPasses, assertWarnings } from "./verdict";

const UPDATES = [1, 2, 3];

function app(w, ...colours) {
  for (const colour of colours) w.pods(colour);
  const selector = { app: w.name(w.at(colours[0], colours[0], colours.at(-1))) };
  w.object("core.v1.Service", "front", { spec: { selector, ports: [{ port: 80 }] } });
  w.object("networking.v1.Ingress", "edge", {
    spec: { defaultBackend: { service: { name: w.name("front"), port: { number: 80 } } } },
  });
}

function custom(w, group, kind, plural, name, spec) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const crd = w.object("apiextensions.v1.CustomResourceDefinition", plural, {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Cluster",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  w.object(
    "apiextensions.CustomResource",
    name,
    { apiVersion: `${group}/v1`, kind, spec },
    { dependsOn: [crd] },
  );
}

const MOVES: Record<string, (w: World) => unknown> = {
  "blue to green": (w) => app(w, ...w.at(["blue"], ["blue", "green"], ["green"])),

  "a whole app goes": (w) => w.before && [app(w, "blue"), w.object("core.v1.ConfigMap", "settings")],

  "node groups to Karpenter"(w) {
    // With no word on its creator: `routine-year.test.ts` asks what the provider then sends.
    w.cluster({ accessConfig: { authenticationMode: "API" } });
    w.admin("ops");
    w.nodeGroup({ taints: [{ key: "CriticalAddonsOnly", effect: "NO_SCHEDULE" }] }, "system");
    if (w.at(true, true, false)) w.nodeGroup();
    if (w.before) return;
    const role = w.role("karpenter");
    for (const policy of NODE_POLICIES) w.attach(role, policy);
    w.entry("karpenter", { principalArn: role.arn, type: "EC2_LINUX" });
    w.release("", "karpenter", "controller");
    custom(w, "karpenter.k8s.aws", "EC2NodeClass", "ec2nodeclasses", "class", { role: role.name });
    custom(w, "karpenter.sh", "NodePool", "nodepools", "pool", {
      template: { spec: { nodeClassRef: { name: w.name("class") } } },
    });
  },

  "IRSA to Pod Identity"(w) {
    const url = w.cluster().identities[0].oidcs[0].issuer;
    const trustsIssuer = w.at(true, true, true, false);
    const isAnnotated = w.at(true, true, false);
    if (trustsIssuer)
      w.aws("iam.OpenIdConnectProvider", "oidc", {
        url,
        clientIdLists: ["sts.amazonaws.com"],
        thumbprintLists: ["a".repeat(40)],
      });
    const assumeRolePolicy = url.apply((issuer) => {
      const trusts = [
        trustsIssuer &&
          trustOf(
            { Federated: issuer.replace("https://", "arn:aws:iam::111122223333:oidc-provider/") },
            "sts:AssumeRoleWithWebIdentity",
          ),
        !w.before &&
          trustOf({ Service: "pods.eks.amazonaws.com" }, ["sts:AssumeRole", "sts:TagSession"] as any),
      ];
      return JSON.stringify({
        Version: "2012-10-17",
        Statement: trusts.filter(Boolean).flatMap((each) => JSON.parse(each).Statement),
      });
    });
    const { arn: roleArn } = w.role("web", { assumeRolePolicy });
    w.object("core.v1.ServiceAccount", "account", {
      metadata: { annotations: isAnnotated && { "eks.amazonaws.com/role-arn": roleArn } },
    });
    w.pods("web", {
      annotations: { restart: `${isAnnotated}` },
      spec: { serviceAccountName: w.name("account") },
    });
    if (w.before) return;
    w.addon("eks-pod-identity-agent");
    w.member("PodIdentityAssociation", "identity", {
      namespace: "default",
      serviceAccount: w.name("account"),
      roleArn,
    });
  },

  "aws-auth to entries"(w) {
    w.cluster(mode(w.at("CONFIG_MAP", "API_AND_CONFIG_MAP", "API_AND_CONFIG_MAP", "API")));
    w.nodeGroup();
    w.provider(exec("v1beta1", { args: ["eks", "get-token", "--role-arn", w.arn("ops")] }));
    if (w.at(true, true, true, false)) w.awsAuth({ ...admin("ops"), roleArn: w.arn("ops") });
    if (w.at(false, false, true)) w.admin("ops");
  },

  "three NAT gateways to one"(w) {
    const routed = (name, half, target) => {
      const subnetId = w.subnet(name, half).id;
      const routeTableId = w.aws("ec2.RouteTable", name, { vpcId: w.vpcId }).id;
      w.aws("ec2.RouteTableAssociation", name, { subnetId, routeTableId });
      w.aws("ec2.Route", name, { routeTableId, destinationCidrBlock: "0.0.0.0/0", ...target });
      return subnetId;
    };
    const subnetId = routed("public", 3, {
      gatewayId: w.aws("ec2.InternetGateway", "internet", { vpcId: w.vpcId }).id,
    });
    const zones = ["a", "b", "c"];
    const nats = w
      .at(zones, ["a"])
      .map((zone) => w.aws("ec2.NatGateway", zone, { subnetId, connectivityType: "private" }).id);
    const subnetIds = zones.map((zone, half) => routed(zone, half, { natGatewayId: nats[half] ?? nats[0] }));
    w.cluster({ vpcConfig: { subnetIds } });
    w.nodeGroup({ subnetIds });
  },
};

export function program(stage) {
  const shared = sharedPieces();
  for (const [index, move] of Object.values(MOVES).entries())
    move(new World(`m${index}`, index, stage, shared));
}

/** Returns the updates. */
export async function assertMovesAreSilent(t, stack, options) {
  const programAt = (stage) => ({ file: __filename, path: ["program"], args: [stage] });
  await stack.deploy(programAt(0), options);
  const updates = [];
  for (const stage of UPDATES) {
    const preview = await stack.preview(programAt(stage), options);
    updates.push(await stack.up(programAt(stage), { ...options, isPreviewed: true }));
    for (const result of [preview, updates.at(-1)]) {
      assertPasses(t, result);
      assertWarnings(t, result, {});
    }
  }
  return updates;
}
