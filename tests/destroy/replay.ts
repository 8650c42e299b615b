// Judges a destroy with no engine. `tests/cluster/destroy.test.ts` has the real one.
import { COMMAND_POLICIES } from "../../cli/policies";
import { judgeDestroy } from "../../policies/destroy/judge";
import { planOf, stepsOf } from "../support/replay";
import { standInBackend } from "../support/stand-ins/backend";
import { standInConnect } from "../support/stand-ins/cluster";

/** `only` are the targets. `live` are the cluster's objects, or null if it cannot be reached. */
export async function destroying({
  deployed,
  only,
  stacks = {},
  live = [],
  config = {},
  runsProgram = false,
}: any) {
  const backend = standInBackend(stacks);
  const { run, state } = await planOf({ deployed, env: backend.env });
  const going = only ?? state.resources.filter(({ external }) => !external);
  const steps = stepsOf(going.map(({ urn, type }) => ({ op: "delete", urn, type })));
  const { entries, data } = await judgeDestroy({
    baseline: {
      run: { ...run, flags: { ...run.flags, destroy: { runsProgram, deletesAll: !only } } },
      state: Promise.resolve(state),
      decrypted: async () => state,
      readAgain: async () => state,
      connect: standInConnect(live && { objects: live }),
    } as any,
    steps,
    policies: new Map(COMMAND_POLICIES.map((rule) => [rule, config[rule.name] ?? {}])),
  });
  backend.remove();
  const outcomes: any[] = entries.filter((entry) => "id" in entry);
  return {
    data,
    outcomes,
    verdict: outcomes.map(({ rule, id, status }) => `${rule} ${id} ${status}`).sort(),
    text: outcomes
      .flatMap(({ consequence, cause, fix, details = [] }) => [consequence, cause, fix, ...details])
      .join("\n"),
  };
}
