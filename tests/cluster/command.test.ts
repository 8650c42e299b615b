// The `eks-guard` command, where it needs the current CLI or a backend with several stacks.
import { delimiter, join } from "node:path";
import test from "ava";
import { copyOfPack } from "../support/broken-pack";
import { assertRefused, eksGuard, previewThroughCommand, reportIn } from "../support/command";
import { ROOT } from "../support/process";
import { program } from "../support/programs";
import { TestStack, urnOf } from "../support/stack";
import { quickTier, standInTier } from "../support/tiers";
import { currentCli, oldCli } from "../support/toolchain";

test("on CLI 3.277 the report has the engine's exceptions, and a second pack's block", async (t) => {
  const stack = await TestStack.for(t, standInTier(currentCli));
  await stack.deploy(program("handWritten", ["ops"]));
  const env = {
    PATH: [join(ROOT, "tests", "support", "cloud", "language-host"), stack.env.PATH].join(delimiter),
  };
  const match = [
    { policies: ["aws-auth-not-replaced"], targets: [urnOf("kubernetes:core/v1:ConfigMap", "auth")] },
  ];
  const team = stack.write("team.json", {
    version: 2,
    exceptions: { "chg-42": { reason: "Planned", match } },
  });
  const preview = async (flags = []) => {
    const args = ["--format=json", "--config", team];
    const result = await previewThroughCommand(stack, program("handWritten", ["ops", "ci"]), {
      args,
      env,
      flags,
    });
    return { ...result, ...reportIn(t, result.stdout).stacks[0] };
  };
  const excepted = await preview();
  const exceptions = [{ id: "chg-42", reason: "Planned" }];
  t.like(
    excepted,
    { exitCode: 0, outcomes: [{ level: "mandatory", blocks: false, exceptions }] },
    excepted.output,
  );
  // As a policy group would, with no exception of its own. The engine starts one folder only once.
  const twice = await preview([
    `--policy-pack=${copyOfPack(t)}`,
    `--policy-pack-config=${stack.write("none.json", {})}`,
  ]);
  t.like(twice, { exitCode: 1, outcomes: [{ blocks: true }] }, twice.output);
  // Each finding is shown once. The second is that no cluster answers here.
  t.deepEqual(
    twice.outcomes.map(({ policy }) => policy),
    ["aws-auth-not-replaced", "live-cluster-readable"],
  );
});

for (const cli of [oldCli, currentCli]) {
  test(`--stacks audits a backend's stacks, and decrypts only where it must: ${cli.name}`, async (t) => {
    const stack = await TestStack.for(t, quickTier(cli));
    const programs = {
      "prod-a": program("withoutCa"),
      "prod-b": program("secrets", { roles: ["ops"] }),
      "prod-c": undefined,
    };
    for (const [name, deployed] of Object.entries(programs)) {
      await stack.must("stack", "init", (stack.name = name));
      if (deployed) await stack.deploy(deployed);
    }
    const audit = (pattern, env = {}) =>
      eksGuard(["audit", "--format=json", "--stacks", pattern], {
        cwd: stack.root,
        env: { ...stack.env, ...env },
      });
    const resultsIn = ({ stdout }) =>
      reportIn(t, stdout).stacks.map(({ name, result }) => `${name} ${result}`);
    const all = await audit("prod-*");
    t.deepEqual(
      resultsIn(all),
      [
        "organization/infra/prod-a blocked",
        "organization/infra/prod-b passed",
        "organization/infra/prod-c passed",
      ],
      all.output,
    );
    t.notRegex(all.output, /planted/);
    t.deepEqual(resultsIn(await audit("*/infra/prod-[ab]", { PULUMI_CONFIG_PASSPHRASE: undefined })), [
      "organization/infra/prod-a blocked",
      "organization/infra/prod-b could-not-check",
    ]);
    assertRefused(t, await audit("staging"), /none of the backend's 4 stacks matches/);
  });
}
