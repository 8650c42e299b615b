import pLimit from "p-limit";
import { moveOf } from "../aws/versions";
import { chartAlone, renderingsOf, withCharts } from "../charts/join";
import { renderUpgrade } from "../charts/render";
import { hiddenUnknown } from "../charts/unknowns";
import { onRelease } from "../explain/chart-story";
import { named } from "../explain/wording";
import { removedIn } from "../formats/kubernetes-version";
import { fixedFieldChanged } from "../kubernetes/immutable";
import { hasBalancer } from "../kubernetes/balancers";
import { clusterOfObject } from "../locate/clusters";
import type { Desired, DesiredResource, Resource } from "../model/resource";
import { withKind } from "../model/urn";
import { askRules, onlyIn } from "../needs/wider";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { isDeleted } from "../plan/targets";
import { Release } from "../providers/kubernetes/cluster-wide";
import { KubernetesObject } from "../providers/kubernetes/object";
import { providerOfObject, rendersToYaml } from "../providers/kubernetes/provider";
import { type Finding, onDeclared, onProgram, type Rule } from "../rule";

const AT_A_TIME = 4;

/** It asks `rules` again, of a plan that holds what the charts render. */
export const helmUpgradeSafe = (rules: readonly Rule[]): Rule => ({
  name: "helm-upgrade-safe",
  displayName: "Helm upgrade is safe",
  description: "A release's new chart, version or values must not lose data, cut off traffic, or fail.",
  remediationSteps: "Restore the value or the version that the finding points to.",
  protects: "Other stacks, and Helm releases",
  reports: "A claim, CRD, load balancer or backend that a release drops, or an upgrade that will fail",
  stopsWithNoPreview: "partly",
  level: "disabled",
  recommended: "mandatory",
  severity: "critical",
  tags: ["estate", "workloads"],
  options: { run: "Run `helm template` on a release whose inputs change, and fetch its chart for that." },
  recommendedOptions: ["run"],
  needsState: true,
  isIdle: ({ options }) => !options.has("run"),
  async gather(plan, _, sources, next): Promise<void> {
    const [known, inTurn] = [renderingsOf(plan), pLimit(AT_A_TIME)];
    // One that is replaced or deleted is uninstalled, which other rules judge by the names in state.
    const upgraded = (next ? [next].filter(Release.is) : plan.program.of(Release)).filter(
      (each) =>
        !known.has(each.urn) && !ownLossOf(plan, each) && !rendersToYaml(providerOfObject(plan, each)),
    );
    const render = async (release: Desired<Release>): Promise<unknown> =>
      known.set(release.urn, await renderUpgrade(plan, release, sources, minorUnder(plan, release)));
    await Promise.all(upgraded.map((release) => inTurn(render, release)));
  },
  checks: [
    {
      ...onDeclared([Release], (release, plan) => beforeStep(rules, plan, release), "preview"),
      isOnlyEarly: true,
    },
    onProgram((plan) => atEnd(rules, plan)),
  ],
});

function minorUnder(plan: Plan, release: Resource): number | undefined {
  const cluster = clusterOfObject(plan, release);
  return cluster && moveOf(plan, cluster).to;
}

function atEnd(rules: readonly Rule[], plan: Plan): Finding[] {
  const charted = withCharts(plan);
  const unchecked = plan.program.of(Release).flatMap((release) => notChecked(plan, release) ?? []);
  return charted === plan
    ? unchecked
    : [...unchecked, ...harmsIn(rules, plan, charted, askRules(rules, plan))];
}

function beforeStep(rules: readonly Rule[], plan: Plan, release: Desired<Release>): Finding[] {
  const rendering = renderingsOf(plan).get(release.urn);
  if (!rendering || "problem" in rendering) return [];
  return harmsIn(rules, plan, chartAlone(plan, release), []).filter(
    ({ onlyWarns, couldNotTell }) => !onlyWarns && !couldNotTell,
  );
}

function harmsIn(
  rules: readonly Rule[],
  plan: Plan,
  charted: Plan,
  known: ReturnType<typeof askRules>,
): Finding[] {
  const broken = onlyIn(askRules(rules, charted), known, ({ renderedBy }) => renderedBy).map(
    ({ policy, finding }): Finding => ({
      ...finding,
      id: `need:${policy}:${finding.id}`,
      foldsUnder: undefined,
    }),
  );
  const objects = charted.program.of(KubernetesObject).filter(({ renderedBy }) => renderedBy);
  const failures = objects.flatMap((object) => [
    unchangeable(charted, object),
    unserved(plan, charted, object),
  ]);
  return [...broken, ...failures, ...newBalancers(charted, objects)].flatMap((finding) =>
    finding ? onRelease(charted, finding) : [],
  );
}

function notChecked(plan: Plan, release: Desired<Release>): Finding | undefined {
  const rendering = renderingsOf(plan).get(release.urn);
  const doubt = { id: "unchecked", resource: release, couldNotTell: true };
  const problem = rendering && "problem" in rendering ? rendering.problem : hiddenUnknown(plan, release);
  if (problem)
    return {
      ...doubt,
      consequence: `Could not tell what this update does to the objects of ${named(release)}.`,
      ...problem,
    };
  if (!rendering || "problem" in rendering || !rendering.hasOnlyNames) return undefined;
  return {
    ...doubt,
    consequence: `Could not tell whether ${named(release)} changes a field that matters. Only the objects that it drops were checked.`,
    cause: "its chart's folder or file is no longer as it was deployed.",
    fix: "read the chart's diff for selectors, ports and claim templates. To have them checked, keep each version in a folder or an archive of its own.",
  };
}

const FAILS = "The upgrade fails, and may leave the release half done.";

function unchangeable(plan: Plan, object: DesiredResource): Finding | undefined {
  const prior = plan.priorOf(object);
  const field = prior && fixedFieldChanged(prior, object);
  if (!field) return undefined;
  return {
    id: "immutable",
    resource: object,
    consequence: `The API server refuses the new form of ${withKind(object)}. ${FAILS}`,
    cause: `its ${field} differs, and cannot be changed.`,
    fix: "set the chart's values so that it stays. Or delete the object just before the update, with --cascade=orphan if its pods must run on, and waive this.",
  };
}

function unserved(plan: Plan, charted: Plan, object: DesiredResource): Finding | undefined {
  const api = object.type.replace(/^kubernetes:/, "");
  const last = removedIn(api);
  const release = plan.deployed.get(object.renderedBy);
  const minor = release && last < Infinity ? minorUnder(plan, plan.latest(release)) : 0;
  if (minor === undefined ? charted.priorOf(object)?.type === object.type : minor < last) return undefined;
  return {
    id: "api",
    resource: object,
    consequence: `${minor === undefined ? "Could not tell whether the cluster serves" : "The cluster does not serve"} ${api}. ${minor === undefined ? "If not: " : ""}${FAILS}`,
    cause: `${withKind(object)} has that API, which Kubernetes 1.${last} removed.`,
    fix: "use a version of the chart that is made for this cluster.",
    couldNotTell: minor === undefined,
  };
}

/** Helm renames an object by making another, and deleting the old one. */
function newBalancers(plan: Plan, objects: readonly DesiredResource[]): Finding[] {
  const keyOf = ({ renderedBy = "", kind }: Resource): string => `${kind.noun} ${renderedBy}`;
  const gained = new Set(objects.filter((each) => hasBalancer(each) && !plan.priorOf(each)).map(keyOf));
  return plan.deployed
    .of(KubernetesObject)
    .filter((prior) => gained.has(keyOf(prior)) && hasBalancer(prior) && isDeleted(plan, prior))
    .map((prior) => ({
      id: "load-balancer",
      resource: prior,
      consequence: `This update deletes ${named(prior)} with its load balancer, and makes one with another address.`,
      ...{ cause: "it gets another name.", fix: "keep its name." },
    }));
}
