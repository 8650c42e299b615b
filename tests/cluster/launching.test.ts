// The ways in which the CLI and the pack may be started.
import { chmodSync, copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { ROOT } from "../support/process";
import { program } from "../support/programs";
import { packEnv, TestStack, urnOf } from "../support/stack";
import { quickTier } from "../support/tiers";
import { currentCli, oldCli } from "../support/toolchain";
import { assertFindings, assertPasses } from "../support/verdict";

const SAME = program("handWritten", ["ops"]);
const CHANGED = program("handWritten", ["ops", "ci"]);
const REPLACED = { "aws-auth-not-replaced": /adds arn:aws:iam::111122223333:role\/ci/ };
const NO_VARIABLES = packEnv(
  Object.fromEntries(
    ["ORGANIZATION", "PROJECT", "STACK", "DRY_RUN"].map((name) => [`PULUMI_NODEJS_${name}`, null]),
  ),
);

const preloading = (stack, name, code) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(stack.write(name, code))}`,
});

for (const [version, cli] of [
  ["3.125", oldCli],
  ["3.277", currentCli],
] as const) {
  async function deployed(t, first = SAME) {
    const stack = await TestStack.for(t, quickTier(cli));
    await stack.deploy(first);
    return stack;
  }
  function runAs(stack, name, make = (path) => copyFileSync(stack.tier.cli.path, path)) {
    const path = join(stack.root, "bin", name);
    mkdirSync(join(stack.root, "bin"));
    make(path);
    chmodSync(path, 0o755);
    return (stack.tier.cli.path = path);
  }

  test.serial(`${version}: under another name, its flags are still read`, async (t) => {
    const stack = await deployed(t);
    runAs(stack, `pulumi-${version}`);
    const flags = ["--replace", urnOf("kubernetes:core/v1:ConfigMap", "auth")];
    const result = await stack.upWithoutPreview(SAME, {
      flags,
      config: { "update-is-previewed": "disabled" },
    });
    assertFindings(t, result, { "aws-auth-not-replaced": /--replace names it/ });
    t.notRegex(result.output, /eks-guard: /);
  });

  test.serial(`${version}: under another name, it is still seen to skip the preview`, async (t) => {
    const stack = await deployed(t, program("nodeRole", "nodes"));
    runAs(stack, `pulumi-${version}`);
    assertFindings(t, await stack.upWithoutPreview(program("unmappedNodes")), {
      "aws-auth-keeps-nodes": /drops/,
    });
  });

  test.serial(
    `${version}: an advisory rule that throws blocks nothing, and the others still run`,
    async (t) => {
      const stack = await deployed(t);
      const rule = JSON.stringify(join(ROOT, "dist", "policies", "rules", "teardown-order-safe"));
      const env = preloading(
        stack,
        "break.cjs",
        `require(${rule}).teardownOrderSafe.checks = [{ on: "program", types: [], waitsFor: "program", run: () => null.fault }]`,
      );
      const failed = { "teardown-order-safe": /it threw TypeError/ };
      t.false(assertFindings(t, await stack.preview(SAME, { env }), failed));
      t.true(assertFindings(t, await stack.preview(CHANGED, { env }), { ...failed, ...REPLACED }));
    },
  );

  test.serial(`${version}: a script named pulumi runs it, and no file of the project is run`, async (t) => {
    const stack = await deployed(t);
    const real = stack.tier.cli.path;
    runAs(stack, "pulumi", (path) =>
      copyFileSync(stack.write("wrapper", `#!/bin/bash\n"${real}" "$@"\nexit $?\n`), path),
    );
    stack.write("stack", "touch was-run\n");
    assertPasses(t, await stack.preview(SAME));
    assertFindings(t, await stack.preview(CHANGED), REPLACED);
    t.false(existsSync(join(stack.folder, "was-run")));
  });

  test.serial(`${version}: an upgrade in mid-run replaces its file, or removes it`, async (t) => {
    const stack = await deployed(t);
    const real = JSON.stringify(stack.tier.cli.path);
    const path = runAs(stack, "pulumi");
    const remove = `require("fs").rmSync(${JSON.stringify(path)});`;
    for (const upgrade of [`${remove} require("fs").copyFileSync(${real}, ${JSON.stringify(path)})`, remove])
      assertFindings(
        t,
        await stack.preview(CHANGED, { env: preloading(stack, "upgrade.cjs", upgrade) }),
        REPLACED,
      );
    t.false(existsSync(path));
  });

  test.serial(`${version}: with no variables from a language host, a deletion does not pass`, async (t) => {
    const stack = await deployed(t);
    const result = await stack.preview(program("empty"), { env: NO_VARIABLES });
    // Only the newer engine says in a request which stack it is.
    const expected =
      cli === oldCli
        ? { "deployed-state-readable": /did not tell the pack which stack/ }
        : { "aws-auth-not-deleted": /no longer in the program/ };
    t.true(assertFindings(t, result, expected));
    if (cli === currentCli)
      assertFindings(t, await stack.upWithoutPreview(CHANGED, { env: NO_VARIABLES }), REPLACED);
  });

  test.serial(
    `${version}: where it cannot be seen, as on Windows, it needs the backend or the folder`,
    async (t) => {
      const stack = await deployed(t, program("nodeRole", "nodes"));
      const hidden = { NODE_OPTIONS: `--require ${require.resolve("../support/no-process-table.cjs")}` };
      const same = program("nodeRole", "nodes");
      assertPasses(t, await stack.preview(same, { env: hidden }));
      assertFindings(t, await stack.preview(program("unmappedNodes"), { env: hidden }), {
        "aws-auth-keeps-nodes": /drops/,
      });
      assertFindings(
        t,
        await stack.preview(same, { env: { ...hidden, PULUMI_BACKEND_URL: "file://../state" } }),
        {
          "deployed-state-readable": /set EKS_GUARD_PROJECT_DIR/,
        },
      );
      const env = { ...hidden, EKS_GUARD_PROJECT_DIR: stack.folder };
      const result = await stack.preview(same, { env });
      assertPasses(t, result);
      t.regex(result.output, /could not read the pulumi command line.*assumes the worst/);
      assertFindings(t, await stack.upWithoutPreview(program("unmappedNodes"), { env }), {
        "aws-auth-keeps-nodes": /drops/,
      });
    },
  );

  test.serial(`${version}: findings that would fill more than 4 MiB are folded`, async (t) => {
    const stack = await deployed(t);
    await stack.editState((resources) => {
      const type = "aws:eks/cluster:Cluster";
      const provider = {
        urn: urnOf("pulumi:providers:aws", "default"),
        type: "pulumi:providers:aws",
        custom: true,
        id: "p",
      };
      // Long names, not many resources: 3.277 alone takes a minute to plan 3,000 deletions.
      const cluster = (_, index) => ({
        urn: urnOf(type, `${"long-".repeat(4000)}${index}`),
        type,
        custom: true,
        id: `c${index}`,
        parent: resources[0].urn,
        provider: `${provider.urn}::p`,
      });
      resources.push(provider, ...Array.from({ length: 300 }, cluster));
    });
    const result = await stack.preview(SAME);
    t.true(assertFindings(t, result, { "cluster-not-deleted": /The same goes for 249 more/ }));
    t.is(result.findings.length, 51);
  });
}
