import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  admin,
  aws,
  ca,
  eks,
  endpoint,
  k8s,
  kubeconfigObject,
  network,
  nodeMapping,
  pulumi,
  roleArn,
  settingsManifest,
} from "./building-blocks";
import { accessPolicyArn, APP_CHART } from "./changes/world";
import { ROOT } from "./process";

export const pageOf = (rule) => readFileSync(join(ROOT, "docs", "rules", `${rule}.md`), "utf8");

/** The code blocks of a page under docs/, by the word after their language. */
export function codeOf(...path) {
  const blocks = readFileSync(join(ROOT, "docs", ...path), "utf8").matchAll(
    /^```(ts|sh|json) ([\w-]+)\n([^]*?)^```/gm,
  );
  return Object.fromEntries([...blocks].map(([, language, role, code]) => [role, { language, code }]));
}

/** A rule's page has the blocks deployed, reported and passing, and may have config and other. */
export const examplesOf = (rule) => codeOf("rules", `${rule}.md`);

/** Runs an example as a program, with the names that docs/rules/README.md lists. */
export function runExample(code, server = endpoint()) {
  const kubeconfig = kubeconfigObject({ server });
  kubeconfig.contexts.push({ name: "staging", context: { cluster: "staging", user: "main" } });
  kubeconfig.clusters.push({
    name: "staging",
    cluster: { server: endpoint("-staging"), "certificate-authority-data": ca() },
  });
  settingsManifest();
  const names = {
    pulumi,
    aws,
    eks,
    k8s,
    network,
    kubeconfig: JSON.stringify(kubeconfig),
    clusterRoleArn: roleArn("eks"),
    vpcConfig: { subnetIds: network.subnetIds },
    ops: admin("ops"),
    ci: admin("ci"),
    nodes: nodeMapping(roleArn("nodes")),
    workers: {
      nodeRoleArn: roleArn("nodes"),
      subnetIds: network.subnetIds,
      scalingConfig: { desiredSize: 2, minSize: 1, maxSize: 3 },
    },
    clusterAdmin: { policyArn: accessPolicyArn("ClusterAdmin"), accessScope: { type: "cluster" } },
    deployment(name, opts, pod = {}) {
      const matchLabels = { app: name };
      const template = {
        metadata: { labels: matchLabels },
        spec: { containers: [{ name, image: "web:1" }], ...pod },
      };
      return new k8s.apps.v1.Deployment(name, { spec: { selector: { matchLabels }, template } }, opts);
    },
    chart: APP_CHART,
    issuer: "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF",
    // A stand-in with the component's type token: the real one needs the aws-iam plugin.
    awsIam: {
      RoleForServiceAccountsEks: pulumi.ComponentResource.bind(
        undefined,
        "aws-iam:index:RoleForServiceAccountsEks",
      ),
    },
  };
  new Function(...Object.keys(names), `{${code}\n}`)(...Object.values(names));
}
