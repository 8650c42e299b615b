import test from "ava";
import {
  eksCluster,
  k8sProvider,
  on,
  replay,
  resource,
  testCases,
  UNKNOWN,
  warns,
} from "../../support/replay";
import { says } from "../../support/says";

const CURRENT = k8sProvider({ version: "4.32.0" });
const STORED = { uid: "1", resourceVersion: "7" };

function claim(labels, live = {}) {
  const inputs = { metadata: { name: "data", namespace: "web", labels }, spec: { volumeName: "disk" } };
  return resource("kubernetes:core/v1:PersistentVolumeClaim", "data", inputs, {
    id: "web/data",
    ...on(CURRENT),
    opts: { deleteBeforeReplace: true },
    outputs: { ...inputs, metadata: { ...inputs.metadata, ...live } },
  });
}

// Up to provider 4.28 the real preview of such a replacement fails by itself.
function database(serviceName, annotations = {}) {
  const spec = {
    serviceName,
    volumeClaimTemplates: [{ metadata: { name: "data" } }],
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
  };
  const inputs = { metadata: { name: "db", namespace: "web", annotations }, spec };
  return [
    CURRENT,
    resource("kubernetes:apps/v1:StatefulSet", "db", inputs, { id: "web/db", ...on(CURRENT) }),
  ];
}
const ORPHAN = { "pulumi.com/deletionPropagationPolicy": "orphan" };

const object = (type, name, spec?) =>
  resource(`kubernetes:${type}`, name, { metadata: { name }, spec }, on(CURRENT));
const disk = (persistentVolumeReclaimPolicy) =>
  object("core/v1:PersistentVolume", "disk", { persistentVolumeReclaimPolicy });
const release = (resourceNames) =>
  resource(
    "kubernetes:helm.sh/v3:Release",
    "db",
    { name: "db", namespace: "web" },
    { ...on(CURRENT), id: "web/db", outputs: { resourceNames } },
  );

testCases(test, "k8s-data-not-lost", [
  ["a StatefulSet is replaced", database("db"), database("store"), says("volumes")],
  ["it is deployed to leave what it owns", database("db", ORPHAN), database("store", ORPHAN), false],
  ["that comes only with the change", database("db"), database("store", ORPHAN), says("volumes")],
  [
    "from provider 4.29, an edited claim has no dry run",
    [CURRENT, claim({ team: "a" }, STORED)],
    [CURRENT, claim({ team: "b" })],
    warns(says("claim", "PersistentVolumeClaim", '"data"')),
  ],
  ["it has one", [CURRENT, claim({ team: "a" }, STORED)], [CURRENT, claim({ team: "b" }, STORED)], false],
  [
    "a volume turns from Retain to Delete as its claim goes",
    [CURRENT, disk("Retain"), claim({})],
    [CURRENT, disk("Delete")],
    says("claim"),
  ],
  [
    "a release that holds the Namespace goes",
    [CURRENT, release({ "Namespace/v1": ["web"] }), claim({})],
    [CURRENT, claim({})],
    says("contents", "PersistentVolumeClaim", '"data"'),
  ],
  [
    "a Namespace goes with a release's StatefulSet",
    [CURRENT, object("core/v1:Namespace", "web"), release({ "StatefulSet.apps/apps/v1": ["web/db"] })],
    [CURRENT],
    says("contents", '"web"', '"db"'),
  ],
  [
    "a CRD goes whose objects may be in other stacks",
    [
      CURRENT,
      object("apiextensions.k8s.io/v1:CustomResourceDefinition", "pools.acme.io", {
        group: "acme.io",
        names: { kind: "Pool" },
      }),
    ],
    [CURRENT],
    warns(says("contents")),
  ],
]);

const KEY = { encryptionConfig: { provider: { keyArn: "arn:aws:kms:us-west-2:111122223333:key/a" } } };

testCases(test, "k8s-data-not-lost", [
  [
    "a claim goes while its cluster only may be replaced",
    [eksCluster(KEY), CURRENT, claim({})],
    [eksCluster({ encryptionConfig: UNKNOWN }), CURRENT],
    says("claim"),
  ],
  [
    "and while it is sure to be",
    [eksCluster(), CURRENT, claim({})],
    [eksCluster({ name: "next" }), CURRENT],
    false,
  ],
  [
    "a Namespace goes, in which a release of another has objects",
    [CURRENT, object("core/v1:Namespace", "tools"), release({ "Service/v1": ["tools/db"] })],
    [CURRENT, release({ "Service/v1": ["tools/db"] })],
    says("contents", '"tools"', '"db"'),
  ],
  [
    "a StatefulSet goes as another comes",
    database("db").map(withoutRetention),
    database("db")
      .map(withoutRetention)
      .map((each, at) => (at ? renamedTo("store", each) : each)),
    says("volumes"),
  ],
]);

function withoutRetention(each) {
  delete each.inputs.spec?.persistentVolumeClaimRetentionPolicy;
  return each;
}

function renamedTo(name, { type, inputs, provider }) {
  return resource(type, name, { ...inputs, metadata: { ...inputs.metadata, name } }, { provider });
}

test.serial("k8s-data-not-lost: a deletion's fix has only the advice that fits", async (t) => {
  const fixOf = async (only, deployed, program) =>
    (await replay({ deployed, program, only })).outcomes[0].fix;
  const other = object("core/v1:PersistentVolumeClaim", "other");
  t.regex(
    await fixOf("k8s-data-not-lost", [CURRENT, claim({})], [CURRENT]),
    /^(?!.*alias).*snapshot.*retainOnDelete/,
  );
  t.notRegex(await fixOf("k8s-data-not-lost", [CURRENT, claim({})], [CURRENT, other]), /alias/);
  const queue = (name) => resource("aws:sqs/queue:Queue", name, { delaySeconds: 5 });
  const config = { "listed-resources-stay": { resources: ["aws:sqs:Queue"] } };
  t.regex(
    (await replay({ deployed: [queue("blue")], program: [queue("green")], config })).text,
    /give it an alias/,
  );
  const group = resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod" });
  t.is(
    await fixOf("nodes-not-lost", [eksCluster(), group], [eksCluster()]),
    "if that was not meant, put it back. To remove it, first deploy the nodes that take over its pods.",
  );
});
