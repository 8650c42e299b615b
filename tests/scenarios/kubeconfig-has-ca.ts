import { dump } from "js-yaml";
import {
  ca,
  cluster,
  file,
  kubeconfig,
  kubeconfigObject,
  kubeconfigOf,
  later,
  plainCluster,
  provider,
  pulumi,
} from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "kubeconfig-has-ca";
const NO_CA = { "certificate-authority-data": undefined };
const EKS = { server: "https://0123456789abcdef.gr7.us-west-2.eks.amazonaws.com" };
const onCluster = (entry) => provider({ kubeconfig: kubeconfigOf(plainCluster(), entry) });
const loseCa = (stack) =>
  stack.editState(
    (resources) =>
      (resources.find(({ type }) => type === "aws:eks/cluster:Cluster").outputs.certificateAuthority = {}),
  );

export const scenarios: Record<string, Scenario> = {
  "the endpoint of this stack's cluster has no CA": {
    before: () => plainCluster(),
    after: () => onCluster(NO_CA),
    findings: { [RULE]: /absent, empty or misspelt/ },
    fix: () => onCluster({}),
  },
  "insecure-skip-tls-verify stands in its place": {
    before: () => plainCluster(),
    after: () => onCluster({ ...NO_CA, "insecure-skip-tls-verify": true }),
    findings: { [RULE]: /remove insecure-skip-tls-verify/ },
  },
  "an EKS endpoint has no CA, in a secret": {
    only: "stand-ins",
    after: () =>
      provider({
        kubeconfig: pulumi.secret(dump(kubeconfigObject({ ...EKS, "certificate-authority-data": "" }))),
      }),
    findings: { [RULE]: /x509/ },
  },
  "an EKS endpoint has no CA, in a file beside the program": {
    only: "stand-ins",
    after: () => provider({ kubeconfig: file("kubeconfig.json", kubeconfig({ ...EKS, ...NO_CA })) }),
    findings: { [RULE]: /x509/ },
  },
  "the text does not parse": {
    after: () => provider({ kubeconfig: "clusters:\n- name: a\n  cluster: {server: [\nusers: }" }),
    findings: { [RULE]: /does not load: line 4: / },
  },
  "the path cannot be read": {
    after: () => provider({ kubeconfig: "missing/kubeconfig" }),
    prints: /warning: .*eks-guard: kubeconfig-has-ca: .* cannot be read \(ENOENT\)/,
  },
  "it has a CA file": {
    before: () => plainCluster(),
    after: () =>
      onCluster({ ...NO_CA, "certificate-authority": file("ca.pem", Buffer.from(ca(), "base64")) }),
  },
  "it is unknown": { after: () => provider({ kubeconfig: later(kubeconfig(NO_CA)) }) },
  "another endpoint has no CA": { after: () => provider({ kubeconfig: kubeconfig(NO_CA) }) },
  "state has lost the cluster's CA": {
    before: () => cluster(),
    meanwhile: loseCa,
    after: () => cluster(),
    findings: {
      [RULE]: /the state of cluster "prod" has no certificate authority[^]*pulumi refresh/,
      "aws-auth-not-replaced": /the state of cluster "prod" has no certificate authority/,
      "k8s-provider-not-replaced": /pulumi refresh/,
      "k8s-object-not-lost": /pulumi refresh/,
    },
    fix: () => cluster(),
    fixOptions: { flags: ["--refresh"] },
  },
};
