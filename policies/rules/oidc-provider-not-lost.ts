import { upstreamCluster } from "../eks/clusters";
import { isDoomed } from "../eks/site";
import { vanishes } from "../eks/twins";
import { deployedUsers, handleOf, lastingUsers } from "../eks/usage";
import { allNamed, lossStory, OTHER_STACKS } from "../explain/loss-story";
import { named } from "../explain/wording";
import type { Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import { at, contains, itemsOf, textOf, UNKNOWN, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { OidcProvider, Role } from "../providers/aws/iam";
import { withoutScheme } from "../providers/aws/replaces";
import { type Finding, onLost, type Rule } from "../rule";

export const oidcProviderNotLost: Rule = {
  name: "oidc-provider-not-lost",
  displayName: "OIDC provider is not lost",
  description: "A cluster's IAM OIDC provider must stay while roles trust it.",
  remediationSteps: "Keep the provider and its URL until every service account has moved to Pod Identity.",
  protects: "Workloads, their data and their roles",
  reports: "The loss of an OIDC provider that roles trust",
  stopsWithNoPreview: "partly",
  level: "advisory",
  recommended: "mandatory",
  severity: "critical",
  tags: ["foundations", "irsa"],
  needsState: true,
  guards: (plan) => plan.deployed.of(OidcProvider).some(hasEksUrl),
  checks: [onLost([OidcProvider], check, "preview")],
};

function hasEksUrl({ inputs }: OidcProvider): boolean {
  return /^https:\/\/oidc[.-]eks\./.test(textOf(inputs.url) ?? "");
}

function issuerOf({ outputs }: Cluster): string | undefined {
  const [oidc] = itemsOf(at(itemsOf(outputs.identities)[0], "oidcs"));
  return textOf(withoutScheme(at(oidc, "issuer") ?? outputs.openIdConnectIssuerUrl));
}

const BY_ISSUER: Index = (resource) => (Cluster.is(resource) ? issuerOf(resource) : undefined);
const clusterIssuing = (plan: Plan, url: Value): Cluster | undefined =>
  plan.deployed.find(BY_ISSUER, textOf(withoutScheme(url))).find(Cluster.is);

function check(loss: Loss<OidcProvider>, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const cluster = clusterIssuing(plan, prior.inputs.url);
  const isForEks = cluster !== undefined || hasEksUrl(prior);
  const isRepair =
    !cluster && loss.op === "replace" && clusterIssuing(plan, loss.desired.inputs.url) !== undefined;
  if (
    !isForEks ||
    isRepair ||
    !vanishes(plan, prior) ||
    isDoomed(plan, cluster ?? upstreamCluster(plan, prior))
  )
    return undefined;
  const trusting = deployedUsers(plan, handleOf(prior)).filter(Role.is);
  const lasting = new Set<Resource>(lastingUsers(plan, handleOf(prior)));
  // A role whose trust follows the provider's new ARN gains nothing: the cluster's tokens still name the old issuer.
  const follows = (role: Role): boolean =>
    loss.op === "replace" && contains(plan.latest(role).inputs.assumeRolePolicy, UNKNOWN);
  const roles = trusting.filter((role) => lasting.has(role) || follows(role));
  if (trusting.length > 0 && roles.length === 0) return undefined;
  const mayHaveMoved = !cluster && roles.every(follows);
  return {
    id: "lost",
    resource: prior,
    consequence:
      roles.length > 0
        ? `This update deletes the OIDC provider that ${allNamed(plan, roles)} trusts. Pods then get InvalidIdentityToken in place of credentials.${mayHaveMoved ? ` Unless their cluster has changed too. ${OTHER_STACKS}` : ""}`
        : `This update deletes ${named(prior)}, so pods can no longer assume a role that trusts it. This stack has no such role. ${OTHER_STACKS}`,
    ...lossStory(plan, loss),
    canBeDeliberate: true,
    onlyWarns: roles.length === 0 || mayHaveMoved,
  };
}
