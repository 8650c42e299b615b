import test from "ava";
import { eksCluster, resource, testCases, UNKNOWN } from "../../support/replay";
import { says } from "../../support/says";

const arn = "arn:aws:kms:us-west-2:111122223333:key/1";
const encrypted = eksCluster({ encryptionConfig: { provider: { keyArn: arn } } });
const key = (inputs = {}) =>
  resource("aws-native:kms:Key", "key", inputs, { id: "1", outputs: { ...inputs, arn } });

testCases(test, "encryption-key-not-lost", [
  [
    "aws-native: the key states its default keySpec",
    [key(), encrypted],
    [key({ keySpec: "SYMMETRIC_DEFAULT" }), encrypted],
    false,
  ],
  ["aws-native: the key goes", [key(), encrypted], [encrypted], says("deleted")],
  [
    "the cluster may be replaced, and its key goes",
    [key(), encrypted],
    [eksCluster({ encryptionConfig: UNKNOWN })],
    says("deleted"),
  ],
  [
    "the cluster is retained as it is replaced, and its key goes",
    [key(), { ...encrypted, retainOnDelete: true }],
    [eksCluster({ name: "next" })],
    says("deleted"),
  ],
  [
    "the cluster is replaced, and its key goes with it",
    [key(), encrypted],
    [eksCluster({ name: "next" })],
    false,
  ],
]);
