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

testCases(test, "k8s-data-not-lost", [
  [
    "from provider 4.29, an edited claim has no dry run",
    [CURRENT, claim({ team: "a" }, STORED)],
    [CURRENT, claim({ team: "b" })],
    warns(/Could not tell whether this update replaces "data". If so: .*the volume and its data/),
  ],
  ["it has one", [CURRENT, claim({ team: "a" }, STORED)], [CURRENT, claim({ team: "b" }, STORED)], false],
]);
