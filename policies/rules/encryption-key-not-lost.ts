import { encryptionKeyOf, keyArnOf, keyInUse, keysStay } from "../checks/storage/encryption-key.check";
import { callbacksOf } from "../evaluate/state-check";
import { clusterName } from "../explain/wording";
import { input, phrase, setting } from "../formats/phrase";
import { survivingCluster } from "../inventory/cluster-fate";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired } from "../model/resource";
import { differs, UNKNOWN, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { type Finding, onDeclared, type Rule } from "../rule";

export const encryptionKeyNotLost: Rule = {
  name: "encryption-key-not-lost",
  displayName: "Encryption key is not lost",
  description: "The KMS key that encrypts a cluster must stay, and stay enabled.",
  remediationSteps: "Keep the key that the cluster was given first, for as long as the cluster lives.",
  protects: "The cluster, its key and its network",
  reports: "The loss of a cluster's KMS key, or a new `keyArn`",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["foundations"],
  needsState: true,
  checks: [...callbacksOf(keysStay), onDeclared([Cluster], otherKey)],
};

function otherKey(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const prior = survivingCluster(plan, cluster);
  const inUse: Value = prior && keyInUse(prior);
  const next: Value = keyArnOf(cluster.inputs);
  if (!prior || typeof inUse !== "string" || next === undefined) return undefined;
  if (
    !differs(keyArnOf(prior.inputs), next) ||
    !differs(inUse, next) ||
    cluster.inputs.encryptionConfig === UNKNOWN
  )
    return undefined;
  // It cannot go on using a key that goes.
  const { after } = snapshotsOf(plan);
  const key = encryptionKeyOf(after, prior);
  if (key && after.lacks(after.keyOf(key))) return undefined;
  return {
    id: "changed",
    resource: cluster,
    consequence: `This update gives ${clusterName(plan, cluster)} another key. It will succeed, but the cluster goes on using its old key. Whoever then deletes that key destroys the cluster.`,
    cause: "encryptionConfig.provider.keyArn changes, and EKS cannot change a cluster's key.",
    fix: phrase`restore ${input("keyArn")}. To rotate the key, set ${setting("enableKeyRotation", true)} on it.`,
  };
}
