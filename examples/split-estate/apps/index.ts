import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const cluster = new pulumi.StackReference(`${pulumi.getOrganization()}/cluster/${pulumi.getStack()}`);
const provider = new k8s.Provider("prod", { kubeconfig: cluster.requireOutput("kubeconfig") });

new k8s.helm.v3.Release(
  "shop",
  {
    name: "shop",
    chart: "./chart",
    values: { image: "nginx:1.27", persistence: true },
    // The claim stays pending until the cluster has a disk driver.
    skipAwait: true,
  },
  { provider },
);
