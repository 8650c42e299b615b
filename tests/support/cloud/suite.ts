import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { catalogue } from "../../../policies/catalogue";
import { eksGuard } from "../command";
import { mustRun, ROOT, run, succeeded } from "../process";
import { program } from "../programs";
import { assertFindings, assertPasses } from "../verdict";
import { packEnv, TestStack, urnOf } from "../stack";
import { preloading } from "../steps";
import { standInTier } from "../tiers";
import { GROUP, ORGANISATION, startCloud } from "./server";

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const PACK = `${ORGANISATION}/eks-guard`;
const DOCS = "https://git.example/eks-guard/docs";
const [SAME, CHANGED] = [["ops"], ["ops", "ci"]].map((names) => program("withAdmins", names));

const registryHost = () =>
  new URL(execFileSync("npm", ["config", "get", "registry"]).toString().trim()).hostname;

/** npm needs the user's registry settings and cache, which the test stack's home does not have. */
export const npmSettings = () => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /proxy|cert|^npm_config_(?:registry|cafile)/i.test(name)),
  ),
  // The stack's proxy refuses every address, and npm alone may reach its registry.
  ...(!process.env.HTTPS_PROXY && { npm_config_noproxy: registryHost() }),
  npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
  npm_config_cache: process.env.npm_config_cache ?? join(homedir(), ".npm"),
  npm_config_prefer_offline: "true",
});

const lockedIn = (file) =>
  Object.entries<any>(JSON.parse(readFileSync(file, "utf8")).packages)
    .filter(([, { dev }]) => !dev)
    .map(([path, { version }]) => `${path.replace(/.*node_modules\//, "")}@${version}`);

/** From publishing to a blocked preview, with the real CLI. The tests are steps of one story, so they run in order. */
export function testCloud(test, cli, nodePath?) {
  let cloud, stack, deployed;

  test.before(async () => {
    cloud = await startCloud();
    stack = await TestStack.create(await standInTier(cli));
    await stack.deploy(SAME);
    deployed = await stack.resources();
    stack.name = `${ORGANISATION}/infra/dev`;
    const host = stack.tier.cli.loadsFolders ? [] : [join(__dirname, "language-host")];
    if (nodePath) host.push(await nodePath());
    const login = {
      PULUMI_BACKEND_URL: cloud.url,
      PULUMI_API: cloud.url,
      PULUMI_ACCESS_TOKEN: "users-own-token",
    };
    Object.assign(stack.env, npmSettings(), login, { PATH: [...host, stack.env.PATH].join(delimiter) });
  });
  test.beforeEach(() =>
    Object.assign(cloud, { resources: deployed, refusesExport: () => false, exports: [] }),
  );
  test.after.always(() => {
    cloud.close();
    stack.remove();
  });

  const enable = (config) =>
    stack.must("policy", "enable", PACK, version, "--policy-group", GROUP, "--config", config);
  async function preview(what, env = {}, command = ["preview"]) {
    const named = {
      ...stack.packOptions(ROOT, undefined, true).env,
      STAND_IN_PACK: undefined,
      PULUMI_NODEJS_ORGANIZATION: ORGANISATION,
    };
    const result = await stack.operate(command, what, {
      pack: false,
      seconds: 300,
      env: { ...(stack.tier.cli.loadsFolders ? {} : named), ...env },
    });
    // A refresh or a destroy prints no list of packs.
    const hasRun =
      result.output.includes(`eks-guard@v${version}`) ||
      result.eventText.includes("policyAnalyzeStackSummaryEvent");
    if (!hasRun) throw new Error(`the pack did not run:\n${result.output}`);
    return result;
  }
  /** The engine exports the stack too, so the pack's request is told by its token. */
  const AS_THE_PACK = packEnv({ PULUMI_HOME: "no-login-here", PULUMI_ACCESS_TOKEN: "packs-token" });
  const refusePack = () =>
    (cloud.refusesExport = ({ headers }) => headers.authorization === "token packs-token");

  test.serial("one command publishes compiled code, docs and pinned run-time dependencies", async (t) => {
    // `pulumi policy publish` may exit without ending the pack that it started for its metadata.
    const pidFile = join(stack.root, "pack.pid");
    t.teardown(() => run("kill", [readFileSync(pidFile, "utf8").trim()]));
    await mustRun("node", [join(ROOT, "dist", "scripts", "publish.js"), ORGANISATION, `--docs-url=${DOCS}`], {
      env: { ...stack.env, STAND_IN_PID_FILE: pidFile },
      seconds: 400,
    });
    t.deepEqual(
      cloud.published.policies.map(({ name }) => name).sort(),
      catalogue.map(({ name }) => name).sort(),
    );
    t.true(
      cloud.published.policies.every(
        ({ displayName, description, configSchema }) =>
          displayName && description && configSchema.properties.allow,
      ),
    );
    // Older CLIs do not send the rest.
    if (!stack.tier.cli.loadsFolders) {
      for (const { name, url, severity, remediationSteps, tags } of cloud.published.policies)
        t.true(
          Boolean(url === `${DOCS}/rules/${name}.md` && severity && remediationSteps && tags.length > 0),
          name,
        );
      t.true(cloud.published.readme.includes(`(${DOCS}/guides/blocked.md)`));
    }

    await mustRun("tar", ["xzf", stack.write("pack.tgz", cloud.tarball)], { cwd: stack.root });
    const read = (name) => JSON.parse(readFileSync(join(stack.root, "package", name), "utf8"));
    const packed = readdirSync(join(stack.root, "package"));
    t.true(
      ["PulumiPolicy.yaml", "config", "dist", "docs"].every((name) => packed.includes(name)),
      packed.join(),
    );
    t.false(["policies", "tests", "node_modules"].some((name) => packed.includes(name)));
    const { scripts, devDependencies, dependencies } = read("package.json");
    t.deepEqual([scripts, devDependencies], [undefined, undefined]);
    for (const pinned of Object.values(dependencies)) t.regex(pinned, /^\d+\.\d+\.\d+$/);
  });

  test.serial("validate-config takes each ready config, and refuses a malformed waiver", async (t) => {
    const validate = (config) =>
      stack.pulumi(["policy", "validate-config", PACK, version, "--config", config]);
    for (const name of readdirSync(join(ROOT, "config")).filter((each) => each.endsWith(".json")))
      succeeded(await validate(join(ROOT, "config", name)));
    const { output } = await validate(
      stack.write("bad.json", { "aws-auth-not-replaced": { allow: [{ urn: "x" }] } }),
    );
    t.regex(output, /reason is required/);
  });

  test.serial("a preview with no flag downloads the pack, reads prior state and is blocked", async (t) => {
    await enable(join(ROOT, "config", "core.json"));
    const expected = [/adds arn:aws:iam::111122223333:role\/ci/, new RegExp(`More: ${DOCS}/rules/`)];
    t.true(assertFindings(t, await preview(CHANGED), { "aws-auth-not-replaced": expected }));
    assertPasses(t, await preview(SAME));
  });

  test.serial("what was installed is what the lock file holds, and no dev dependency", (t) => {
    const packs = join(stack.env.PULUMI_HOME, "policies", ORGANISATION);
    const installed = lockedIn(join(packs, readdirSync(packs)[0], "node_modules", ".package-lock.json"));
    const locked = lockedIn(join(ROOT, "package-lock.json"));
    t.true(installed.some((each) => each.startsWith("@pulumi/pulumi@")));
    t.deepEqual(
      installed.filter((each) => !locked.includes(each)),
      [],
    );
  });

  test.serial("a refresh or a destroy that runs the program passes", async (t) => {
    // Older CLIs never load a pack for them.
    if (stack.tier.cli.loadsFolders)
      return t.notRegex((await stack.must("destroy", "--help")).stdout, /--run-program/);
    for (const command of ["refresh", "destroy"])
      assertPasses(t, await preview(SAME, {}, [command, "--run-program", "--preview-only"]));
  });

  test.serial("the stored login is unchanged by a token that only the pack has", async (t) => {
    const credentials = () =>
      JSON.parse(readFileSync(join(stack.env.PULUMI_HOME, "credentials.json"), "utf8")).accessTokens;
    const before = credentials();
    assertPasses(t, await preview(SAME, packEnv({ PULUMI_ACCESS_TOKEN: "another-identity" })));
    t.deepEqual(credentials(), before);
    t.deepEqual([...new Set(cloud.exports)], ["token users-own-token"]);
  });

  test.serial("an audit takes the token over the stored login, and leaves that login as it is", async (t) => {
    const credentials = () => readFileSync(join(stack.env.PULUMI_HOME, "credentials.json"), "utf8");
    const before = credentials();
    const env = { ...stack.env, PULUMI_BACKEND_URL: undefined, PULUMI_ACCESS_TOKEN: "auditors-token" };
    const { exitCode, output } = await eksGuard(["audit", "--stacks=*"], { cwd: stack.root, env });
    t.is(exitCode, 0, output);
    t.deepEqual([...new Set(cloud.exports)], ["token auditors-token"]);
    t.is(credentials(), before);
  });

  test.serial("a runner that has only a token can export", async (t) => {
    assertPasses(t, await preview(SAME, AS_THE_PACK));
    t.true(cloud.exports.includes("token packs-token"));
  });

  test.serial(
    "with no process table and no variable, as on Windows, the pack still reads the state",
    async (t) => {
      // The newer CLI gives the pack the address by itself, from the stored login.
      const unset = stack.tier.cli.loadsFolders
        ? {}
        : { PULUMI_BACKEND_URL: undefined, PULUMI_API: undefined };
      const { findings, output } = await preview(CHANGED, {
        NODE_OPTIONS: preloading("no-process-table.cjs"),
        ...unset,
      });
      t.deepEqual([...new Set(findings.map(({ policy }) => policy))], ["aws-auth-not-replaced"], output);
      t.regex(output, /could not see the project's folder/);
    },
  );

  test.serial("an export refused with 403 blocks a stack with a cluster", async (t) => {
    refusePack();
    assertFindings(t, await preview(SAME, AS_THE_PACK), {
      "deployed-state-readable": /refused `pulumi stack export` \(403\)/,
    });
  });

  test.serial("a stack with no Kubernetes passes whatever happens to the export", async (t) => {
    refusePack();
    cloud.resources = [];
    const result = await preview(program("noCluster"), AS_THE_PACK);
    assertPasses(t, result);
    t.regex(result.output, /could not read the deployed state/);
  });

  test.serial("a waiver in the group's config lets the change through", async (t) => {
    await enable(
      stack.write("group.json", {
        "aws-auth-not-replaced": { allow: [{ urn: urnOf("eks:index:Cluster", "prod"), reason: "CHG-42" }] },
      }),
    );
    const result = await preview(CHANGED);
    assertPasses(t, result);
    t.regex(result.output, /is waived for "prod-nodeAccess": CHG-42/);
  });
}
