// `eks-guard destroy`, through the real engine. The estate also has the real providers and a real API server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { isDeletedBefore } from "../../policies/destroy/order";
import { byArgo, deployment } from "../evaluation/fixtures";
import { awsTier } from "../support/aws-judge/tier";
import { tenantNamespace } from "../support/cluster/tenant-proxy";
import { eksGuard, reportIn } from "../support/command";
import { deployExample, openProject } from "../support/example";
import { runAction, startGitHub } from "../support/github";
import { AUTH, MARKER, StackOnDisk, withLanguageHost } from "../support/on-disk/stack";
import { ROOT, succeeded } from "../support/process";
import { program } from "../support/programs";
import { planOf, stepsOf } from "../support/replay";
import { TestStack, urnOf } from "../support/stack";
import { quickTier } from "../support/tiers";
import { currentCli, oldCli } from "../support/toolchain";
import { readLive } from "../sweep/live";

async function destroy(t, stack, ...args) {
  const options = { cwd: stack.folder, env: stack.env, seconds: 400 };
  const { exitCode, stdout, output } = await eksGuard(["destroy", "--format=json", ...args], options);
  const report = reportIn(t, stdout);
  return { ...report, ...report.stacks[0], exitCode, output };
}

test("the split estate: each wrong order is stopped with nothing touched, and the right one leaves nothing", async (t) => {
  const tier = await awsTier(6);
  t.teardown(() => tier.stop());
  const stack = await TestStack.for(t, tier);
  const empty = await readLive(tier);
  await deployExample(stack, "split-estate");
  const [{ endpoint }] = tier.allOfEks().filter((each) => each.endpoint);
  stack.signInTo([endpoint]);
  const namespace = tenantNamespace(endpoint, "default");
  const apps = () =>
    Promise.all(
      ["apis/apps/v1 deployments", "api/v1 persistentvolumeclaims"].map(async (each) => {
        const [group, plural] = each.split(" ");
        const { items } = await tier.api.call("GET", `/${group}/namespaces/${namespace}/${plural}`);
        // No controller runs here to finish a claim's deletion.
        return items.flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name));
      }),
    ).then((names) => names.flat());
  const everything = async () => [await readLive(tier), await apps(), await stack.resources()];
  const of = (project, ...args) => {
    openProject(stack, "split-estate", project);
    return destroy(t, stack, "--stack=dev", ...args, "--", "--yes");
  };
  const assertStopped = async (project, fix) => {
    openProject(stack, "split-estate", project);
    const before = await everything();
    const { exitCode, update, outcomes, output } = await of(project);
    t.deepEqual([exitCode, update], [1, "not-started"], output);
    t.regex(outcomes[0].fix, fix);
    t.deepEqual(await everything(), before);
  };
  const assertDestroyed = async (project) => {
    const result = await of(project);
    t.like(result, { exitCode: 0, update: "done", operation: "destroy" }, result.output);
    t.deepEqual([result.outcomes, await stack.resources()], [[], []]);
    return result;
  };

  t.not((await apps()).length, 0);
  await assertStopped("network", /destroy organization\/apps\/dev, then organization\/cluster\/dev\./);
  openProject(stack, "split-estate", "cluster");
  await stack.must("state", "unprotect", "--all", "--yes", "--stack=dev");
  await assertStopped("cluster", /destroy organization\/apps\/dev\./);
  await assertDestroyed("apps");

  const stray = byArgo(deployment("stray"));
  await tier.api.create({ ...stray, metadata: { ...stray.metadata, namespace } });
  await assertStopped("cluster", /Argo CD application "payments"/);
  await tier.api.call("DELETE", `/apis/apps/v1/namespaces/${namespace}/deployments/stray`);
  await assertDestroyed("cluster");
  await assertDestroyed("network");
  const last = await readLive(tier);
  // AWS goes on listing a deleted NAT gateway for a while.
  t.deepEqual(
    [{ ...last, nats: last.nats.filter(({ State }) => State !== "deleted") }, await apps()],
    [empty, []],
  );
});

for (const cli of [oldCli, currentCli])
  test(`the pack's order of deletes is the engine's: ${cli.name}`, async (t) => {
    const stack = await TestStack.for(t, quickTier(cli));
    await stack.deploy(program("subnet"));
    const edges = fc.record({
      parent: fc.nat(),
      dependencies: fc.array(fc.nat(), { maxLength: 2 }),
      isComponent: fc.boolean(),
    });
    await stack.editState((resources) => {
      const subnet = resources.at(-1);
      for (const [index, { parent, dependencies, isComponent }] of fc
        .sample(edges, { seed: 26, numRuns: 60 })
        .entries()) {
        const earlier = resources.filter(({ type }) => !type.startsWith("pulumi:providers:"));
        const components = earlier.filter(({ custom }) => !custom);
        const type = isComponent ? "test:index:Group" : subnet.type;
        resources.push({
          ...(isComponent ? { type, custom: false } : { ...subnet, id: `subnet-${index}` }),
          urn: urnOf(type, `r${index}`),
          parent: components[parent % components.length].urn,
          dependencies: dependencies.map((at) => earlier[at % earlier.length].urn),
        });
      }
    });
    const log = join(stack.root, "destroy.jsonl");
    succeeded(await stack.pulumi(["destroy", "--preview-only", `--event-log=${log}`]));
    const events = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).resourcePreEvent?.metadata ?? []);
    const plan = Object.assign(await planOf({ deployed: await stack.resources() }), {
      engineSteps: stepsOf(events),
    });
    const order = events.map(({ urn }) => plan.deployed.get(urn));
    const pairs = order.slice(1).map((next, at) => [order[at], next]);
    t.deepEqual(
      pairs.filter(([first, next]) => isDeletedBefore(plan, next, first)).map(([{ name }]) => name),
      [],
    );
    t.true(pairs.filter(([first, next]) => isDeletedBefore(plan, first, next)).length > 5);
  });

let disk;
test.before(async () => (disk = await StackOnDisk.deploy(withLanguageHost(quickTier(currentCli)))));
test.after.always(() => disk.stack.remove());
const urns = async () => (await disk.stack.resources()).map(({ urn }) => urn);

test.serial("a target that locks everyone out is stopped, until someone breaks the glass", async (t) => {
  disk.reset();
  const blocked = await destroy(t, disk.stack, "--target", AUTH, "--", "--yes");
  t.like(blocked, { exitCode: 1, outcomes: [{ policy: "aws-auth-not-deleted" }] }, blocked.output);
  t.true((await urns()).includes(AUTH));
  const forced = await destroy(t, disk.stack, "--target", AUTH, "--break-glass=INC-42", "--", "--yes");
  t.like(
    forced,
    { exitCode: 0, result: "blocked", update: "done", breakGlass: { reason: "INC-42" } },
    forced.output,
  );
  t.false((await urns()).includes(AUTH));
  const [{ message }] = JSON.parse((await disk.stack.must("stack", "history", "--json")).stdout);
  t.is(message, 'Break-glass: INC-42 | Overrode: aws-auth-not-deleted (removed) on ConfigMap "auth"');
});

test.serial("with nobody to confirm, or with --preview-only, nothing goes", async (t) => {
  disk.reset();
  const before = await urns();
  t.like(await destroy(t, disk.stack), { exitCode: 2, update: "not-confirmed", name: "infra/dev" });
  t.like(await destroy(t, disk.stack, "--", "--preview-only", "--remove"), {
    exitCode: 0,
    update: undefined,
    data: ['PersistentVolumeClaim "data"'],
  });
  t.like(await destroy(t, disk.stack, "--stack=nope", "--break-glass=INC-42", "--", "--yes"), {
    exitCode: 2,
    name: "nope",
    update: "not-started",
  });
  t.deepEqual(await urns(), before);
});

test.serial("the CLI's variable confirms it, and --remove removes the stack only afterwards", async (t) => {
  disk.reset();
  const { folder, env } = disk.stack;
  const result = await destroy(
    t,
    { folder, env: { ...env, PULUMI_SKIP_CONFIRMATIONS: "true" } },
    "--",
    "--remove",
  );
  t.like(result, { exitCode: 0, update: "done" }, result.output);
  t.deepEqual(JSON.parse((await disk.stack.must("stack", "ls", "--json")).stdout), []);
  await disk.stack.must("stack", "init", "dev");
});

test.serial("on a terminal it asks, and stops if the plan has changed meanwhile", async (t) => {
  async function answering(meanwhile) {
    disk.reset();
    const command = `node ${join(ROOT, "dist", "cli", "main.js")} destroy`;
    const options = { cwd: disk.stack.folder, env: { ...disk.stack.env, TERM: "dumb" }, timeout: 200_000 };
    const terminal = spawn("script", ["-qec", command, "/dev/null"], options);
    let shown = "";
    terminal.stdout.on("data", async (bytes) => {
      shown += bytes;
      if (!shown.endsWith("Destroy this stack? Type yes: ")) return;
      await meanwhile();
      terminal.stdin.write("yes\n");
    });
    const [exitCode] = await once(terminal, "close");
    return [exitCode, (await urns()).includes(AUTH)];
  }
  t.deepEqual(await answering(() => disk.stack.must("state", "delete", MARKER, "--yes")), [2, true]);
  t.deepEqual(await answering(() => undefined), [0, false]);
});

test.serial("what is excluded stays, and the action destroys the rest", async (t) => {
  disk.reset();
  const excluded = await destroy(t, disk.stack, "--exclude", MARKER, "--", "--yes");
  t.is(excluded.exitCode, 0, excluded.output);
  t.deepEqual(
    (await urns()).filter((urn) => [MARKER, AUTH].includes(urn)),
    [MARKER],
  );
  const github = await startGitHub();
  t.teardown(github.close);
  const inputs = { command: "destroy", stack: "dev", "working-directory": "infra" };
  const { exitCode, summary, output } = await runAction(github, disk.stack.root, disk.stack.env, inputs);
  t.deepEqual([exitCode, await urns()], [0, []], output);
  t.regex(summary, /The destroy is done/);
});
