import { explainReplacement, reasonOf } from "../explain/replacement";
import { whereIs } from "../explain/wording";
import { isLeftBehind } from "../inventory/cluster-fate";
import { clusterOfObject } from "../inventory/clusters";
import type { Plan } from "../plan/plan";
import type { Loss, Replace } from "../plan/step";
import { AwsAuth } from "../providers/kubernetes/config";
import { isPatch } from "../providers/kubernetes/object";
import {
  createsOverExisting,
  type KubernetesProvider,
  providerOfObject,
  rendersToYaml,
} from "../providers/kubernetes/provider";
import { reachesSameServer } from "../providers/kubernetes/provider-diff";
import { type Finding, onLost, type Rule } from "../rule";
import { isLiveAwsAuth } from "../steps/access/aws-auth-deletion";

export const awsAuthNotReplaced: Rule = {
  name: "aws-auth-not-replaced",
  displayName: "aws-auth is not replaced",
  description: "The aws-auth ConfigMap must not be replaced.",
  remediationSteps:
    "Turn on enableConfigMapMutable for a change of mappings. For any other cause, undo what the finding names.",
  protects: "Access through aws-auth",
  reports: "A replacement of `kube-system/aws-auth`",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "critical",
  tags: ["core", "access"],
  needsState: true,
  checks: [onLost([AwsAuth], check)],
};

function check(step: Loss<AwsAuth>, plan: Plan): Finding | undefined {
  if (step.op !== "replace" || isPatch(step.desired) || !isLiveAwsAuth(plan, step.prior)) return undefined;
  const provider = providerOfObject(plan, step.desired);
  return (
    provider && {
      resource: step.desired,
      ...effectOf(plan, step, provider),
      ...explainReplacement(plan, step, provider),
      ifGone: "If aws-auth is already gone, run `pulumi refresh` first.",
    }
  );
}

function effectOf(
  plan: Plan,
  step: Replace<AwsAuth>,
  provider: KubernetesProvider,
): Pick<Finding, "id" | "consequence" | "canBeDeliberate"> {
  const { prior, desired, cause } = step;
  const reason = reasonOf(plan, step, provider);
  // Drift does not replace a mutable map, so there the cause is an option, which creates first.
  const deletesFirst =
    reason === "outputs" && cause.kind === "outputs" && !cause.keys
      ? desired.deleteBeforeReplace
      : step.deletesFirst;
  const subject = `kube-system/aws-auth ${whereIs(plan, prior)}`;
  const cluster = clusterOfObject(plan, prior);
  const waivable = (consequence: string, id: string = reason): ReturnType<typeof effectOf> => ({
    id,
    consequence,
    canBeDeliberate: true,
  });

  if (cause.kind === "provider" && cluster && isLeftBehind(plan, cluster)) {
    const old = prior.retainOnDelete
      ? `leaves ${subject} where it is`
      : `deletes ${subject}${plan.pairOf(cluster).prior?.retainOnDelete ? ", which locks everyone out of that retained cluster" : ""}`;
    return waivable(`This update ${old}, and starts again on an empty cluster.`, "with-cluster");
  }
  if ((reason === "provider" || reason === "identity") && "unknown" in cause && cause.unknown) {
    return waivable(
      `This update may replace ${subject}. Only the preview is uncertain: if the value turns out unchanged, nothing happens. If not, the update deletes it.`,
      "unknown",
    );
  }
  if (prior.retainOnDelete) {
    return waivable(
      `This update replaces ${subject}. retainOnDelete keeps the old one, so the create ${createsOverExisting(plan, provider) ? "overwrites it" : "fails with AlreadyExists"}.`,
    );
  }
  const movesAway =
    cause.kind === "provider" &&
    (reachesSameServer(plan, cause.before, provider) === false || rendersToYaml(provider));
  if (movesAway || reason === "identity") {
    return {
      id: "moved",
      consequence: `This update creates the ConfigMap elsewhere and deletes ${subject}, which locks out nodes and IAM users.`,
    };
  }
  if (deletesFirst) {
    return waivable(
      `This update deletes ${subject}, then creates it again. If it fails in between, nodes and IAM users stay locked out.`,
    );
  }
  const order =
    desired.deleteBeforeReplace === false
      ? " (deleteBeforeReplace is false; a transform that returns opts can set that)"
      : "";
  return {
    id: "created-first",
    consequence: createsOverExisting(plan, provider)
      ? `This update writes ${subject} again and then deletes it${order}. The update will succeed, with aws-auth gone for good and nodes and IAM users locked out.`
      : `This update creates ${subject} again before it deletes the old one${order}. The create fails with AlreadyExists, and so does the update.`,
  };
}
