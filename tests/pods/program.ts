import { aws7, k8s, kubeconfigOf, pulumi, roleArn } from "../support/building-blocks";

const ANNOTATIONS = { "pulumi.com/skipAwait": "true", "pulumi.com/timeoutSeconds": "10" };

/** `copies` has each trial's objects under its id. One group, which no trial edits, takes the pods that ask for none. */
export function program(copies: Record<string, any[]>) {
  const subnetIds = ["subnet-1"];
  const cluster = new aws7.eks.Cluster("prod", {
    roleArn: roleArn("eks"),
    vpcConfig: { subnetIds },
    accessConfig: { authenticationMode: "API" },
  });
  const nodeGroup = (name, nodeGroupName, { scalingConfig, ...spec }) =>
    new aws7.eks.NodeGroup(name, {
      clusterName: cluster.name,
      nodeRoleArn: roleArn("nodes"),
      nodeGroupName,
      subnetIds,
      scalingConfig: { minSize: 0, ...scalingConfig },
      ...spec,
    });
  nodeGroup("general", "general", { scalingConfig: { desiredSize: 3, maxSize: 3 } });
  const provider = new k8s.Provider("k8s", {
    kubeconfig: kubeconfigOf(cluster),
    kubeClientSettings: { qps: 500, burst: 500 },
  });
  const declare = (name, { metadata, ...object }, dependsOn = []) =>
    new pulumi.CustomResource(
      `kubernetes:${object.apiVersion === "v1" ? "core/v1" : object.apiVersion}:${object.kind}`,
      name,
      { ...object, metadata: { ...metadata, annotations: { ...metadata.annotations, ...ANNOTATIONS } } },
      { provider, dependsOn },
    );
  for (const [id, objects] of Object.entries(copies)) {
    const namespace = declare(`${id}-namespace`, {
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: id },
    });
    for (const [index, object] of objects.entries())
      if (object?.kind === "NodeGroup")
        nodeGroup(`${id}-${index}`, `${id}-${object.metadata.name}`, object.spec);
      else if (object) declare(`${id}-${index}`, object, [namespace]);
  }
}
