import { parseUrn } from "../policies/model/urn";
import type { EngineStep, EngineSteps } from "../policies/run/engine-steps";

export interface PlannedLoss {
  readonly urn: string;
  readonly name: string;
  readonly type: string;
  /** The real object stays. */
  readonly retained?: true;
}

export interface PlanSummary {
  readonly created: number;
  readonly changed: number;
  readonly replaced: readonly PlannedLoss[];
  readonly deleted: readonly PlannedLoss[];
}

/** Pulumi leaves these out of its own summary too. */
const isDefaultProvider = ({ urn }: EngineStep): boolean =>
  /::pulumi:providers:[^:]+::default(?:_[^:]*)?$/.test(urn);

export function summaryOf(steps: EngineSteps): PlanSummary {
  const shown = steps.all().filter((step) => !isDefaultProvider(step));
  const those = (wanted: EngineStep["op"]): EngineStep[] => shown.filter(({ op }) => op === wanted);
  const lossOf = ({ urn, type, retains }: EngineStep): PlannedLoss => ({
    urn,
    name: parseUrn(urn)?.name ?? urn,
    type,
    retained: retains || undefined,
  });
  return {
    created: those("create").length,
    changed: those("update").length,
    replaced: those("replace").map(lossOf),
    deleted: those("delete").map(lossOf),
  };
}
