import test from "ava";
import { mapRoles, nodeMapping, roleArn } from "../../support/building-blocks";
import { mode } from "../../support/changes/world";
import { awsAuthMap, eksCluster, k8sProvider, on, replay, resource, testCases } from "../../support/replay";
import { says } from "../../support/says";

const RULE = "nodes-keep-access";
const nodeClass = resource(
  "kubernetes:karpenter.k8s.aws/v1:EC2NodeClass",
  "class",
  { metadata: { name: "class" }, spec: { role: "nodes" } },
  on(k8sProvider()),
);
const nodesOn = (authenticationMode) => [
  eksCluster(mode(authenticationMode, true)),
  k8sProvider(),
  nodeClass,
];
const entry = resource("aws:eks/accessEntry:AccessEntry", "nodes", {
  clusterName: "prod",
  principalArn: roleArn("nodes"),
  type: "EC2_LINUX",
});

testCases(test, RULE, [
  ["an audit lists nodes with no access", [], nodesOn("API"), says("entry"), { mode: "audit" }],
  ["and not those with an entry", [], [...nodesOn("API"), entry], false, { mode: "audit" }],
]);

test.serial(
  `${RULE}: its finding is left out only under one that blocks as well, or is waived`,
  async (t) => {
    const map = awsAuthMap(mapRoles(nodeMapping(roleArn("nodes"))));
    const speakersWith = async (other) => {
      const config = {
        [RULE]: "mandatory",
        "aws-auth-not-deleted": other,
        "teardown-order-safe": "disabled",
      };
      const { findings } = await replay({
        deployed: [...nodesOn("CONFIG_MAP"), map],
        program: nodesOn("CONFIG_MAP"),
        config,
      });
      return findings.map(({ policy }) => policy);
    };
    t.deepEqual(await speakersWith("mandatory"), ["aws-auth-not-deleted"]);
    t.deepEqual(await speakersWith({ allow: [{ urn: map.urn, reason: "planned" }] }), []);
    t.deepEqual(await speakersWith("advisory"), ["aws-auth-not-deleted", RULE]);
    t.deepEqual(await speakersWith("disabled"), [RULE]);
  },
);
