import test from "ava";
import { eksCluster, resource, testCases } from "../../support/replay";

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
  ["aws-native: the key goes", [key(), encrypted], [encrypted], /deletes the key that encrypts cluster/],
]);
