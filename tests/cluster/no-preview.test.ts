// Updates that have no preview, with a program on disk and the real providers.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { awsTierFor } from "../support/aws-judge/tier";
import { copyOfPack } from "../support/broken-pack";
import { ORGANISATION, startCloud } from "../support/cloud/server";
import { liveIn } from "../support/cluster/live";
import { tenantNamespace } from "../support/cluster/tenant-proxy";
import { eksGuard, reportIn } from "../support/command";
import { AUTH, FULL, fullWith, StackOnDisk, withLanguageHost } from "../support/on-disk/stack";
import { ROOT, run } from "../support/process";

const tier = withLanguageHost(awsTierFor(test));
const POLICIES = {
  auth: "aws-auth-not-deleted",
  coredns: "core-addon-not-removed",
  data: "k8s-data-not-lost",
};
const ALL = Object.keys(POLICIES);

let disk, live, first;
test.before(async () => {
  disk = await StackOnDisk.deploy(tier);
  const { api, allOfEks } = await tier;
  const { outputs } = (await disk.stack.resources()).find(({ type }) => type === "aws:eks/cluster:Cluster");
  const claim = `/api/v1/namespaces/${tenantNamespace(outputs.endpoint, "shop")}/persistentvolumeclaims/data`;
  live = async () => ({
    auth: (await (await liveIn(disk.stack)).get())?.metadata.uid,
    coredns: allOfEks().find(({ addonName }) => addonName === "coredns")?.addonArn,
    data: (await api.call("GET", claim))?.metadata.uid,
  });
  first = await live();
});
test.after.always(() => disk.stack.remove());

async function assertStopped(t, { exitCode, output }, leaving) {
  t.not(exitCode, 0, output);
  t.regex(output, /update-is-previewed/);
  for (const name of leaving) t.regex(output, new RegExp(`\\[blocks\\] +${POLICIES[name]}[^]*Fix: `));
  t.true(Object.values(first).every(Boolean));
  t.deepEqual([await live(), await disk.marker()], [first, "first"]);
  t.is(disk.runs.filter((each) => each === "preview").length, 1);
}

for (const name of ALL)
  test.serial(`up --skip-preview stops with nothing touched when "${name}" leaves`, async (t) => {
    disk.wants({ leave: [name], marker: "touched" });
    await assertStopped(t, await disk.upWithoutPreview(), [name]);
  });

test.serial("it needs no policy config for that", async (t) => {
  disk.wants({ leave: ALL, marker: "touched" });
  await assertStopped(t, await disk.pulumi(["up", "--yes", "--skip-preview", `--policy-pack=${ROOT}`]), ALL);
});

test.serial("so does the Automation API's up", async (t) => {
  disk.wants({ leave: ALL, marker: "touched" });
  const script = join(ROOT, "tests", "support", "on-disk", "automation.cjs");
  const options = JSON.stringify({ policyPacks: [ROOT], policyPackConfigs: [FULL] });
  const { folder: cwd, env } = disk.stack;
  await assertStopped(t, await run(process.execPath, [script, options], { cwd, env }), ALL);
});

/** The stack, on the stand-in for Pulumi Cloud, in a group whose pack the CLI has installed already. */
async function inGroup(t, config) {
  const cloud = await startCloud();
  t.teardown(cloud.close);
  const { resources, secrets_providers: secretsProviders } = JSON.parse(
    (await disk.stack.must("stack", "export")).stdout,
  ).deployment;
  Object.assign(cloud, {
    resources,
    secretsProviders,
    enabled: { name: "eks-guard", versionTag: "1.0.0", config },
  });
  const installed = join(
    disk.stack.env.PULUMI_HOME,
    "policies",
    ORGANISATION,
    "pulumi-analyzer-eks-guard-v1.0.0",
  );
  cpSync(copyOfPack(t), installed, { recursive: true, verbatimSymlinks: true });
  t.teardown(() => rmSync(installed, { recursive: true }));
  const env = {
    PULUMI_BACKEND_URL: cloud.url,
    PULUMI_API: cloud.url,
    PULUMI_ACCESS_TOKEN: "users-own-token",
  };
  return { cloud, env, stack: `--stack=${ORGANISATION}/infra/dev` };
}

test.serial("so does an update in a policy group, with no flag", async (t) => {
  const { cloud, env, stack } = await inGroup(t, fullWith({}));
  disk.wants({ leave: ALL, marker: "touched" });
  await assertStopped(t, await disk.pulumi(["up", "--yes", "--skip-preview", stack], { env }), ALL);
  t.notRegex(JSON.stringify(cloud.resources), /touched/);
});

test.serial("each verdict names its source, and a team can go by the group's pack alone", async (t) => {
  const waiver = { allow: [{ urn: AUTH, reason: "CHG-42" }] };
  const { env, stack } = await inGroup(t, fullWith({ [POLICIES.auth]: waiver }));
  disk.wants({ leave: ["auth"] });
  const preview = (...args) =>
    eksGuard(["preview", ...args, "--", stack, "--non-interactive"], {
      cwd: disk.stack.folder,
      env: { ...disk.stack.env, ...env },
    });
  const both = await preview();
  t.is(both.exitCode, 1, both.output);
  t.regex(
    both.stdout,
    /\[blocks\][^]*From: this command's config\.\s+Only in the policy group is it waived: CHG-42/,
  );
  t.notRegex(both.stdout, /\[waived\]/);
  const alone = await preview("--group-only", "--format=json");
  t.like(
    reportIn(t, alone.stdout),
    { result: "passed", stacks: [{ outcomes: [{ status: "waived", sources: ["the policy group"] }] }] },
    alone.output,
  );
});

test.serial("break-glass cannot lift a policy group, and says so", async (t) => {
  const { cloud, env, stack } = await inGroup(t, fullWith({}));
  disk.wants({ leave: ["auth"], marker: "touched" });
  const { exitCode, stdout, output } = await eksGuard(["up", stack, "--break-glass=INC-42", "--", "--yes"], {
    cwd: disk.stack.folder,
    env: { ...disk.stack.env, ...env },
  });
  t.is(exitCode, 1, output);
  t.regex(stdout, /^Blocked[^]*Nothing was updated[^]*it cannot lift a policy group\./);
  t.notRegex(JSON.stringify(cloud.resources), /touched/);
});

test.serial("the preview refreshes if the update does, and so sees drift", async (t) => {
  await (await liveIn(disk.stack)).addRoleAsEks("arn:aws:iam::111122223333:role/managed");
  disk.wants({});
  const { exitCode, output } = await disk.upWithoutPreview({ flags: ["--refresh"] });
  t.not(exitCode, 0, output);
  t.regex(output, /\[blocks\] +aws-auth-not-replaced/);
  t.deepEqual(await live(), first);
});

test.serial("with that policy off, the same update deletes all three", async (t) => {
  disk.wants({ leave: ALL });
  const { output } = await disk.upWithoutPreview({
    config: fullWith({ "update-is-previewed": { enforcementLevel: "disabled" } }),
  });
  t.deepEqual([Object.values(await live()).filter(Boolean), disk.runs], [[], ["update"]], output);
});
