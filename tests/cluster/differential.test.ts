import test from "ava";
import { generateBatch, MODES, usualPair } from "../differential/pairs";
import { classify, describeCase, isDefect, isHarmful, judgeBatch } from "../differential/verdicts";
import { brokenPack } from "../support/broken-pack";
import { ROOT } from "../support/process";
import { throughCommand } from "../support/through-command";
import { clusterTierFor } from "../support/tiers";

const tier = clusterTierFor(test);

for (const [seed, mode] of MODES.slice(0, 3).entries()) {
  test.serial(`the pack agrees with the engine on generated pairs: ${mode}`, async (t) => {
    const cases = await judgeBatch(await tier, generateBatch(seed, 12));
    t.deepEqual(cases.filter(isDefect).map(describeCase), []);
    t.true(cases.some(isHarmful) && !cases.every(isHarmful));
  });
}

test.serial(
  "each case on the limits page gives a pack the same input as a run that ends the other way",
  async (t) => {
    const unknown = ["label"];
    const cases = await judgeBatch(await tier, {
      mode: "refreshFlag",
      pairs: [
        usualPair({ drift: "edited", after: { unknown } }),
        usualPair({ drift: "edited", before: { serverSide: false } }),
        usualPair({ hostile: true, after: { unknown, replaceOnChanges: "*" } }),
        usualPair({ before: { replaceOnChanges: "*" }, after: { unknown, replaceOnChanges: undefined } }),
        usualPair({ drift: "deleted", after: { unknown, roles: "ops,ci" } }),
      ],
    });
    t.deepEqual(
      cases.map(({ verdict }) => verdict.replace(", same input either way", "")),
      [
        "missed: drift",
        "missed: drift",
        "missed: replaceOnChanges",
        "blocked: replaceOnChanges",
        "blocked: drift",
      ],
    );
  },
);

test.serial(
  "through the command, drift and a new replaceOnChanges are blocked as the engine plans them",
  async (t) => {
    const cases = await judgeBatch(await throughCommand(tier), {
      mode: "refreshFlag",
      pairs: [
        usualPair({ drift: "edited", before: { serverSide: false } }),
        usualPair({ before: { serverSide: false }, after: { label: "a", replaceOnChanges: "*" } }),
        usualPair({ isReadOnly: true, after: { label: "a" } }),
        usualPair({ drift: "deleted" }),
      ],
    });
    t.deepEqual(
      cases.map(({ verdict }) => verdict),
      ["harmful, blocked", "harmful, blocked", "safe, passed", "safe, passed"],
      cases.map(describeCase).join("\n"),
    );
  },
);

test.serial("the label that an unconfigured provider has not added yet is no change", async (t) => {
  const before = { serverSide: false, replaceOnChanges: "metadata.labels" };
  const pairs = [usualPair({ before, after: { unknown: ["providerNamespace"] } })];
  t.like(await judgeBatch(await tier, { mode: "plain", pairs }), [{ verdict: "safe, passed" }]);
});

test.serial(
  "under client-side apply, a replacement looks like an update by a read-only identity",
  async (t) => {
    const pairs = [
      usualPair({ before: { serverSide: false }, after: { label: "a", replaceOnChanges: "*" } }),
    ];
    t.like(await judgeBatch(await tier, { mode: "plain", pairs }), [
      { verdict: "missed, same input either way: a read-only identity" },
    ]);
  },
);

for (const mode of ["plain", "refreshFlag"])
  test.serial(`a move is no repair, whatever else replaces aws-auth: ${mode}`, async (t) => {
    const pairs = [{ namespace: "default" }, { objectName: "aws-auth-2" }].flatMap((move) => [
      usualPair({ before: { identifier: "one" }, after: { ...move, identifier: "two" } }),
      usualPair({ replaceFlag: true, after: move }),
    ]);
    pairs.push(usualPair({ replaceFlag: true, after: { server: "b" } }));
    const cases = await judgeBatch(await tier, { mode, pairs });
    t.deepEqual(
      cases.map(({ verdict }) => verdict),
      pairs.map(() => "harmful, blocked"),
    );
  });

test.serial(
  "a kubeconfig file that the preview rewrites does not keep the update from being judged",
  async (t) => {
    const pairs = [
      usualPair({ before: { spelling: "samePath" }, after: { selectedBy: "context", roles: "ops,ci" } }),
      usualPair({
        before: { mutable: true, identifier: "one", replaceOnChanges: "data" },
        after: { roles: "ops,ci", unknown: ["mutable"] },
      }),
    ];
    const [, { result }] = await judgeBatch(await tier, { mode: "refreshFlag", pairs });
    t.like(result, { planned: false, harmedAtUp: true });
  },
);

const BREAKS = [
  {
    file: "providers/kubernetes/provider-diff.js",
    from: "if (pinsIdentifier(before, after))",
    to: "if (false)",
    shows: "FALSE ALARM",
  },
  {
    file: "providers/kubernetes/provider-diff.js",
    from: 'if (next.state === "unknown")',
    to: "if (false)",
    shows: "MISS",
  },
  {
    file: "plan/targets.js",
    from: "leaves(plan, prior) && !prior.retainOnDelete",
    to: "false",
    shows: "MISS",
  },
];

test.serial("the differential test catches each of three broken branches of the prediction", async (t) => {
  const packs = [ROOT, ...BREAKS.map((each) => brokenPack(t, each))];
  const cases = await judgeBatch(await tier, generateBatch(6, 40), { packs });
  t.deepEqual(cases.filter(isDefect).map(describeCase), []);
  for (const [index, { from, shows }] of BREAKS.entries()) {
    const caught = cases.filter(
      ({ pair, result }) => classify(pair, result, index + 1) === shows && classify(pair, result) !== shows,
    );
    t.true(caught.length > 0, `breaking "${from}" showed no ${shows}`);
  }
});
