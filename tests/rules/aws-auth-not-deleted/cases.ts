import test from "ava";
import { awsAuthMap, k8sProvider, testCases } from "../../support/replay";

const copy = (uid, more = {}) =>
  awsAuthMap("[]", { outputs: { data: { mapRoles: "[]" }, metadata: { uid } }, ...more });
const PROGRAM = [k8sProvider(), copy("1")];

testCases(test, "aws-auth-not-deleted", [
  ["an old copy is the same object", [...PROGRAM, copy("1", { delete: true })], PROGRAM, /old copy/],
  [
    "an old copy is on the cluster that it has left",
    [...PROGRAM, copy("2", { delete: true })],
    PROGRAM,
    false,
  ],
  [
    "an old copy is retained",
    [...PROGRAM, copy("1", { delete: true, retainOnDelete: true })],
    PROGRAM,
    false,
  ],
  [
    "a failed replacement has already deleted it",
    [k8sProvider(), copy("1", { pendingReplacement: true })],
    [k8sProvider()],
    false,
  ],
]);
