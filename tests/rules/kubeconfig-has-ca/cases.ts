import test from "ava";
import {
  EKS_SERVER,
  eksCluster,
  eksKubeconfig,
  k8sProvider,
  resource,
  testCases,
} from "../../support/replay";
import { SOME_CA } from "../../support/tiers";
import { says } from "../../support/says";

const NO_CA = eksKubeconfig({ "certificate-authority-data": undefined });
const given = (kubeconfig, more = {}) => [k8sProvider({ kubeconfig, ...more })];
const withSpare = () => {
  const config = JSON.parse(eksKubeconfig());
  config.clusters.push({ name: "spare", cluster: { server: EKS_SERVER } });
  config.contexts.push({ name: "spare", context: { cluster: "spare" } });
  return config;
};
const native = (outputs) => [eksCluster({}, { outputs }, "aws-native:eks:Cluster")];

testCases(test, "kubeconfig-has-ca", [
  [
    "the key is misspelt",
    [],
    given(eksKubeconfig({ "certificate-authority-data": undefined, certificateAuthorityData: SOME_CA })),
    says("no-ca"),
  ],
  [
    "the CA is encoded twice",
    [],
    given(eksKubeconfig({ "certificate-authority-data": btoa(SOME_CA) })),
    says("invalid"),
  ],
  ["an unused entry has none", [], given(withSpare()), false],
  ["the context input picks that entry", [], given(withSpare(), { context: "spare" }), says("no-ca", "x509")],
  ["the cluster input picks that entry", [], given(withSpare(), { cluster: "spare" }), says("no-ca", "x509")],
  ["the kubeconfig is ambient", [], given(undefined), false],
  ["an audit cannot decrypt it", [], given("[secret]"), false, { mode: "audit" }],
  ["an object was turned into text", [], given("[object Object]"), says("invalid")],
  [
    "VpcCni has none",
    [],
    [resource("eks:index:VpcCni", "cni", { kubeconfig: NO_CA })],
    says("no-ca", '"cni"'),
  ],
  [
    "eks.Cluster exports one with none",
    [],
    [resource("eks:index:Cluster", "prod", {}, { outputs: { core: { kubeconfig: JSON.parse(NO_CA) } } })],
    says("no-ca", '"prod"'),
  ],
  ["the state of an aws-native cluster has none", native({}), native({}), says("state")],
  [
    "the state of an aws-native cluster has one",
    native({ certificateAuthorityData: SOME_CA }),
    native({}),
    false,
  ],
  ["an update brings it back", [eksCluster({}, { outputs: {} })], [eksCluster({ version: "1.33" })], false],
]);
