// A destroy that cannot delete its own Kubernetes objects.
import { allNamed } from "../explain/loss";
import { clusterName, quoted } from "../explain/wording";
import { expiryOfEksToken } from "../formats/eks-token";
import { dependsOn, phrase } from "../formats/phrase";
import { clusterOfProvider } from "../inventory/clusters";
import { isDeleted } from "../inventory/removals";
import type { Resource } from "../model/resource";
import { valueAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { KubernetesObject } from "../providers/kubernetes/object";
import { activeUser, type KubernetesProvider, rendersToYaml } from "../providers/kubernetes/provider";
import type { Finding } from "../rule";
import { isDeletedBefore } from "./order";

const deletedThrough = (plan: Plan, provider: KubernetesProvider): Resource[] =>
  rendersToYaml(provider)
    ? []
    : plan.deployed
        .onProvider(provider.urn)
        .filter((each) => KubernetesObject.is(each) && !each.renderedBy && isDeleted(plan, each));

/** It then drops an object from state if its cluster does not answer. */
const deletesUnreachable = ({ inputs }: Resource): boolean =>
  [true, "true"].some((on) => on === valueAt(inputs, ["deleteUnreachable"]));

export function clusterGoesFirst(plan: Plan, provider: KubernetesProvider): Finding | undefined {
  const cluster = clusterOfProvider(plan, provider);
  if (!cluster || !isDeleted(plan, cluster) || deletesUnreachable(provider)) return undefined;
  const late = deletedThrough(plan, provider).filter((each) => !isDeletedBefore(plan, each, cluster));
  if (late.length === 0) return undefined;
  return {
    id: "cluster-first",
    resource: provider,
    consequence: `This destroy does not wait for ${allNamed(plan, late)} before it deletes ${clusterName(plan, cluster)}. It then fails on them, and so does every later one.`,
    cause: `provider ${quoted(provider)} reaches the cluster through a kubeconfig that does not depend on it.`,
    fix: phrase`first destroy the provider and its objects, by giving this command the flags below. Then run it again without them. Or add ${dependsOn("cluster")} to the provider's options, and deploy that.`,
    details: [`--target-dependents --target ${JSON.stringify(provider.urn)}`],
    canBeDeliberate: true,
  };
}

export function tokenExpires(plan: Plan, provider: KubernetesProvider): Finding | undefined {
  const expiry = expiryOfEksToken(activeUser(plan, provider)?.token ?? "");
  const objects = expiry === undefined ? [] : deletedThrough(plan, provider);
  if (expiry === undefined || objects.length === 0) return undefined;
  const isExpired = expiry <= Date.now();
  // The program may then give the provider a new one.
  const runsProgram = plan.run.flags.destroy?.runsProgram === true;
  return {
    id: "token",
    resource: provider,
    consequence: `This destroy ${isExpired && !runsProgram ? "cannot" : "may not be able to"} delete ${allNamed(plan, objects)}, because the cluster refuses an expired token.`,
    cause: `a destroy signs in with the kubeconfig in state, and that of provider ${quoted(provider)} holds an EKS token which ${isExpired ? "has expired" : "lasts 15 minutes at most"}.`,
    fix: "first replace the token with an exec section that runs `aws eks get-token --cluster-name <name>`, and deploy that. Then run this again.",
    couldNotTell: !isExpired || runsProgram,
    canBeDeliberate: true,
  };
}
