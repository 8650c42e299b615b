// What the live cluster shows, under the policy of each check. A stand-in plays the API server here.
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
  READS_LOGIN,
  release,
  SERVICE,
  webhook,
} from "../../evaluation/fixtures";
import { admin, mapRoles, nodeMapping, roleArn } from "../../support/building-blocks";
import { awsAuthMap, eksCluster, k8sProvider, replay, resource } from "../../support/replay";
import { assertSays, says } from "../../support/says";

const RULE = "live-cluster-readable";

/** `expected` is `<policy> <id> <status>` for each outcome, and then the data in their text. */
function testCase(title, before, after, cluster, expected: string[], data: string[] = [], settings = {}) {
  test.serial(`${RULE}: ${title}`, async (t) => {
    const { outcomes, text, warnings } = await replay({
      deployed: [...BASE, ...before],
      program: [...BASE, ...after],
      cluster: Array.isArray(cluster) ? { objects: cluster } : cluster,
      ...settings,
    });
    const printed = [text, ...warnings].join("\n");
    t.deepEqual(
      outcomes.map(({ rule, id, status }) => `${rule} ${id.split(":")[0]} ${status}`).sort(),
      expected,
      printed,
    );
    if (data.length > 0) assertSays(t, says(outcomes[0].id.split(":")[0], ...data), printed, outcomes);
  });
}

const SHOP = declared(manifest("v1", "Namespace", "shop"));
const claim = (spec = {}, more = {}) =>
  manifest("v1", "PersistentVolumeClaim", "ledger", {
    spec: { resources: { requests: { storage: "100Gi" } }, ...spec },
    ...more,
  });
const AUTOMATIC = [
  manifest("v1", "ServiceAccount", "default"),
  manifest("v1", "ConfigMap", "kube-root-ca.crt"),
];
const LOSES_CONTENTS = ["k8s-data-not-lost contents reported"];
const MAY_LOSE_CONTENTS = "k8s-data-not-lost contents warned";
const UNREAD = `${RULE} unread warned`;

/** The fixtures' one ConfigMap is in this namespace. */
const inShop = (deployed, program = []) => ({
  deployed: [...BASE.slice(0, 2), ...deployed],
  program: [...BASE.slice(0, 2), ...program],
});

testCase(
  "a Namespace holds Argo CD's claim",
  [],
  [],
  [...AUTOMATIC, byArgo(claim())],
  LOSES_CONTENTS,
  [
    'This update deletes Namespace "shop", which holds PersistentVolumeClaim "ledger" (100Gi), deployed by Argo CD application "payments".',
  ],
  inShop([SHOP]),
);
testCase(
  "a Namespace holds an operator's object",
  [],
  [],
  [manifest("example.com/v1", "Widget", "one")],
  LOSES_CONTENTS,
  ['Widget "one"'],
  inShop([SHOP]),
);
testCase("a Namespace holds only what Kubernetes puts there", [], [], AUTOMATIC, [], [], inShop([SHOP]));
testCase(
  "a Namespace holds a Secret, whose owner is not seen",
  [],
  [],
  [manifest("v1", "Secret", "tls")],
  [MAY_LOSE_CONTENTS],
  ['Secret "tls"'],
  inShop([SHOP]),
);
testCase(
  "a Namespace seems empty, and its Secrets cannot be listed",
  [],
  [],
  { objects: AUTOMATIC, refuses: ["secrets"] },
  [MAY_LOSE_CONTENTS, UNREAD],
  ['"resources":["secrets"]'],
  inShop([SHOP]),
);
testCase(
  "a Namespace goes, and the cluster cannot be reached",
  [],
  [],
  null,
  [MAY_LOSE_CONTENTS, UNREAD],
  [],
  inShop([SHOP]),
);
testCase(
  "a Namespace goes with all that is in it",
  [],
  [],
  [
    manifest("v1", "Secret", "login"),
    SERVICE,
    manifest("example.com/v1", "Part", "own", {
      metadata: { ownerReferences: [{ apiVersion: "v1", kind: "Service", name: "web" }] },
    }),
  ],
  [],
  [],
  inShop([SHOP, LOGIN, release("shop", [SERVICE])]),
);

const CRD = declared(
  manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
    spec: { group: "example.com", names: { kind: "Widget" } },
  }),
);
const ofFlux = { metadata: { labels: { "kustomize.toolkit.fluxcd.io/name": "apps" } } };
testCase(
  "a CRD has Flux's object",
  [CRD],
  [],
  [manifest("example.com/v1", "Widget", "one", ofFlux)],
  LOSES_CONTENTS,
  ['Flux kustomization "apps"'],
);
testCase("a CRD has no object", [CRD], [], [manifest("example.com/v1", "Gadget", "one")], []);

const LOSES_OBJECT = ["workloads-keep-dependencies object reported"];
const ownedBy = (kind) => ({ ownerReferences: [{ apiVersion: "example.com/v1", kind, name: "db" }] });
const pod = (metadata) => manifest("v1", "Pod", "db-1", { metadata, spec: READS_LOGIN.spec.template.spec });
const DATABASE = declared(manifest("example.com/v1", "Database", "db"));
testCase("an operator's pod uses a Secret", [LOGIN], [], [pod(ownedBy("Database"))], LOSES_OBJECT, [
  'Pod "db-1" in namespace "shop" (deployed by Database "db")',
]);
testCase("that pod goes with its owner", [LOGIN, DATABASE], [], [pod(ownedBy("Database"))], []);
testCase(
  "a Deployment that this update removes too is no user",
  [LOGIN, declared(READS_LOGIN), declared(deployment("other"))],
  [declared(deployment("other"))],
  [READS_LOGIN],
  [],
);
testCase(
  "a user that a stack has too is named once",
  [LOGIN, declared(READS_LOGIN)],
  [declared(READS_LOGIN)],
  [READS_LOGIN],
  LOSES_OBJECT,
  ['which Deployment "web" uses'],
);

for (const title of [
  "a role goes",
  "a class goes",
  "a PriorityClass goes",
  "a StorageClass goes",
  "a RuntimeClass goes",
  "the load balancer controller goes",
])
  testCase(`${title}, and the cluster shows no user`, HARMS[title].before, [], [deployment("web")], []);
testCase(
  "a role goes, and accounts cannot be listed",
  HARMS["a role goes"].before,
  [],
  { refuses: ["serviceaccounts"] },
  [UNREAD, "workloads-keep-dependencies role warned"],
);
const DEFAULT_CLASS = {
  metadata: { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
};
testCase(
  "the default StorageClass goes",
  [declared(manifest("storage.k8s.io/v1", "StorageClass", "gp3", DEFAULT_CLASS))],
  [],
  [],
  ["workloads-keep-dependencies class warned"],
);

const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/ABC";
const OIDC = resource(
  "aws:iam/openIdConnectProvider:OpenIdConnectProvider",
  "oidc",
  { url: `https://${ISSUER}` },
  { id: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
);
testCase(
  "an OIDC provider goes under a role that no stack has",
  [OIDC],
  [],
  HARMS["a role goes"].users.map(byArgo),
  ["oidc-provider-not-lost lost reported"],
  ['Deployment "web"'],
);
testCase("an OIDC provider goes, and no account has a role", [OIDC], [], [deployment("web")], []);

const addon = (addonName) => resource("aws:eks/addon:Addon", addonName, { clusterName: "prod", addonName });
const volume = (driver, persistentVolumeReclaimPolicy = "Delete") =>
  manifest("v1", "PersistentVolume", "disk", { spec: { csi: { driver }, persistentVolumeReclaimPolicy } });
const BOUND = claim({ volumeName: "disk" });
const UNINSTALLS = ["core-addon-not-removed removed reported"];
testCase(
  "a driver goes under its volume",
  [addon("aws-ebs-csi-driver")],
  [],
  [BOUND, volume("ebs.csi.aws.com")],
  UNINSTALLS,
  ['"ledger"'],
);
testCase(
  "a driver goes, and the volumes are another's",
  [addon("aws-efs-csi-driver")],
  [],
  [BOUND, volume("ebs.csi.aws.com")],
  [],
);
testCase(
  "an add-on's own pods do not stand in for it",
  [addon("coredns")],
  [],
  [deployment("coredns")],
  UNINSTALLS,
);
testCase(
  "Karpenter goes under a NodePool",
  [controller("karpenter")],
  [],
  [manifest("karpenter.sh/v1", "NodePool", "general", { metadata: { namespace: undefined } })],
  UNINSTALLS,
  ['"general"'],
);

const CHART = release("gate", [SERVICE]);
const API = manifest("apiregistration.k8s.io/v1", "APIService", "v1.metrics", {
  spec: { service: { namespace: "shop", name: "web" } },
});
testCase(
  "a release goes under a webhook that fails closed",
  [CHART],
  [],
  [webhook()],
  ["traffic-keeps-backends webhook reported"],
);
testCase(
  "and under an APIService",
  [CHART],
  [],
  [API],
  ["traffic-keeps-backends webhook reported"],
  ['"v1.metrics"'],
);
testCase(
  "a webhook that fails open needs no backend",
  [CHART],
  [],
  [webhook({ failurePolicy: "Ignore" })],
  [],
);
testCase(
  "a release's own webhook goes with it",
  [release("gate", [SERVICE, webhook()])],
  [],
  [SERVICE, webhook()],
  [],
);

testCase(
  "a claim has bound since it was deployed",
  [declared(claim())],
  [],
  [BOUND],
  ["k8s-data-not-lost claim reported"],
);
testCase("a claim is still Pending", [declared(claim())], [], [claim()], []);
testCase(
  "a claim's volume has been set to Retain",
  [declared(BOUND)],
  [],
  [BOUND, volume("ebs.csi.aws.com", "Retain")],
  [],
);

const atVersion = (version, nodes = "1.30") => [
  eksCluster({ version }),
  BASE[1],
  resource("aws:eks/nodeGroup:NodeGroup", "workers", {
    clusterName: "prod",
    nodeGroupName: "workers",
    version: nodes,
  }),
];
const upgrade = (...program: [string, string?]) => ({
  deployed: atVersion("1.30"),
  program: atVersion(...program),
});
const node = (minor) =>
  manifest("v1", "Node", "ip-10-0-0-1", {
    status: { nodeInfo: { kubeletVersion: `v1.${minor}.4-eks-abc` } },
  });
testCase(
  "an upgrade leaves a node too far behind",
  [],
  [],
  [node(27)],
  ["cluster-upgrade-safe behind reported"],
  ['"ip-10-0-0-1"'],
  upgrade("1.31"),
);
testCase("an upgrade keeps its nodes within the skew", [], [], [node(28)], [], [], upgrade("1.31"));
const BUDGET = manifest("policy/v1", "PodDisruptionBudget", "web", {
  spec: { minAvailable: 2, selector: { matchLabels: { app: "web" } } },
});
const replicas = (count) => ({ ...deployment("web"), spec: { ...deployment("web").spec, replicas: count } });
testCase(
  "nodes roll under a budget that allows no eviction",
  [],
  [],
  [byArgo(BUDGET), replicas(2)],
  ["cluster-upgrade-safe budget reported"],
  ['"payments"'],
  upgrade("1.31", "1.31"),
);
testCase("the real replicas leave that budget room", [], [], [BUDGET, replicas(3)], [], [], {
  deployed: [...atVersion("1.30"), declared(replicas(2))],
  program: [...atVersion("1.31", "1.31"), declared(replicas(2))],
});

const mutable = k8sProvider({ enableConfigMapMutable: "true" }, "k8s", { dependencies: [BASE[0].urn] });
const writes = (before, after, provider = mutable) => ({
  deployed: [BASE[0], provider, ...(before ? [awsAuthMap(mapRoles(...before))] : [])],
  program: [BASE[0], provider, ...(after ? [awsAuthMap(mapRoles(...after))] : [])],
});
const liveMap = (...mappings) => [
  manifest("v1", "ConfigMap", "aws-auth", {
    metadata: { namespace: "kube-system" },
    data: { mapRoles: mapRoles(...mappings) },
  }),
];
const [OPS, CI, SRE] = ["ops", "ci", "sre"].map((name) => admin(name));
const KARPENTER = nodeMapping(roleArn("karpenter"));
const DROPS = ["aws-auth-keeps-nodes unmanaged reported"];
testCase(
  "a write drops what eksctl has mapped",
  [],
  [],
  liveMap(OPS, KARPENTER),
  DROPS,
  [`{"rolearn":"${roleArn("karpenter")}"`, "system:nodes"],
  writes([OPS], [OPS, CI]),
);
testCase(
  "a write drops what a person has mapped",
  [],
  [],
  liveMap(OPS, SRE),
  DROPS,
  [roleArn("sre")],
  writes([OPS], [OPS, CI]),
);
testCase("a write keeps that mapping", [], [], liveMap(OPS, SRE), [], [], writes([OPS], [OPS, CI, SRE]));
testCase(
  "a write drops a mapping of the program's own",
  [],
  [],
  liveMap(OPS, CI),
  [],
  [],
  writes([OPS, CI], [OPS]),
);
testCase(
  "a map that was deleted by hand is replaced: a repair",
  [],
  [],
  [],
  [],
  [],
  writes([OPS], [OPS, CI], BASE[1]),
);
testCase(
  "a map that is still there is replaced",
  [],
  [],
  liveMap(OPS),
  ["aws-auth-not-replaced data reported"],
  [],
  writes([OPS], [OPS, CI], BASE[1]),
);
testCase(
  "a proxy's 404 proves no deletion",
  [],
  [],
  { intercept: () => ({ status: 404 }) },
  ["aws-auth-not-replaced data reported", UNREAD],
  [],
  writes([OPS], [OPS, CI], BASE[1]),
);
testCase("a map that was deleted by hand leaves the program", [], [], [], [], [], writes([OPS], undefined));

const answersDryRun = (status, field?) => ({
  intercept: ({ dryRun }) =>
    dryRun && { status, body: { details: { causes: [{ field, message: "a value" }] } } },
});
const upgradesTo = (object, old = deployment("web")): [any[], any[]] => [
  [release("shop", [old])],
  [release("shop", [object])],
];
const EDITED = deployment("web", {}, { image: "web:2" });
testCase(
  "a dry run refuses what a release now renders",
  ...upgradesTo(EDITED),
  answersDryRun(422, "spec.template.spec.containers[0].name"),
  ["helm-upgrade-safe refused reported"],
  ["spec.template.spec.containers "],
);
testCase("a dry run takes it", ...upgradesTo(EDITED), answersDryRun(200), []);
testCase("an identity that may not write has no dry run", ...upgradesTo(EDITED), [], []);
testCase(
  "a dry run settles a field that the cluster may have filled in",
  ...upgradesTo(claim({ storageClassName: "gp3" }), claim()),
  answersDryRun(200),
  [],
);

const MANY = ["a", "b", "c", "d"].map((name) => deployment(name));
const failsOnce = (status, isDue) => {
  let hasFailed = false;
  return ({ path }) =>
    isDue(path) && !hasFailed ? ((hasFailed = true), { status, retryAfterSeconds: 0.01 }) : undefined;
};
testCase(
  "a user on the last page is found after an expired page token",
  [LOGIN],
  [],
  { objects: [...MANY, READS_LOGIN], intercept: failsOnce(410, (path) => path.includes("continue=4")) },
  LOSES_OBJECT,
);
testCase(
  "and after a 429",
  [LOGIN],
  [],
  { objects: [READS_LOGIN], intercept: failsOnce(429, (path) => path.includes("deployments")) },
  LOSES_OBJECT,
);
testCase(
  "429 without end is a gap",
  [LOGIN],
  [],
  { intercept: () => ({ status: 429, retryAfterSeconds: 0.01 }) },
  [UNREAD],
  ["429"],
);
const ENDLESS = { metadata: { continue: "more" }, items: Array(50_000).fill(null) };
testCase(
  "a list without end is a gap",
  [LOGIN],
  [],
  { intercept: ({ path }) => path.includes("/pods") && { status: 200, body: ENDLESS } },
  [UNREAD],
  ["200000"],
);

test.serial(
  `${RULE}: a routine preview makes no request, and nor does any with the policy off`,
  async (t) => {
    const requestsOf = async (deployed, program, config?) => {
      const requests = [];
      await replay({
        deployed: [...BASE, ...deployed],
        program: [...BASE, ...program],
        cluster: { requests },
        config,
      });
      return requests.length;
    };
    const stack = (image, level) => [
      awsAuthMap(mapRoles(OPS)),
      declared(deployment("web", {}, { image })),
      declared(manifest("v1", "ConfigMap", "settings", { data: { level } })),
    ];
    t.is(await requestsOf(stack("web:1", "info"), [...stack("web:2", "debug"), LOGIN]), 0);
    t.is(await requestsOf([LOGIN], [], { [RULE]: "disabled" }), 0);
    t.not(await requestsOf([LOGIN], []), 0);
  },
);
