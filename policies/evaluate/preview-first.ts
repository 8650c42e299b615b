import type { Plan } from "../plan/plan";
import type { PolicyConfig } from "../report/config";
import type { Rule } from "../rule";
import { orderFor, type OwnPreview, type PreviewOrder } from "../run/own-preview";

const notRun = (problem: { cause: string; fix: string }): OwnPreview => ({ result: "not-run", problem });

const NOT_ASKED = notRun({
  cause: 'the policy config sets "run": false for this policy.',
  fix: "remove that setting.",
});

/** The pack's own preview. Undefined unless this is an update that has none, on a stack with something to guard. */
export async function previewFirst(
  plan: Plan,
  { options }: PolicyConfig,
  enabled: readonly (readonly [Rule, PolicyConfig])[],
  run: (order: PreviewOrder) => Promise<OwnPreview>,
): Promise<OwnPreview | undefined> {
  if (plan.run.mode !== "update" || !plan.lacksPreview) return undefined;
  const { resources, problem } = plan.state;
  if (!resources) return problem && notRun(problem);
  const isGuarded =
    resources.some(({ type }) => plan.providers.isOnCluster(type)) ||
    enabled.some(([rule, config]) => rule.guards?.(plan, config));
  if (!isGuarded) return undefined;
  if (!options.has("run")) return NOT_ASKED;
  const order = orderFor(plan.run);
  return "result" in order ? order : run(order);
}
