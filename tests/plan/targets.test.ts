import test from "ava";
import { awsAuthMap, k8sProvider, resource, testCases } from "../support/replay";

const USER = resource("aws:iam/user:User", "user", {}, { dependencies: [awsAuthMap("").urn] });
const DEPLOYED = [k8sProvider(), awsAuthMap("[]"), USER];
const removedWith = (title, expected, ...args) => [
  title,
  DEPLOYED,
  [k8sProvider()],
  expected,
  { args: ["preview", ...args] },
];

testCases(test, "aws-auth-not-deleted", [
  removedWith("--target names it", /deletes/, "--target", awsAuthMap("").urn),
  removedWith("a pattern names it", /deletes/, "--target", "urn:pulumi:*::infra::**::au*"),
  removedWith("one star stops at a colon", false, "--target", "urn:pulumi:*::auth"),
  removedWith("it depends on a target", /deletes/, "--target", k8sProvider().urn, "--target-dependents"),
  removedWith("--exclude names it", false, "--exclude", awsAuthMap("").urn),
  removedWith("something excluded depends on it", false, "--exclude", USER.urn),
  removedWith("only its provider is excluded", /deletes/, "--exclude", k8sProvider().urn),
  removedWith(
    "it depends on something excluded",
    false,
    "--exclude",
    k8sProvider().urn,
    "--exclude-dependents",
  ),
]);
