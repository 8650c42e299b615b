// The guides under docs/guides, followed step by step.
import { program } from "./programs";
import { limiter } from "./process";
import { withVault } from "./tiers";
import { assertFindings, assertPasses, waiversIn } from "./verdict";
import { TestStack, urnOf } from "./stack";

const waive = (...policies) => ({
  config: Object.fromEntries(
    policies.map((policy) => [
      policy,
      { allow: [{ urn: urnOf("eks:index:Cluster", "prod"), reason: "planned" }] },
    ]),
  ),
});

async function atStepTwo(stack, forgotten) {
  for (const step of [0, 2]) await stack.deploy(program("migration", step, "own", forgotten));
}

const migrates = (kind) => async (t, stack) => {
  await stack.deploy(program("migration", 0, kind));
  for (const step of [1, 2, 4, 5]) assertPasses(t, await stack.up(program("migration", step, kind)));
  t.false((await stack.resources()).some(({ id }) => id === "kube-system/aws-auth"));
};

const GUIDES = {
  "the migration to access entries passes at every step, with own node roles": migrates("own"),
  "the migration to access entries passes at every step, with the default node group": migrates("default"),
  async "step 4 blocks a forgotten node role"(t, stack) {
    await atStepTwo(stack, "nodes");
    const expected = {
      "aws-auth-keeps-nodes": /drops arn:aws:iam::111122223333:role\/nodes/,
      "aws-auth-keeps-users": /role\/nodes/,
    };
    t.true(assertFindings(t, await stack.preview(program("migration", 4, "own", "nodes")), expected));
    t.true(
      assertFindings(t, await stack.upWithoutPreview(program("migration", 4, "own", "nodes")), expected),
    );
  },
  async "step 4 warns of any other forgotten principal"(t, stack) {
    await atStepTwo(stack, "dev");
    t.false(
      assertFindings(t, await stack.preview(program("migration", 4, "own", "dev")), {
        "aws-auth-keeps-users": /drops arn:aws:iam::111122223333:role\/dev /,
      }),
    );
  },
  async "a cluster is replaced on purpose, with the waivers that its preview prints"(t, stack) {
    await stack.deploy(program("withManifest"));
    const replaced = program("withManifest", { name: "prod-2" });
    const config = waiversIn(await stack.preview(replaced));
    assertPasses(t, await stack.up(replaced, { config }));
    t.deepEqual(
      (await stack.resources()).filter(({ type }) => type === "aws:eks/cluster:Cluster").map(({ id }) => id),
      ["prod-2"],
    );
  },
  async "a cluster is taken down in order"(t, stack) {
    await stack.deploy(program("withManifest"));
    assertPasses(t, await stack.up(program("withAdmins", ["ops"])));
    assertPasses(t, await stack.up(program("empty"), waive("cluster-not-deleted", "aws-auth-not-deleted")));
    t.is((await stack.resources()).length, 1);
  },
};

export function testGuides(test, tier) {
  const vaulted = withVault(tier);
  const inTurn = limiter(2);
  for (const [title, follow] of Object.entries(GUIDES))
    test(title, (t) => inTurn(async () => follow(t, await TestStack.for(t, vaulted))));
}
