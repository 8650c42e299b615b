import { readFileSync } from "node:fs";
import test from "ava";
import {
  BASE,
  byArgo,
  controller,
  declared,
  deployment,
  HARMS,
  LOGIN,
  manifest,
  nodeGroup,
  placed,
  READS_LOGIN,
} from "../evaluation/fixtures";
import { recordedStacks } from "../support/recorded-stacks";
import { awsAuthMap, eksKubeconfig, k8sProvider, resource } from "../support/replay";
import { destroying } from "./replay";

const [CLUSTER, PROVIDER, OBJECT] = BASE;
const after = (each, ...others) => ({ ...each, dependencies: others.map(({ urn }) => urn) });
const own = (id, status = "reported") => `destroy-is-safe ${id} ${status}`;

function testCase(title, settings, expected, ...data) {
  test(title, async (t) => {
    const { verdict, text } = await destroying(settings);
    t.deepEqual(verdict, expected, text);
    for (const each of data) t.true(text.includes(each), `${each} is not in: ${text}`);
  });
}

const NODES = after(nodeGroup("workers"), CLUSTER);
const addon = (addonName) =>
  after(resource("aws:eks/addon:Addon", addonName, { clusterName: "prod", addonName }), CLUSTER);
const claim = (name, spec = {}) =>
  manifest("v1", "PersistentVolumeClaim", name, {
    spec: {
      volumeName: `disk-${name}`,
      storageClassName: "gp3",
      resources: { requests: { storage: "5Gi" } },
      ...spec,
    },
  });
const CLASS = declared(
  manifest("storage.k8s.io/v1", "StorageClass", "gp3", { provisioner: "ebs.csi.aws.com" }),
);
const SHOP = declared(manifest("v1", "Namespace", "shop"));

test("a whole stack may go, and its data is listed", async (t) => {
  const bucket = (name, more?) => resource("aws:s3/bucketV2:BucketV2", name, {}, more);
  const { verdict, data } = await destroying({
    deployed: [
      ...BASE,
      NODES,
      addon("coredns"),
      awsAuthMap("[]"),
      ...[LOGIN, declared(READS_LOGIN), declared(claim("ledger")), SHOP],
      ...[bucket("logs"), bucket("kept", { retainOnDelete: true })],
    ],
    live: [claim("ledger"), READS_LOGIN],
  });
  t.deepEqual(verdict, []);
  t.deepEqual(data, ['PersistentVolumeClaim "ledger" (5Gi)', 'BucketV2 "logs"']);
});

for (const { name, file } of recordedStacks(test))
  test(`${name} may be destroyed`, async (t) => {
    const { outcomes } = await destroying({
      deployed: JSON.parse(readFileSync(file, "utf8")).deployment.resources,
    });
    t.deepEqual(
      outcomes.filter(({ status }) => status !== "warned").map(({ consequence }) => consequence),
      [],
    );
  });

// What an update may not take from under a user, a destroy may not either. It may take both.
for (const [title, harm] of Object.entries(HARMS)) {
  const only = harm.before.filter(({ urn }) => !harm.after.some((each) => each.urn === urn));
  if (only.length === 0) continue;
  test(`${title} in a destroy`, async (t) => {
    for (const place of ["this stack", "another stack", "the live cluster"]) {
      const { deployed, stacks, cluster } = placed(harm, place);
      const { outcomes, text } = await destroying({ deployed, only, stacks, live: cluster?.objects });
      t.true(
        outcomes.some(({ status }) => status === "reported"),
        place,
      );
      t.notRegex(text, /no longer in the program/);
    }
    const { deployed } = placed(harm, "this stack");
    const users = harm.users.map((each) => after(declared(each), ...only));
    const all = [...deployed.slice(0, -users.length), ...users];
    t.deepEqual((await destroying({ deployed: all, only: [...only, ...users] })).verdict, []);
  });
}

const refersTo = (name) =>
  resource("pulumi:pulumi:StackReference", name, {}, { id: `organization/infra/${name}`, external: true });
testCase(
  "other stacks are on its cluster",
  {
    deployed: [CLUSTER],
    stacks: { addons: [k8sProvider(), LOGIN], shop: [refersTo("addons")] },
  },
  ["other-stacks-keep-working need:destroy-is-safe:other-stack reported"],
  'Secret "login" in organization/infra/addons',
  "first destroy organization/infra/shop, then organization/infra/addons.",
);
testCase(
  "Argo CD still runs an app on its cluster",
  { deployed: BASE, live: [byArgo(deployment("web"))] },
  [own("in-use")],
  'first remove what still runs on the cluster (Argo CD application "payments")',
);
const withMetadata = (metadata) => ({ ...deployment("agent"), metadata: { name: "agent", ...metadata } });
testCase(
  "what EKS itself runs may go with the cluster",
  {
    deployed: BASE,
    live: [
      withMetadata({ namespace: "kube-system" }),
      withMetadata({ namespace: "amazon-cloudwatch", managedFields: [{ manager: "eks" }] }),
    ],
  },
  [],
);
testCase(
  "what Argo CD runs in kube-system may not",
  { deployed: BASE, live: [byArgo(withMetadata({ namespace: "kube-system" }))] },
  [own("in-use")],
);
testCase("its cluster cannot be read", { deployed: BASE, live: null }, [
  own("unseen", "warned"),
  "live-cluster-readable unread warned",
]);
testCase(
  "a retained cluster keeps its apps",
  { deployed: [{ ...CLUSTER, retainOnDelete: true }, PROVIDER], live: [byArgo(deployment("web"))] },
  [],
);
testCase(
  "its Namespace holds Argo CD's claim",
  { deployed: [k8sProvider(), SHOP], live: [byArgo(claim("ledger"))] },
  ["k8s-data-not-lost contents reported"],
);
testCase(
  "a target leaves objects on the cluster",
  { deployed: [CLUSTER, k8sProvider(), OBJECT], only: [CLUSTER] },
  [own("stranded")],
);
testCase(
  "a target is aws-auth alone",
  { deployed: [...BASE, awsAuthMap("[]")], only: [awsAuthMap("[]")], live: null },
  ["aws-auth-not-deleted removed reported", "live-cluster-readable unread warned"],
);
testCase(
  "a listed resource may not go",
  { deployed: BASE, config: { "listed-resources-stay": { resources: ["aws:eks/**"] } } },
  ["listed-resources-stay deleted reported"],
);

const DNS = controller("coredns");
testCase(
  "its DNS goes from under an app",
  { deployed: [k8sProvider(), DNS], live: [byArgo(deployment("web"))] },
  ["core-addon-not-removed removed reported"],
);
testCase("its DNS goes from an empty cluster", { deployed: [k8sProvider(), DNS] }, []);
testCase("its DNS goes from a cluster that is not read", { deployed: [k8sProvider(), DNS], live: null }, [
  "core-addon-not-removed removed reported",
  "live-cluster-readable unread warned",
]);

const SUBNET = resource("aws:ec2/subnet:Subnet", "a");
const UNORDERED = [SUBNET, after(CLUSTER, SUBNET), k8sProvider(), OBJECT];
testCase(
  "its cluster goes along with its objects",
  { deployed: UNORDERED },
  [own("cluster-first")],
  `--target-dependents --target "${PROVIDER.urn}"`,
);
testCase("the fix for that passes", { deployed: UNORDERED, only: [PROVIDER, OBJECT] }, []);
testCase("its objects go first with no dependency", { deployed: [CLUSTER, k8sProvider(), OBJECT] }, []);
testCase(
  "its provider drops what it cannot reach",
  { deployed: UNORDERED.with(2, k8sProvider({ deleteUnreachable: "true" })) },
  [],
);

function withToken(minutesAgo) {
  const signed = new Date(Date.now() - minutesAgo * 60_000).toISOString().replace(/[-:]|\.\d+/g, "");
  const token = `k8s-aws-v1.${Buffer.from(`https://sts.example/?X-Amz-Date=${signed}&X-Amz-Signature=planted`).toString("base64url")}`;
  return k8sProvider({ kubeconfig: eksKubeconfig({}, { token }) });
}
testCase("its token has expired", { deployed: [withToken(16), OBJECT] }, [own("token")]);
testCase("its token is about to", { deployed: [withToken(5), OBJECT] }, [own("token", "warned")]);
testCase("the program may renew its token", { deployed: [withToken(16), OBJECT], runsProgram: true }, [
  own("token", "warned"),
]);
testCase("its token has nothing to delete", { deployed: [withToken(16)] }, []);

const BALANCER = declared(HARMS["the load balancer controller goes"].users[0]);
const CONTROLLER = controller("aws-load-balancer-controller");
testCase(
  "a load balancer's controller goes along with it",
  { deployed: [k8sProvider(), CONTROLLER, BALANCER] },
  [own("controller-first:aws-load-balancer-controller")],
  `--target "${BALANCER.urn}"`,
);
testCase(
  "it waits for the controller",
  { deployed: [k8sProvider(), CONTROLLER, after(BALANCER, CONTROLLER)] },
  [],
);
testCase(
  "the controller's nodes go first",
  { deployed: [...BASE, CONTROLLER, after(BALANCER, CONTROLLER), after(NODES, CONTROLLER)] },
  [own("controller-first:aws-load-balancer-controller")],
  'node group "workers"',
);

const DRIVER = after(addon("aws-ebs-csi-driver"), PROVIDER);
const LEDGER = declared(claim("ledger"));
testCase(
  "a volume's driver goes along with it",
  { deployed: [...BASE, CLASS, DRIVER, LEDGER], live: [claim("ledger")] },
  [own("controller-first:aws-ebs-csi-driver")],
);
testCase(
  "it waits for the driver",
  { deployed: [...BASE, CLASS, DRIVER, after(LEDGER, DRIVER)], live: [claim("ledger")] },
  [],
);

const SET = manifest("apps/v1", "StatefulSet", "db", {
  spec: { volumeClaimTemplates: [{ metadata: { name: "data" } }] },
});
testCase(
  "a StatefulSet's volumes outlive the cluster",
  { deployed: [...BASE, declared(SET)], live: [SET, claim("data-db-0")] },
  [own("volumes")],
);
test("they go with their Namespace, and are its own data", async (t) => {
  for (const first of [BASE, [k8sProvider()]]) {
    const { text, data } = await destroying({
      deployed: [...first, SHOP, declared(SET)],
      live: [SET, claim("data-db-0")],
    });
    t.is(text, "");
    t.regex(data.join(), /"data-db-0" .*\(5Gi\)/);
  }
});

test("the waiver that a finding offers lifts it", async (t) => {
  const [{ rule, id, resource, offer }] = (await destroying({ deployed: UNORDERED })).outcomes;
  const allow = [{ urn: resource.urn, finding: id, cause: offer.cause, reason: "CHG-42" }];
  t.deepEqual((await destroying({ deployed: UNORDERED, config: { [rule]: { allow } } })).verdict, [
    own("cluster-first", "waived"),
  ]);
});
