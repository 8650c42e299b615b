import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import test from "ava";
import { catalogue } from "../../policies/catalogue";
import { awsTier } from "../support/aws-judge/tier";
import { startCloud } from "../support/cloud/server";
import { npmSettings } from "../support/cloud/suite";
import { previewThroughCommand, reportIn } from "../support/command";
import { codeOf } from "../support/pages";
import { mustRun, ROOT, run } from "../support/process";
import { withProgram } from "../support/program-pool";
import { program } from "../support/programs";
import { assertFindings } from "../support/verdict";
import { TestStack } from "../support/stack";
import { standInTier } from "../support/tiers";
import { actionlintFolder, newestNodePath, oldCli } from "../support/toolchain";

const scratch = mkdtempSync(join(tmpdir(), "eks-guard-install-"));
const source = join(scratch, "source");
const BLOCKED = { "aws-auth-not-replaced": /adds arn:aws:iam::111122223333:role\/ci/ };

let stack, tarball;
const previewWith = (pack) => stack.preview(program("withAdmins", ["ops", "ci"]), { pack });

test.before(async () => {
  stack = await TestStack.create(await standInTier(oldCli));
  await stack.deploy(program("withAdmins", ["ops"]));
  // A repository of the working tree as it is now, so that uncommitted work is tested too.
  const { stdout } = await mustRun("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const file of stdout.split("\0").filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(source, file), { verbatimSymlinks: true });
  const git = (...args) =>
    mustRun("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: source });
  for (const args of [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]])
    await git(...args);
  // Packing builds, so not in the checkout, which the other tests are running from.
  symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
  const packed = await mustRun("npm", ["pack", "--silent", "--pack-destination", scratch], {
    cwd: source,
    seconds: 300,
  });
  tarball = join(scratch, packed.stdout.trim().split("\n").at(-1));
});
test.after.always(() => {
  stack.remove();
  rmSync(scratch, { recursive: true });
});

async function install(name, spec, env?, from?) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  if (from) cpSync(from, folder, { recursive: true });
  else writeFileSync(join(folder, "package.json"), JSON.stringify({ name, version: "1.0.0" }));
  await mustRun("npm", ["install", spec, "--prefer-offline"], { cwd: folder, env, seconds: 540 });
  return folder;
}

test.serial("installed from a git URL, it builds itself and blocks the change", async (t) => {
  const folder = await install("from-git", `git+file://${source}`);
  const installed = join(folder, "node_modules", "eks-guard");
  assertFindings(t, await previewWith(installed), BLOCKED);
});

test.serial("installed from the tarball with npm 12, the command blocks the change on Node 24", async (t) => {
  const onNewest = async ({ PATH, ...env }: any) => ({
    ...env,
    PATH: [await newestNodePath(), PATH].join(delimiter),
  });
  const folder = await install("newest", tarball, await onNewest(process.env));
  const options = { cwd: stack.folder, env: await onNewest(stack.env) };
  const { exitCode, stdout, output } = await withProgram(
    program("withAdmins", ["ops", "ci"]),
    options,
    (client) => run(join(folder, "node_modules", ".bin", "eks-guard"), ["preview", "--", client], options),
  );
  t.is(exitCode, 1, output);
  t.true(
    stdout.includes(`More: ${folder}/node_modules/eks-guard/docs/rules/aws-auth-not-replaced.md`),
    stdout,
  );
});

test.serial(
  "a team copies examples/own-pack, installs the tarball in it, and has both its policy and ours",
  async (t) => {
    const result = await previewWith(
      await install("own-pack", tarball, undefined, join(ROOT, "examples", "own-pack")),
    );
    t.deepEqual(
      result.findings.map(({ policy }) => policy).sort(),
      ["aws-auth-not-replaced", "clusters-name-their-team"],
      result.output,
    );
    const { stdout } = await previewThroughCommand(stack, program("withAdmins", ["ops"]), {
      args: [`--pack=${join(scratch, "own-pack")}`],
    });
    t.regex(stdout, /\[advice\] .* clusters-name-their-team on Cluster "prod-eksCluster"\n +Add tags.team\./);
  },
);

test.serial("the tests of that pack pass, and the examples of docs/api.md compile in it", async (t) => {
  const cwd = join(scratch, "own-pack");
  t.regex((await mustRun("npm", ["test"], { cwd, seconds: 300 })).output, /pass 4\n.* fail 0/);
  const folder = join(cwd, "page");
  mkdirSync(join(folder, "node_modules", "@pulumi"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules", "aws-7"), join(folder, "node_modules", "@pulumi", "aws"));
  const { pack, typed, test: tested } = codeOf("api.md");
  const files = {
    "rules.ts": pack.code,
    "typed.ts": typed.code,
    "test.ts": tested.code,
    "wrong.ts": typed.code.replace("after.multiAz", "after.multiZone"),
  };
  for (const [name, code] of Object.entries(files)) writeFileSync(join(folder, name), code);
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022"];
  const { output } = await run(join(cwd, "node_modules", ".bin", "tsc"), [...flags, ...Object.keys(files)], {
    cwd: folder,
    seconds: 400,
  });
  t.regex(output, /^wrong.ts.*'multiZone' does not exist.*\n$/);
});

test.serial(
  "its rule judges a type that eks-guard does not declare, on the real provider and through the command",
  async (t) => {
    const tier = await awsTier();
    t.teardown(() => tier.stop());
    const real = await TestStack.for(t, { ...tier, runner: undefined });
    const pack = join(scratch, "own-pack");
    await real.deploy(program("parameter", {}));
    const renamed = program("parameter", { name: "/store/key" });
    const replaced = await real.preview(renamed, { pack });
    t.like(replaced.findings, [{ policy: "parameters-stay-encrypted", level: "mandatory" }], replaced.output);
    t.regex(replaced.output, /Whatever reads \/shop\/key will no longer find it/);
    t.like(await real.preview(program("parameter", { description: "new" }), { pack }), {
      exitCode: 0,
      findings: [],
    });

    const bin = join(pack, "node_modules", ".bin", "eks-guard");
    const options = {
      cwd: real.folder,
      env: {
        ...real.env,
        PATH: [join(ROOT, "tests", "support", "cloud", "language-host"), real.env.PATH].join(delimiter),
      },
    };
    const through = async (what, ...args) => {
      const { stdout } = await withProgram(what, options, (client) =>
        run(bin, [...args, `--pack=${pack}`, "--format=json", "--", "--non-interactive", client], options),
      );
      return reportIn(t, stdout);
    };
    const [outcome] = (await through(renamed, "preview")).stacks[0].outcomes;
    t.like(outcome, {
      policy: "parameters-stay-encrypted",
      finding: "replace",
      blocks: true,
      sources: ["this command's config"],
    });
    t.like(await through(program("parameter", { type: "String" }), "up"), {
      result: "blocked",
      update: "not-started",
    });
    const config = real.write("team.json", {
      [outcome.policy]: { allow: [{ ...outcome.offeredWaiver, reason: "planned" }] },
      misspelt: "advisory",
    });
    const waived = await through(renamed, "preview", `--config=${config}`);
    t.like(waived, { result: "passed", stacks: [{ outcomes: [{ status: "waived" }] }] });
    t.regex(waived.stacks[0].notices.join(), /names "misspelt"/);
  },
);

test.serial(
  "beside other releases of Pulumi's two SDKs, it installs no second copy, and blocks the change",
  async (t) => {
    const project = join(scratch, "project");
    const dependencies = { "@pulumi/pulumi": "3.280.0", "@pulumi/policy": "1.20.0" };
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), JSON.stringify({ name: "project", dependencies }));
    const folder = await install("beside", tarball, undefined, project);
    const { packages } = JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8"));
    t.deepEqual(
      Object.keys(packages).filter((path) => /@pulumi\/(?:pulumi|policy)$/.test(path)),
      ["node_modules/@pulumi/policy", "node_modules/@pulumi/pulumi"],
    );
    assertFindings(t, await previewWith(join(folder, "node_modules", "eks-guard")), BLOCKED);
  },
);

test.serial("the installed package publishes itself, with no clone", async (t) => {
  const cloud = await startCloud();
  // `pulumi policy publish` may exit without ending the pack that it started for its metadata.
  const pidFile = join(scratch, "pack.pid");
  t.teardown(() => (cloud.close(), run("kill", [readFileSync(pidFile, "utf8").trim()])));
  const login = {
    PULUMI_BACKEND_URL: cloud.url,
    PULUMI_API: cloud.url,
    PULUMI_ACCESS_TOKEN: "users-own-token",
  };
  await mustRun(join(scratch, "own-pack", "node_modules", ".bin", "eks-guard"), ["publish", "acme"], {
    env: { ...stack.env, ...npmSettings(), ...login, STAND_IN_PID_FILE: pidFile },
    cwd: scratch,
    seconds: 400,
  });
  t.is(cloud.published.policies.length, catalogue.length);
  const { stdout } = await mustRun("tar", ["tzf", stack.write("pack.tgz", cloud.tarball)]);
  for (const file of ["dist/pack.js", "dist/cli/preview-keeper.js", "npm-shrinkwrap.json"])
    t.true(stdout.includes(`package/${file}`), file);
});

test.serial("the library starts no server and no process", async (t) => {
  const script = `
    require("node:child_process").execFile = () => { throw new Error("started a process"); };
    console.log(require("eks-guard").eksGuardPolicies().length);`;
  const env = {
    ...process.env,
    PULUMI_NODEJS_STACK: "dev",
    PULUMI_NODEJS_PROJECT: "infra",
    EKS_GUARD_PROJECT_DIR: stack.folder,
  };
  t.like(await run("node", ["-e", script], { cwd: join(scratch, "own-pack"), env }), {
    exitCode: 0,
    output: `${catalogue.length}\n`,
  });
});

test("the workflow, and its use of the action, pass actionlint", async (t) => {
  // actionlint checks an action where a workflow of the same repository uses it.
  const repository = join(scratch, "workflows");
  for (const folder of [".git", ".eks-guard"]) mkdirSync(join(repository, folder), { recursive: true });
  cpSync(join(ROOT, "action.yml"), join(repository, ".eks-guard", "action.yml"));
  const workflow = join(repository, ".github", "workflows", "preview.yml");
  cpSync(join(ROOT, "examples", "pull-request.yml"), workflow);
  const lint = async () => run(join(await actionlintFolder(), "actionlint"), [], { cwd: repository });
  t.like(await lint(), { exitCode: 0, output: "" });
  writeFileSync(workflow, readFileSync(workflow, "utf8").replace("stack:", "stak:"));
  t.regex((await lint()).output, /input "stak" is not defined in action "eks-guard"/);
});
