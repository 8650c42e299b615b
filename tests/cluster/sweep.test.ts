import test from "ava";
import { awsTier, awsTierFor } from "../support/aws-judge/tier";
import { brokenPack } from "../support/broken-pack";
import { ROOT } from "../support/process";
import { describeResult, outcomeOf, sweep } from "../sweep/batch";
import { generateTrials, type Trial } from "../sweep/edits";

const tier = awsTierFor(test);

const SWAPPED_TABLE: Trial = {
  cell: "network",
  edits: [{ part: "association", kind: "alter", path: "routeTableId", value: "${shared-closed.id}" }],
};
const WIDER_RULE: Trial = {
  cell: "firewall",
  edits: [{ part: "api", kind: "alter", path: "fromPort", value: 80 }],
};

test("no harm in a slice of the sweep passes in silence, and a check that is broken lets some through", async (t) => {
  const blind = brokenPack(t, {
    file: "checks/network/routes.js",
    from: '? "no route" : "unseen"',
    to: '? "outside" : "unseen"',
  });
  // An access cell can take a minute to delete its cluster.
  const drawn = generateTrials(1, 18).filter(({ cell }) => cell !== "access");
  const [results, withBlind] = await sweep(await tier, [SWAPPED_TABLE, WIDER_RULE, ...drawn], [ROOT, blind]);
  t.deepEqual(
    results
      .filter((each) => /^(?:harmful, silent|harmless, blocked)$/.test(outcomeOf(each)))
      .map(describeResult),
    [],
  );
  t.like(results, [
    { harms: ["a subnet of its nodes has no outbound internet access"] },
    { harms: ["for a while, the API server refuses its nodes"] },
  ]);
  t.true(results.map(outcomeOf).includes("harmless, silent"));
  t.is(outcomeOf(withBlind[0]), "harmful, silent");
});

test("the same in four stacks, and in a release", async (t) => {
  const own = await awsTier();
  t.teardown(() => own.stop());
  const removal = (cell, stack, part): Trial => ({ cell, stack, edits: [{ part, kind: "remove" }] });
  const trials = [
    ...[removal("network", "network", "route"), removal("storage", "apps", "data")],
    ...[removal("irsa", "identity", "oidc"), removal("network", "network", "office")],
  ];
  const [results] = await sweep(own, trials);
  t.deepEqual(
    results.map(outcomeOf),
    [...Array(3).fill("harmful, blocked"), "harmless, silent"],
    results.map(describeResult).join("\n"),
  );
});

test("the same with the apps applied outside Pulumi", async (t) => {
  const own = await awsTier();
  t.teardown(() => own.stop());
  const removal = (cell, part): Trial => ({ cell, hasAppsOutside: true, edits: [{ part, kind: "remove" }] });
  const trials = [
    removal("storage", "login"),
    removal("irsa", "role"),
    removal("traffic", "service"),
    removal("storage", "flags"),
  ];
  const [results] = await sweep(own, trials);
  t.deepEqual(
    results.map(outcomeOf),
    [...Array(3).fill("harmful, blocked"), "harmless, silent"],
    results.map(describeResult).join("\n"),
  );
});
