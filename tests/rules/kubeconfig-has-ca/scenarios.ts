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
} from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "kubeconfig-has-ca";
const NO_CA = { "certificate-authority-data": undefined };
const EKS = { server: "https://0123456789abcdef.gr7.us-west-2.eks.amazonaws.com" };
const onCluster = (entry) => provider({ kubeconfig: kubeconfigOf(plainCluster(), entry) });
const loseCa = (stack) =>
  stack.editState(
    (resources) =>
      (resources.find(({ type }) => type === "aws:eks/cluster:Cluster").outputs.certificateAuthority = {}),
  );

const faulty = (text, reason): Scenario => ({
  standInsOnly: true,
  after: () => provider({ kubeconfig: text() }),
  findings: { [RULE]: reason },
  fix: () => provider(),
});

export const scenarios: Record<string, Scenario> = {
  "the endpoint of this stack's cluster has no CA": {
    before: plainCluster,
    after: () => onCluster(NO_CA),
    findings: { [RULE]: says("no-ca") },
    fix: () => onCluster({}),
  },
  "insecure-skip-tls-verify stands in its place": {
    before: plainCluster,
    after: () => onCluster({ ...NO_CA, "insecure-skip-tls-verify": true }),
    findings: { [RULE]: says("no-ca") },
    fix: () => onCluster({}),
  },
  "an EKS endpoint has no CA, in a secret": {
    standInsOnly: true,
    after: () =>
      provider({
        kubeconfig: pulumi.secret(dump(kubeconfigObject({ ...EKS, "certificate-authority-data": "" }))),
      }),
    findings: { [RULE]: says("no-ca", "x509") },
    fix: () => provider({ kubeconfig: kubeconfig(EKS) }),
  },
  "an EKS endpoint has no CA, in a file beside the program": {
    standInsOnly: true,
    after: () => provider({ kubeconfig: file("kubeconfig.json", kubeconfig({ ...EKS, ...NO_CA })) }),
    findings: { [RULE]: says("no-ca", "x509") },
    fix: () => provider({ kubeconfig: kubeconfig(EKS) }),
  },
  "the text does not parse": {
    after: () => provider({ kubeconfig: "clusters:\n- name: a\n  cluster: {server: [\nusers: }" }),
    findings: { [RULE]: says("invalid", "4") },
    fix: () => provider(),
  },
  "the path cannot be read": {
    after: () => provider({ kubeconfig: "missing/kubeconfig" }),
    warns: { [RULE]: says("unread", "ENOENT") },
    fix: () => provider({ kubeconfig: file("kubeconfig.json", kubeconfig()) }),
  },
  "it has a CA file": {
    before: plainCluster,
    after: () =>
      onCluster({ ...NO_CA, "certificate-authority": file("ca.pem", Buffer.from(ca(), "base64")) }),
  },
  "it is unknown": { after: () => provider({ kubeconfig: later(kubeconfig(NO_CA)) }) },
  "another endpoint has no CA": { after: () => provider({ kubeconfig: kubeconfig(NO_CA) }) },
  "state has lost the cluster's CA": {
    inProcess: false,
    before: cluster,
    meanwhile: loseCa,
    after: () => cluster(),
    findings: {
      [RULE]: says("state", '"prod"'),
      "aws-auth-not-replaced": says("created-first", '"prod"'),
      "k8s-provider-not-replaced": /pulumi refresh/,
      "k8s-object-not-lost": /pulumi refresh/,
    },
    fix: () => cluster(),
    fixOptions: { flags: ["--refresh"] },
  },
  ...onBothClis({
    "it is in base64": faulty(() => btoa(kubeconfig(NO_CA)), /still in base64/),
    "the CA's data is under certificate-authority": faulty(
      () => kubeconfig({ ...NO_CA, "certificate-authority": ca() }),
      /not a file's path/,
    ),
    "an EKS endpoint in another partition has no CA": faulty(
      () => kubeconfig({ ...NO_CA, server: "https://0123456789abcdef.gr7.eusc-de-east-1.eks.amazonaws.eu" }),
      /x509/,
    ),
    "it becomes the text [secret]": {
      ...faulty(() => "[secret]", /without --show-secrets/),
      before: provider,
    },
  }),
};
