import { explainMissingCa } from "../explain/cluster";
import { quoted } from "../explain/wording";
import { clusterEntryFault, hasCa } from "../formats/cluster-entry";
import { canonicalEndpoint, isEksEndpoint } from "../formats/endpoint";
import { input, phrase } from "../formats/phrase";
import { mayBeReadAgain, survivingCluster } from "../inventory/cluster-fate";
import { clusterAtServer, clusterInComponent, componentOf } from "../inventory/clusters";
import type { Desired, DesiredResource } from "../model/resource";
import type { Instance } from "../model/resource-type";
import { at, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { ClusterComponent, VpcCni } from "../providers/components";
import { type Connection, connectionOf } from "../providers/kubernetes/kubeconfig-source";
import { connection, KubernetesProvider, rendersToYaml } from "../providers/kubernetes/provider";
import { type Finding, onDeclared, type Rule } from "../rule";

export const kubeconfigHasCa: Rule = {
  name: "kubeconfig-has-ca",
  displayName: "Kubeconfig has a certificate authority",
  description: "A kubeconfig for EKS must load, and must hold the cluster's certificate authority.",
  remediationSteps:
    "Set certificate-authority-data to the cluster's certificateAuthority.data, unchanged. If state lacks it, run pulumi refresh.",
  protects: "The stack's way to the cluster",
  reports: "A kubeconfig with no CA, or one that does not load",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["core", "kubeconfig"],
  checks: [
    // Some versions of eks throw on a missing CA, so speak early unless this run may yet bring it back.
    onDeclared([Cluster], checkCluster, (cluster, plan) =>
      mayBeReadAgain(plan, cluster) ? "program" : undefined,
    ),
    onDeclared([KubernetesProvider, VpcCni], checkInput),
    // Outputs add the endpoints of new clusters, and the kubeconfigs that eks.Cluster exports.
    onDeclared([KubernetesProvider, VpcCni], checkInput, "program"),
    onDeclared([Cluster], checkCluster, "program"),
    onDeclared([ClusterComponent], checkExports, "program"),
  ],
};

function checkInput(resource: DesiredResource, plan: Plan): Finding | undefined {
  return rendersToYaml(resource) ? undefined : checkKubeconfig(resource, connection(plan, resource), plan);
}

function checkExports(
  component: Desired<Instance<typeof ClusterComponent>>,
  plan: Plan,
): Finding | undefined {
  const { outputs } = component;
  const exported: Value[] = [outputs.kubeconfig, outputs.kubeconfigJson, at(outputs, "core", "kubeconfig")];
  return exported
    .map((kubeconfig) => checkKubeconfig(component, connectionOf({ kubeconfig }, plan.run.directory), plan))
    .find(Boolean);
}

function checkCluster(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const isRecreated = plan.priorOf(cluster) && !survivingCluster(plan, cluster);
  const explanation = isRecreated ? undefined : explainMissingCa(plan, cluster);
  const consequence =
    "No working kubeconfig can be built for this cluster: the program throws, or its providers and their resources are replaced.";
  return explanation && { id: "state", resource: cluster, consequence, ...explanation };
}

function checkKubeconfig(resource: DesiredResource, reached: Connection, plan: Plan): Finding | undefined {
  const subject = `The kubeconfig of ${quoted(resource)}`;
  if (reached.state === "unreadableFile") {
    const cause = `it is a path, and the file cannot be read (${reached.reason}).`;
    return {
      id: "unread",
      resource,
      consequence: `${subject} was not checked.`,
      cause,
      fix: "check the path, or pass the file's text.",
      couldNotTell: true,
    };
  }
  const rejected = (reason: string): Finding => ({
    id: "invalid",
    resource,
    consequence: `${subject} cannot be used, so nothing on its cluster can be created, updated or deleted.`,
    cause: `it does not load: ${reason}.`,
    fix: "correct that, or pass the kubeconfig that eks.Cluster or `aws eks update-kubeconfig` makes, unchanged.",
  });
  if (reached.state === "invalid") return rejected(reached.reason);
  if (reached.state !== "active") return undefined;
  const entry = reached.cluster;
  const fault = clusterEntryFault(entry);
  if (fault || hasCa(entry)) return fault ? rejected(fault) : undefined;

  const component = ClusterComponent.is(resource) ? resource : componentOf(plan, resource);
  const cluster = component
    ? clusterInComponent(plan, component)
    : clusterAtServer(plan, resource, canonicalEndpoint(entry.server));
  if (!cluster && !isEksEndpoint(entry.server)) return undefined;
  const insecure = entry["insecure-skip-tls-verify"];
  return {
    id: "no-ca",
    resource,
    consequence: insecure
      ? `${subject} sends credentials to whoever answers for the EKS endpoint.`
      : `${subject} cannot verify the EKS endpoint, so every call to the cluster fails with an x509 error.`,
    ...(explainMissingCa(plan, cluster) ?? {
      cause: insecure
        ? "its active cluster has insecure-skip-tls-verify in place of a CA."
        : "certificate-authority-data is absent, empty or misspelt in its active cluster.",
      fix: phrase`${insecure ? "remove insecure-skip-tls-verify, and " : ""}set certificate-authority-data to the cluster's ${input("certificateAuthority.data")}, which is already base64.`,
    }),
  };
}
