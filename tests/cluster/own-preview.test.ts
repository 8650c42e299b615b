// When the pack runs a preview of its own, with what, and for how long. Stand-ins play the providers.
import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { dump } from "js-yaml";
import { folderWith } from "../support/command";

import { AUTH, fullWith, MARKER, StackOnDisk, withLanguageHost } from "../support/on-disk/stack";
import { ownPack } from "../support/own-pack";
import { examplesOf } from "../support/pages";
import { eventually, isRunning } from "../support/process";
import { quickTier, standInTier } from "../support/tiers";
import { currentCli, oldCli } from "../support/toolchain";
import { waiversIn } from "../support/verdict";

const RULE = "update-is-previewed";
const REQUIRED = fullWith({ [RULE]: { required: true } });
const DROPS_AUTH = { leave: ["auth"], marker: "touched" };
const tiers = {
  "3.277": withLanguageHost(quickTier(currentCli)),
  "3.125": withLanguageHost(quickTier(oldCli)),
};

const disks: Record<string, Promise<StackOnDisk>> = {};
test.after.always(() => Promise.all(Object.values(disks).map(async (disk) => (await disk).stack.remove())));

const onDisk = (title, check, versions = ["3.277"]) =>
  versions.forEach((version) =>
    test.serial(`${version}: ${title}`, async (t) => {
      const disk = await (disks[version] ??= StackOnDisk.deploy(tiers[version]));
      disk.reset();
      await check(t, disk);
    }),
  );
const BOTH = Object.keys(tiers);

async function assertStopped(t, disk, { findings, output }, pattern) {
  t.regex(findings.find(({ policy }) => policy === RULE)?.message ?? "", pattern, output);
  t.is(await disk.marker(), "first");
}

async function assertUpdated(t, disk, { exitCode, output }, runs = ["preview", "update"]) {
  t.deepEqual([exitCode, await disk.marker(), disk.runs.sort()], [0, "touched", runs], output);
}

onDisk(
  "a safe update goes through, and the program runs twice",
  async (t, disk) => {
    disk.wants({ marker: "touched" });
    await assertUpdated(t, disk, await disk.upWithoutPreview());
  },
  BOTH,
);

onDisk("an update that has a preview gets no other", async (t, disk) => {
  disk.wants({ marker: "touched" });
  await assertUpdated(t, disk, await disk.pulumi(["up", "--yes", ...disk.packFlags()]));
});

onDisk(
  "the preview has the update's targets",
  async (t, disk) => {
    disk.wants(DROPS_AUTH);
    await assertStopped(
      t,
      disk,
      await disk.upWithoutPreview({ flags: ["-t", MARKER, "-t", AUTH] }),
      /aws-auth-not-deleted/,
    );
    disk.wants(DROPS_AUTH);
    await assertUpdated(t, disk, await disk.upWithoutPreview({ flags: ["-t", MARKER] }));
  },
  BOTH,
);

onDisk("and its excludes, also from a variable", async (t, disk) => {
  disk.wants(DROPS_AUTH);
  await assertUpdated(t, disk, await disk.upWithoutPreview({ env: { PULUMI_OPTION_EXCLUDE: AUTH } }));
});

onDisk("and its replaces", async (t, disk) => {
  disk.wants({ marker: "touched" });
  await assertStopped(
    t,
    disk,
    await disk.upWithoutPreview({ flags: ["--replace", AUTH] }),
    /--replace names it/,
  );
});

function writeConfig(disk, name, config) {
  const keys = readFileSync(join(disk.stack.root, "first-infra", "Pulumi.dev.yaml"), "utf8");
  return disk.stack.write(name, `${keys}${typeof config === "string" ? config : dump({ config })}`);
}

onDisk("and its config", async (t, disk) => {
  disk.wants({ marker: "touched" });
  const flags = ["--config-file", writeConfig(disk, "other.yaml", { "infra:leave": "auth" })];
  await assertStopped(t, disk, await disk.upWithoutPreview({ flags }), /aws-auth-not-deleted/);
});

onDisk("and its other packs", async (t, disk) => {
  const other = join(disk.stack.root, "other-pack");
  mkdirSync(other);
  disk.stack.write("../other-pack/PulumiPolicy.yaml", "runtime: nodejs\n");
  disk.stack.write("../other-pack/package.json", { name: "other", version: "1.0.0" });
  disk.stack.write(
    "../other-pack/index.js",
    `new (require("@pulumi/policy").PolicyPack)("other", { policies: [{ name: "freeze", description: "No changes.",
      enforcementLevel: "mandatory", validateStack: (_, report) => report("Frozen.") }] });`,
  );
  disk.wants({ marker: "touched" });
  const flags = ["--policy-pack", other, "--policy-pack-config", disk.stack.write("none.json", {})];
  await assertStopped(t, disk, await disk.upWithoutPreview({ flags }), /\[blocks\] +freeze[^]*Frozen/);
});

onDisk("a waiver holds in both runs", async (t, disk) => {
  disk.wants(DROPS_AUTH);
  const config = fullWith({ "aws-auth-not-deleted": { allow: [{ urn: AUTH, reason: "CHG-42" }] } });
  const result = await disk.upWithoutPreview({ config });
  await assertUpdated(t, disk, result);
  t.regex(result.output, /is waived for "auth": CHG-42/);
});

onDisk(
  "so does the one that it prints for the stack's own config, typed with a bare date",
  async (t, disk) => {
    disk.wants(DROPS_AUTH);
    const config = fullWith({ "aws-auth-not-deleted": { stackWaiverDays: 3 } });
    const { findings, output } = await disk.upWithoutPreview({ config });
    t.regex(findings[0]?.message ?? "", /own config: /, output);
    const waiver = { ...JSON.parse(/own config: (.*)/.exec(findings[0].message)[1]), reason: "CHG-43" };
    writeConfig(
      disk,
      "Pulumi.dev.yaml",
      dump({ config: { "eks-guard:waivers": [waiver] } }).replace(/'(\d{4}-\d\d-\d\d)'/, "$1"),
    );
    await assertStopped(t, disk, await disk.upWithoutPreview(), /aws-auth-not-deleted/);
    disk.wants(DROPS_AUTH);
    const result = await disk.upWithoutPreview({ config });
    await assertUpdated(t, disk, result);
    t.regex(result.output, /waived for "auth" by eks-guard:waivers until [\d-]+: CHG-43/);
  },
  BOTH,
);

onDisk("a preview that fails stops the update, until its printed waiver is given", async (t, disk) => {
  const wants = { marker: "touched", preview: "fail" };
  disk.wants(wants);
  const stopped = await disk.upWithoutPreview();
  await assertStopped(t, disk, stopped, /`pulumi preview` failed/);
  t.notRegex(stopped.output, /planted/);
  disk.wants(wants);
  await assertUpdated(t, disk, await disk.upWithoutPreview({ config: waiversIn(stopped) }));
});

onDisk("so does one that has no temporary folder", async (t, disk) => {
  disk.wants(DROPS_AUTH);
  const TMPDIR = join(folderWith(t), "missing");
  // The language host would fail before the pack is called.
  const code = `if (process.argv[1]?.endsWith("pulumi-language-nodejs")) delete process.env.TMPDIR;`;
  const NODE_OPTIONS = `--require ${JSON.stringify(disk.stack.write("no-tmp.cjs", code))}`;
  await assertStopped(
    t,
    disk,
    await disk.upWithoutPreview({ env: { NODE_OPTIONS, TMPDIR } }),
    /temporary folder .*missing cannot be used/,
  );
});

const HANGS = { marker: "touched", preview: "hang", hangSeconds: 200 };
const leftIn = (folder) => readdirSync(folder).filter((name) => name.startsWith("eks-guard-"));

onDisk("it has a time limit, and leaves no process or file", async (t, disk) => {
  disk.wants(HANGS);
  const env = { EKS_GUARD_PREVIEW_TIMEOUT: "15", TMPDIR: folderWith(t) };
  await assertStopped(
    t,
    disk,
    await disk.upWithoutPreview({ config: REQUIRED, env }),
    /did not finish in 15 s/,
  );
  t.deepEqual([isRunning(await disk.hanging()), leftIn(env.TMPDIR)], [false, []]);
});

onDisk("it ends with an update that is killed", async (t, disk) => {
  disk.wants(HANGS);
  const env = { ...disk.stack.env, TMPDIR: folderWith(t) };
  const update = spawn(disk.stack.tier.cli.path, ["up", "--yes", "--skip-preview", ...disk.packFlags()], {
    cwd: disk.stack.folder,
    env,
    stdio: "ignore",
    timeout: 120_000,
  });
  const program = await disk.hanging();
  // A killed engine leaves its plugins behind, each in a process group of its own.
  const plugins = readdirSync(`/proc/${update.pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${update.pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );
  t.teardown(() => plugins.filter(isRunning).forEach((pid) => process.kill(-pid, "SIGKILL")));
  update.kill("SIGKILL");
  t.true(await eventually(() => !isRunning(program) && leftIn(env.TMPDIR).length === 0));
});

test.serial("a stack with nothing to guard runs once", async (t) => {
  const disk = await StackOnDisk.deploy(tiers["3.277"], { leave: ["prod"] });
  t.teardown(() => disk.stack.remove());
  disk.wants({ leave: ["prod"], marker: "touched" });
  const config = fullWith({ [RULE]: { required: true }, "other-stacks-keep-working": { run: false } });
  await assertUpdated(t, disk, await disk.upWithoutPreview({ config }), ["update"]);
  // Another stack may need its role.
  disk.wants({ leave: ["prod"], marker: "touched" });
  await assertUpdated(t, disk, await disk.upWithoutPreview({ config: REQUIRED }));
});

test.serial("its page's examples hold, through Pulumi's real runner and the bundle", async (t) => {
  const { deployed, reported, passing, config } = examplesOf(RULE);
  const program = `require(${JSON.stringify(require.resolve("../support/pages"))}).runExample(require("./wants.json").code);`;
  const disk = await StackOnDisk.deploy(withLanguageHost(standInTier(currentCli)), deployed, program);
  t.teardown(() => disk.stack.remove());
  const update = (example) => (
    disk.wants(example),
    disk.upWithoutPreview({ config: JSON.parse(config.code) })
  );
  const stopped = await update(reported);
  t.like(stopped.findings, [{ policy: RULE, level: "mandatory" }], stopped.output);
  t.like(await update(passing), { exitCode: 0 });
});

test.serial(
  "a user's own rule gets the preview too, in a stack that holds nothing else to guard",
  async (t) => {
    const disk = await StackOnDisk.deploy(withLanguageHost(standInTier(oldCli)), { leave: ["prod"] });
    t.teardown(() => disk.stack.remove());
    disk.stack.write("index.js", "");
    const config = disk.stack.write("own.json", { [RULE]: { enforcementLevel: "mandatory", run: true } });
    const pack = [`--policy-pack=${ownPack(t, "aws:iam/role:Role", RULE)}`, `--policy-pack-config=${config}`];
    await assertStopped(
      t,
      disk,
      await disk.pulumi(["up", "--yes", "--skip-preview", ...pack]),
      /delete of marker/,
    );
  },
);
