// A program that a language host runs. `wants.json` and the stack's config say what it does, and it logs each run.
const { appendFileSync, readFileSync, writeFileSync } = require("node:fs");
const pulumi = require("@pulumi/pulumi");
const { Provider } = require("@pulumi/kubernetes/provider");
const { ConfigMap } = require("@pulumi/kubernetes/core/v1/configMap");
const { PersistentVolumeClaim } = require("@pulumi/kubernetes/core/v1/persistentVolumeClaim");
const { Addon } = require("aws-7/eks/addon");
const { Cluster } = require("aws-7/eks/cluster");
const { Role } = require("aws-7/iam/role");

const wants = JSON.parse(readFileSync("wants.json", "utf8"));
const leaving = [...(wants.leave ?? []), new pulumi.Config().get("leave")];
const make = (Type, name, args, opts) => (leaving.includes(name) ? undefined : new Type(name, args, opts));
const run = pulumi.runtime.isDryRun() ? "preview" : "update";

appendFileSync("runs.log", `${run}\n`);
if (wants[run] === "fail") throw new Error("planted");
if (wants[run] === "hang") {
  writeFileSync("hanging", `${process.pid}`);
  setTimeout(() => undefined, wants.hangSeconds * 1000);
}

// Its description shows whether an update has touched anything.
new Role("marker", {
  assumeRolePolicy: '{"Version":"2012-10-17","Statement":[]}',
  description: wants.marker ?? "first",
});

const cluster = make(Cluster, "prod", {
  roleArn: "arn:aws:iam::111122223333:role/eks",
  vpcConfig: { subnetIds: ["subnet-1", "subnet-2"] },
});
if (cluster) {
  make(Addon, "coredns", { clusterName: cluster.name, addonName: "coredns" });
  const kubeconfig = pulumi.jsonStringify({
    "current-context": "main",
    contexts: [{ name: "main", context: { cluster: "main", user: "main" } }],
    clusters: [
      {
        name: "main",
        cluster: {
          server: cluster.endpoint,
          "certificate-authority-data": cluster.certificateAuthority.data,
        },
      },
    ],
    users: [{ name: "main", user: { token: "test-admin-token" } }],
  });
  const on = { provider: new Provider("k8s", { kubeconfig }) };
  const annotations = { "pulumi.com/skipAwait": "true", "pulumi.com/patchForce": "true" };
  const mapRoles =
    "- rolearn: arn:aws:iam::111122223333:role/ops\n  username: ops\n  groups: [system:masters]\n";
  make(
    ConfigMap,
    "auth",
    { metadata: { name: "aws-auth", namespace: "kube-system", annotations }, data: { mapRoles } },
    on,
  );
  const spec = {
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: "1Gi" } },
    volumeName: "disk",
  };
  make(
    PersistentVolumeClaim,
    "data",
    { metadata: { name: "data", namespace: "shop", annotations }, spec },
    on,
  );
}
