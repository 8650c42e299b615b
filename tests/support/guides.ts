// The guides under docs/guides, followed step by step. Both tiers run them.
import { program } from "./programs";
import { limiter } from "./process";
import { assertFindings, assertPasses } from "./scenario";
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
  for (const step of [0, 2]) await stack.deploy(program("migration", step, forgotten));
}

const GUIDES = {
  async "the migration to access entries passes at every step, with no waiver"(t, stack) {
    await stack.deploy(program("migration", 0));
    for (const step of [1, 2, 4, 5]) assertPasses(t, await stack.up(program("migration", step)));
    t.false((await stack.resources()).some(({ id }) => id === "kube-system/aws-auth"));
  },
  async "step 4 blocks a forgotten node role"(t, stack) {
    await atStepTwo(stack, "nodes");
    const expected = {
      "aws-auth-keeps-nodes": /drops arn:aws:iam::111122223333:role\/nodes/,
      "aws-auth-keeps-users": /role\/nodes/,
    };
    t.true(assertFindings(t, await stack.preview(program("migration", 4, "nodes")), expected));
    t.true(assertFindings(t, await stack.upWithoutPreview(program("migration", 4, "nodes")), expected));
  },
  async "step 4 warns of any other forgotten principal"(t, stack) {
    await atStepTwo(stack, "dev");
    t.false(
      assertFindings(t, await stack.preview(program("migration", 4, "dev")), {
        "aws-auth-keeps-users": /drops arn:aws:iam::111122223333:role\/dev /,
      }),
    );
  },
  async "a cluster is replaced on purpose, with the guide's waivers"(t, stack) {
    await stack.deploy(program("withManifest"));
    const waivers = waive("cluster-not-replaced", "aws-auth-not-replaced", "k8s-provider-not-replaced");
    waivers.config["manifests-need-known-kubeconfig"] = {
      allow: [{ urn: urnOf("kubernetes:yaml:ConfigFile", "app"), reason: "planned" }],
    };
    assertPasses(t, await stack.up(program("withManifest", { name: "prod-2" }), waivers));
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
  const inTurn = limiter(2);
  for (const [title, follow] of Object.entries(GUIDES))
    test(title, (t) => inTurn(async () => follow(t, await TestStack.for(t, tier))));
}
