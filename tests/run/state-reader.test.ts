import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import { openingNotices } from "../../policies/evaluate/notices";
import { providers } from "../../policies/providers";
import { Plan } from "../../policies/plan/plan";
import { describeRun } from "../../policies/run/run";
import { readState } from "../../policies/run/state-reader";
import { awsAuthMap, k8sProvider, resource } from "../support/replay";

const CIPHERTEXT = {
  "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
  ciphertext: "v1:abc",
};
const printing = (...resources) =>
  `console.log(${JSON.stringify(JSON.stringify({ version: 3, deployment: { resources } }))})`;
const failing = (message) => `console.error(${JSON.stringify(`error: ${message}`)}); process.exit(255)`;

/** Reads the state through a stand-in `pulumi` on PATH, which runs `script` and logs how it was called. */
async function readWith(t, script, variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), "eks-guard-cli-"));
  t.teardown(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "Pulumi.yaml"), "\ufeffname: infra\r\nruntime: go\r\n");
  writeFileSync(join(folder, "calls"), "");
  const log =
    'require("fs").appendFileSync("calls", JSON.stringify({ args: process.argv.slice(2), env: process.env }) + "\\n");';
  writeFileSync(join(folder, "pulumi"), `#!${process.execPath}\n${log}\n${script}`, { mode: 0o755 });
  const env = {
    PATH: folder,
    PWD: folder,
    PULUMI_NODEJS_ORGANIZATION: "acme",
    PULUMI_NODEJS_PROJECT: "infra",
    PULUMI_NODEJS_STACK: "dev",
    ...variables,
  };
  const run = describeRun(env, undefined);
  const state = await readState(run, providers);
  const calls = readFileSync(join(folder, "calls"), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { ...state, calls, notices: openingNotices(new Plan(providers, run, state)) };
}

test("with no pulumi ancestor it uses PATH and PWD, and warns of the guess", async (t) => {
  const { resources, calls, notices } = await readWith(t, printing(k8sProvider()), {
    PULUMI_NODEJS_STACK: "dev; $(id)",
  });
  t.is(resources.length, 1);
  t.deepEqual(
    calls.map(({ args }) => args),
    [["stack", "export", "--stack=acme/infra/dev; $(id)", "--non-interactive"]],
  );
  t.regex(notices.join(), /guessed that the project is in.*could not read the pulumi command line/);
});

test("it does not guess a folder that holds another project", async (t) => {
  const { problem, calls } = await readWith(t, printing(), { PULUMI_NODEJS_PROJECT: "other" });
  t.regex(problem.fix, /EKS_GUARD_PROJECT_DIR/);
  t.deepEqual(calls, []);
});

test("a mistyped EKS_GUARD_PROJECT_DIR is named as the cause", async (t) => {
  for (const path of ["typo", "Pulumi.yaml"]) {
    t.regex(
      (await readWith(t, printing(), { EKS_GUARD_PROJECT_DIR: path })).problem.cause,
      /is not the folder of project "infra"/,
    );
  }
});

test("the child skips the update check, and gets neither the token nor the user's flags", async (t) => {
  const { calls } = await readWith(t, printing(), {
    PULUMI_ACCESS_TOKEN: "token",
    PULUMI_OPTION_FILE: "out.json",
  });
  t.like(calls[0].env, {
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_ACCESS_TOKEN: undefined,
    PULUMI_OPTION_FILE: undefined,
  });
});

test("an empty stack is readable in both its forms", async (t) => {
  for (const deployment of ["null", "{}"])
    t.deepEqual((await readWith(t, `console.log('{"version":3,"deployment":${deployment}}')`)).resources, []);
});

test("only a secret that rules compare is decrypted", async (t) => {
  const exportsFor = async (one) => (await readWith(t, printing(one))).calls.length;
  t.is(await exportsFor(awsAuthMap(CIPHERTEXT)), 2);
  t.is(await exportsFor(k8sProvider({ kubeconfig: CIPHERTEXT })), 2);
  const profile = resource("aws:iam/instanceProfile:InstanceProfile", "nodes", { role: CIPHERTEXT });
  t.is((await readWith(t, printing(k8sProvider(), profile))).calls.length, 2);
  t.is(await exportsFor(profile), 2);
  t.is(await exportsFor(resource("aws:rds/instance:Instance", "db", { password: CIPHERTEXT })), 1);
  t.is(await exportsFor(k8sProvider({ helmReleaseSettings: CIPHERTEXT })), 1);
  t.is(await exportsFor(resource("kubernetes:core/v1:Secret", "db", { data: CIPHERTEXT })), 1);
  t.is(await exportsFor(resource("aws:eks/cluster:Cluster", "prod", { tags: CIPHERTEXT })), 1);
});

for (const [title, script, variables, cause] of [
  ["output that is not JSON", 'console.log("{planted")', {}, /not a deployment/],
  ["JSON that is no export", 'console.log("{}")', {}, /not a deployment/],
  ["no login", failing("PULUMI_ACCESS_TOKEN must be set for login"), {}, /not logged in/],
  [
    "an unforeseen error",
    failing("open s3://user:planted@bucket?sig=planted as planted-key"),
    { AWS_SECRET_ACCESS_KEY: "planted-key" },
    /failed: open s3:\/\/bucket as \[secret\]/,
  ],
  ["no CLI", "", { PATH: "/nowhere" }, /could not be started \(ENOENT\)/],
  ["a time limit that is no number", "", { EKS_GUARD_EXPORT_TIMEOUT: "2m" }, /is not a number/],
  [
    "an export past the limit",
    "const chunk = Buffer.alloc(2 ** 20, 32); for (let i = 0; i < 300; i++) process.stdout.write(chunk)",
    {},
    /limit of 256 MiB/,
  ],
] as const) {
  test(`${title} is a problem with a cause`, async (t) => {
    const { problem, resources } = await readWith(t, script, variables);
    t.is(resources, undefined);
    t.regex(problem.cause, cause);
    t.notRegex(problem.cause + problem.fix, /planted/);
  });
}

test("a 100 MB export is within the limit", async (t) => {
  const script = `
    const make = (_, index) => ({ urn: "urn:pulumi:dev::infra::a:b:C::" + index, type: "a:b:C", outputs: { text: "x".repeat(10_000) } });
    console.log(JSON.stringify({ version: 3, deployment: { resources: Array.from({ length: 10_000 }, make) } }));`;
  t.is((await readWith(t, script)).resources.length, 10_000);
});
