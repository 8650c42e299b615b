import test from "ava";
import { k8sProvider, on, resource, testCases, warns } from "../../support/replay";

const CURRENT = k8sProvider({ version: "4.32.0" });
const STORED = { uid: "1", resourceVersion: "7" };

function claim(labels, live = {}) {
  const inputs = { metadata: { name: "data", namespace: "web", labels }, spec: { volumeName: "disk" } };
  return resource("kubernetes:core/v1:PersistentVolumeClaim", "data", inputs, {
    ...{ id: "web/data", ...on(CURRENT), opts: { deleteBeforeReplace: true } },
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

testCases(test, "k8s-data-not-lost", [
  ["a StatefulSet is replaced", database("db"), database("store"), /retention policy deletes its volumes/],
  ["it is deployed to leave what it owns", database("db", ORPHAN), database("store", ORPHAN), false],
  ["that comes only with the change", database("db"), database("store", ORPHAN), /deletes its volumes/],
  [
    "from provider 4.29, an edited claim has no dry run",
    [CURRENT, claim({ team: "a" }, STORED)],
    [CURRENT, claim({ team: "b" })],
    warns(
      /Could not tell whether this update replaces PersistentVolumeClaim "data". If so: .*the volume and its data/,
    ),
  ],
  ["it has one", [CURRENT, claim({ team: "a" }, STORED)], [CURRENT, claim({ team: "b" }, STORED)], false],
]);
