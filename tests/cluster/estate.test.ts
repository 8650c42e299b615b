// Stacks that refer to each other, through the real CLI: on a self-managed backend, and on the stand-in for Pulumi Cloud.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { startCloud } from "../support/cloud/server";
import { eksGuard, previewThroughCommand, reportIn } from "../support/command";
import { deployExample, openProject } from "../support/example";
import { program } from "../support/programs";
import { resource } from "../support/replay";
import { TestStack } from "../support/stack";
import { quickTier, standInTier } from "../support/tiers";
import { currentCli, oldCli } from "../support/toolchain";
import { assertFindings, assertPasses, assertWarnings } from "../support/verdict";

const RULE = "other-stacks-keep-working";
const configWith = (more = {}) => ({ [RULE]: { enforcementLevel: "mandatory", run: true, ...more } });

function edited(stack, project, from, to) {
  const entry = openProject(stack, "split-estate", project);
  stack.write("index.ts", readFileSync(join(stack.folder, "index.ts"), "utf8").replace(from, to));
  return entry;
}
const filesOf = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "utf8")]);

test("examples/split-estate, on a self-managed backend", async (t) => {
  const stack = await TestStack.for(t, standInTier(oldCli));
  await deployExample(stack, "split-estate");
  const config = configWith();
  // An import leaves the backend's file in another form.
  openProject(stack, "split-estate", "cluster");
  await stack.editState(() => undefined);
  const stored = filesOf(join(stack.root, "state"));

  const cutOff = edited(stack, "network", /new aws.ec2.Route\("out".*/, "");
  const { stdout } = await previewThroughCommand(stack, cutOff, { args: ["--format=json"] });
  const [{ outcomes }] = reportIn(t, stdout).stacks;
  t.like(outcomes, [{ policy: RULE, blocks: true, way: { from: ['Route "out"'] } }]);
  t.deepEqual(outcomes[0].way.to.at(-1), {
    stack: "organization/cluster/dev",
    resource: 'NodeGroup "workers"',
  });

  const renamed = await stack.preview(
    edited(stack, "network", "export const subnetIds", "export const subnets"),
    { config },
  );
  assertWarnings(t, renamed, { [RULE]: /the output "subnetIds", which organization\/cluster\/dev may read/ });
  t.deepEqual(filesOf(join(stack.root, "state")), stored);

  const audit = await eksGuard(["audit", "--format=json", "--stacks=*"], {
    cwd: stack.folder,
    env: stack.env,
  });
  t.deepEqual(reportIn(t, audit.stdout).links, [
    { stack: "organization/apps/dev", standsOn: "organization/cluster/dev", through: ["cluster", "outputs"] },
    {
      stack: "organization/cluster/dev",
      standsOn: "organization/network/dev",
      through: ["outputs", "subnet"],
    },
  ]);
});

test("on Pulumi Cloud it follows references, and reads what the list names", async (t) => {
  const stack = await TestStack.for(t, quickTier(currentCli));
  const cloud = await startCloud();
  t.teardown(cloud.close);
  await stack.deploy(program("subnet"));
  const { resources, secrets_providers } = JSON.parse(
    (await stack.must("stack", "export")).stdout,
  ).deployment;
  const refersTo = (name) =>
    resource("pulumi:pulumi:StackReference", name, {}, { id: `acme/${name}`, custom: true, external: true });
  const nodes = resource(
    "aws:eks/nodeGroup:NodeGroup",
    "workers",
    { clusterName: "prod", subnetIds: [resources.at(-1).id] },
    { custom: true },
  );
  Object.assign(cloud, { resources, secretsProviders: secrets_providers });
  Object.assign(stack.env, {
    PULUMI_BACKEND_URL: cloud.url,
    PULUMI_API: cloud.url,
    PULUMI_ACCESS_TOKEN: "users-own-token",
  });
  const preview = (more?) =>
    stack.preview(program("empty"), {
      config: configWith(more),
      env: { PULUMI_NODEJS_ORGANIZATION: "acme" },
    });
  const exportsOf = () =>
    cloud.calls
      .splice(0)
      .flatMap((call) => /acme\/(.*)\/export/.exec(call)?.[1] ?? [])
      .filter((name) => name !== "infra/dev");

  cloud.others = {
    "cluster/dev": [refersTo("infra/dev"), refersTo("secret/dev")],
    "nodes/dev": [refersTo("cluster/dev"), nodes],
    "secret/dev": null,
    "apart/dev": [],
  };
  const followed = await preview();
  assertFindings(t, followed, { [RULE]: /node group "workers" in acme\/nodes\/dev still uses/ });
  assertWarnings(t, followed, { [RULE]: /1 other stack\. Cause: acme\/secret\/dev/ });
  t.deepEqual(
    cloud.calls.filter((call) => !call.startsWith("GET") && !call.includes("/infra/dev/")),
    [],
  );
  t.deepEqual(exportsOf().sort(), ["cluster/dev", "nodes/dev", "secret/dev"]);

  cloud.others = { "apart/dev": [nodes] };
  const unreferenced = await preview();
  assertPasses(t, unreferenced);
  assertWarnings(t, unreferenced, { [RULE]: /lists no stack that refers to this one.*through ESC/ });
  assertWarnings(t, await preview({ stacks: ["acme/infra/dev"] }), {});
  assertFindings(t, await preview({ stacks: ["acme/*/dev"] }), { [RULE]: /in acme\/apart\/dev/ });
  cloud.listsReaders = false;
  assertFindings(t, await preview(), { [RULE]: /in acme\/apart\/dev/ });
});
