import { explainCluster } from "../explain/cluster";
import { OLD_COPY } from "../explain/old-copy";
import { optionOn } from "../explain/option-fix";
import { EMPTIED, explainUnknownProvider } from "../explain/provider";
import { explainObjectRename, explainRename } from "../explain/rename";
import { listed, quoted, whereIs } from "../explain/wording";
import { phrase, setting } from "../formats/phrase";
import { clusterOfObject } from "../inventory/clusters";
import type { Deployed, Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import type { AwsAuth } from "../providers/kubernetes/config";
import { isPatch } from "../providers/kubernetes/object";
import { unknownInputOf } from "../providers/kubernetes/provider";
import { type Finding, onProgram, type Rule } from "../rule";
import {
  deletedAwsAuths,
  deletedHolders,
  keysLostWithPatch,
  leftoverAwsAuths,
  renamedAwsAuth,
} from "../steps/access/aws-auth-deletion";
import { hasEntriesForAll } from "../steps/access/migration";
import { emptiedManifests, hiddenManifests, outermostManifest } from "../steps/workloads/manifests";

const RETAIN = phrase`To stop managing it, first deploy ${setting("retainOnDelete", true)} on it, and remove it in the next update.`;

export const awsAuthNotDeleted: Rule = {
  name: "aws-auth-not-deleted",
  displayName: "aws-auth is not deleted",
  description: "The aws-auth ConfigMap must not be deleted while its cluster reads it.",
  remediationSteps:
    "Add an alias after a rename. To stop managing aws-auth, deploy retainOnDelete first, or move to access entries.",
  protects: "Access through aws-auth",
  reports: "Its deletion, or a rename with no alias",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "critical",
  tags: ["core", "access"],
  needsState: true,
  checks: [
    onProgram((plan) => [
      ...deletedAwsAuths(plan).flatMap((prior) =>
        (isPatch(prior) ? removedPatch(plan, prior) : [removedMap(plan, prior)]).map((finding) =>
          unlessEntered(plan, prior, finding),
        ),
      ),
      ...deletedHolders(plan).map((release) => ({
        id: "release",
        resource: release,
        consequence: deletes(plan, release),
        ...(explainObjectRename(plan, release) ?? {
          cause: `Helm release ${quoted(release)} holds it, and is removed from the program.`,
          fix: phrase`put the release back. ${RETAIN}`,
        }),
        canBeDeliberate: true,
      })),
      ...leftoverAwsAuths(plan).map((twin) => ({
        id: "old-copy",
        resource: twin,
        consequence: deletes(plan, twin),
        ...OLD_COPY,
      })),
    ]),
  ],
};

const deletes = (plan: Plan, prior: Resource): string =>
  `This update deletes kube-system/aws-auth (${quoted(prior)}) ${whereIs(plan, prior)}, which locks out nodes and IAM users.`;

function unlessEntered(plan: Plan, prior: Deployed<AwsAuth>, finding: Finding): Finding | undefined {
  if (!["removed", "patch"].includes(finding.id) || !hasEntriesForAll(plan, prior)) return finding;
  if (prior.observed?.data) return undefined;
  const consequence = `This update removes the mappings of kube-system/aws-auth (${quoted(prior)}) ${whereIs(plan, prior)}. Each that state shows has an access entry, but anyone who was mapped outside Pulumi is locked out.`;
  return { ...finding, consequence, onlyWarns: true };
}

function removedMap(plan: Plan, prior: Deployed<AwsAuth>): Finding {
  const hidden = hiddenManifests(plan).find(({ deployedChildren }) => deployedChildren.includes(prior));
  if (hidden) {
    return {
      id: "unrendered",
      resource: prior,
      consequence: `This preview shows kube-system/aws-auth (${quoted(prior)}) as deleted, only because manifest ${quoted(hidden.manifest)} cannot be rendered. What the update does to it cannot be checked.`,
      ...explainUnknownProvider(plan, hidden.provider, unknownInputOf(hidden.provider) ?? "kubeconfig"),
      canBeDeliberate: true,
    };
  }
  const holder = outermostManifest(plan, prior);
  const emptied = emptiedManifests(plan).find(({ manifest }) => holder && plan.latest(holder) === manifest);
  if (emptied) {
    return {
      id: "unrendered",
      resource: prior,
      consequence: `This preview shows kube-system/aws-auth (${quoted(prior)}) as deleted, because manifest ${quoted(emptied.manifest)} shows none of its resources.`,
      cause: EMPTIED.cause,
      fix: phrase`${EMPTIED.fix} ${RETAIN}`,
      canBeDeliberate: true,
    };
  }
  const found = { resource: prior, consequence: deletes(plan, prior) };
  const withCluster = explainCluster(plan, clusterOfObject(plan, prior));
  if (withCluster) return { ...found, id: "with-cluster", ...withCluster, canBeDeliberate: true };
  const renamed = renamedAwsAuth(plan, prior);
  if (renamed) return { ...found, id: "renamed", ...explainRename(plan, prior, renamed) };
  return {
    ...found,
    id: "removed",
    cause: "it is in the deployed state, and no longer in the program.",
    fix: phrase`put it back. To stop managing it, first deploy ${optionOn(plan, prior, "retainOnDelete", "it")}, and remove it in the next update.`,
    canBeDeliberate: true,
  };
}

function removedPatch(plan: Plan, patch: Deployed<AwsAuth>): Finding[] {
  const keys = keysLostWithPatch(plan, patch);
  if (keys.length === 0) return [];
  return [
    {
      id: "patch",
      resource: patch,
      consequence: `This update removes ${listed(keys)} from kube-system/aws-auth ${whereIs(plan, patch)}, which locks out everyone mapped there.`,
      cause: `ConfigMapPatch ${quoted(patch)} owns those mappings and is removed from the program. Kubernetes does not restore the old ones.`,
      fix: phrase`put it back. ${RETAIN}`,
      canBeDeliberate: true,
    },
  ];
}
