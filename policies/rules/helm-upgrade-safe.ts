import pLimit from "p-limit";
import { chartAlone, renderingsOf, withCharts } from "../charts/join";
import { renderUpgrade } from "../charts/render";
import { hiddenUnknown } from "../charts/unknowns";
import { onRelease } from "../explain/chart-story";
import { named } from "../explain/wording";
import type { Desired } from "../model/resource";
import { minorUnder, upgradeFaults } from "../needs/upgrade";
import { askRules, onlyIn } from "../needs/wider";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { Release } from "../providers/kubernetes/cluster-wide";
import { providerOfObject, rendersToYaml } from "../providers/kubernetes/provider";
import { type Finding, isWarning, onDeclared, onProgram, type Rule } from "../rule";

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
  level: "mandatory",
  severity: "critical",
  tags: ["estate", "workloads"],
  options: { run: "Run `helm template` on a release that is upgraded, and fetch its chart for that." },
  defaultOptions: ["run"],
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
  return harmsIn(rules, plan, chartAlone(plan, release), []).filter((finding) => !isWarning(finding));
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
  return [...broken, ...upgradeFaults(plan, charted)].map((finding) => onRelease(charted, finding));
}

function notChecked(plan: Plan, release: Desired<Release>): Finding | undefined {
  const rendering = renderingsOf(plan).get(release.urn);
  const doubt = { id: "unchecked", resource: release, couldNotTell: true };
  if (rendering && "problem" in rendering)
    return {
      ...doubt,
      consequence: `Could not tell what this update does to the objects of ${named(release)}.`,
      ...rendering.problem,
      isSetupProblem: rendering.isSetupProblem,
    };
  const gap = hiddenUnknown(plan, release) ?? rendering?.gap;
  return (
    gap && {
      ...doubt,
      consequence: `Could not tell all that this update does to the objects of ${named(release)}.`,
      ...gap,
    }
  );
}
