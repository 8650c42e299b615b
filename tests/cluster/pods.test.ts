import test from "ava";
import { describeResult, runBatch } from "../pods/batch";
import type { Edit } from "../pods/edits";
import { SHOP } from "../pods/subjects";
import { brokenPack } from "../support/broken-pack";
import { ROOT } from "../support/process";

const edit = (kind, path, verb, value?): Edit => ({
  object: SHOP.objects.findIndex((each) => each.kind === kind),
  path: path ? path.split(".") : [],
  verb,
  value,
});

test("the scheduler and the controllers bear out the pack, and not one whose check is broken", async (t) => {
  const blind = brokenPack(t, {
    file: "checks/nodes/placement.js",
    from: '!== "prefernoschedule"',
    to: '=== "prefernoschedule"',
  });
  const given = [
    edit("NodeGroup", "spec.taints.0.key", "alter", "other"),
    edit("NodeGroup", "", "remove"),
    edit("PriorityClass", "", "remove"),
    edit("ConfigMap", "data", "remove"),
    edit("Deployment", "spec.strategy.rollingUpdate", "add", { maxUnavailable: 2 }),
    edit("Deployment", "spec.replicas", "alter", 3),
  ];
  const [results, withBlind] = await runBatch(SHOP, { seed: 1, count: 14, given, packs: [ROOT, blind] });
  const all = results.map(describeResult).join("\n");
  t.deepEqual(
    results.slice(0, given.length).map(({ outcome }) => outcome),
    [...Array(4).fill("harmful, blocked"), "harmful, warned", "harmless, silent"],
    all,
  );
  t.deepEqual(
    results
      .filter(({ outcome }) => /^(?:harmful, silent|harmless, blocked)$/.test(outcome))
      .map(describeResult),
    [],
  );
  t.is(withBlind[0].outcome, "harmful, silent");
});
