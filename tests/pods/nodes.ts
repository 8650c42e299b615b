// A stand-in for EKS's part: the cluster has the nodes that the stack's groups describe.
const EFFECTS = {
  NO_SCHEDULE: "NoSchedule",
  NO_EXECUTE: "NoExecute",
  PREFER_NO_SCHEDULE: "PreferNoSchedule",
};
const ROOM = { cpu: "4000", memory: "4000Gi", "ephemeral-storage": "4000Gi", pods: "2000" };

const nodesOf = ({ inputs: { nodeGroupName, labels, taints = [], scalingConfig } }) =>
  Array.from({ length: scalingConfig.desiredSize }, (_, index) => ({
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: `${nodeGroupName}-${index}`,
      labels: {
        "eks.amazonaws.com/nodegroup": nodeGroupName,
        "kubernetes.io/hostname": `${nodeGroupName}-${index}`,
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
        ...labels,
      },
    },
    spec: { taints: taints.map((taint) => ({ ...taint, effect: EFFECTS[taint.effect] })) },
    status: { capacity: ROOM, allocatable: ROOM, conditions: [{ type: "Ready", status: "True" }] },
  }));

export async function mirrorNodes(api, resources) {
  const wanted = resources.filter(({ type }) => type === "aws:eks/nodeGroup:NodeGroup").flatMap(nodesOf);
  const { items } = await api.call("GET", "/api/v1/nodes");
  const left = new Set(items.map(({ metadata }) => metadata.name));
  for (const node of wanted) {
    const { name, labels } = node.metadata;
    const patch = [
      { op: "add", path: "/metadata/labels", value: labels },
      { op: "add", path: "/spec", value: node.spec },
    ];
    await (left.delete(name)
      ? api.call("PATCH", `/api/v1/nodes/${name}`, patch, "application/json-patch+json")
      : api.create(node));
  }
  for (const name of left) {
    await api.call("DELETE", `/api/v1/nodes/${name}`);
    const pods = await api.call("GET", `/api/v1/pods?fieldSelector=spec.nodeName=${name}`);
    for (const { metadata } of pods.items)
      await api.call(
        "DELETE",
        `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}?gracePeriodSeconds=0`,
      );
  }
}
