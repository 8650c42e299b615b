import { createHash, randomBytes } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { readEvents } from "./events";
import { ROOT, run, succeeded } from "./process";
import { withProgram } from "./program-pool";
import { awsStandIn } from "./stand-ins/aws";
import { kubernetesStandIn } from "./stand-ins/kubernetes";
import { serveStandIns } from "./stand-ins/provider-server";
import { VAULT_KEY, vaultEnv } from "./stand-ins/vault";

import { refusingProxy } from "./refusing-proxy";

const STAND_INS = join(__dirname, "stand-ins", "bin");

/** The CLI would write the whole state twice for each step. */
const SAVES_ONCE = { PULUMI_SKIP_CHECKPOINTS: "true" };

/** These processes last a second or two and share the cores, so collecting garbage, optimising and threads are waste. */
const SHORT_LIVED = {
  GOGC: "800",
  GOMEMLIMIT: "1500MiB",
  GOMAXPROCS: "1",
  STAND_IN_NODE_FLAGS: "--no-opt --single-threaded --min-semi-space-size=16",
};

const originals = [];
process.once("exit", () => originals.forEach((stack) => stack.remove()));

const savedStacks = new WeakMap();
function remembered(tier, key, make) {
  if (!savedStacks.has(tier)) savedStacks.set(tier, new Map());
  const stacks = savedStacks.get(tier);
  if (!stacks.has(key)) stacks.set(key, make());
  return stacks.get(key);
}

export const urnOf = (type, name) => `urn:pulumi:dev::infra::${type}::${name}`;

/** Variables for the CLI that change the environment of the pack alone. */
export const packEnv = (changes) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, "alter-env.cjs"))}`,
  TEST_PACK_ENV: JSON.stringify(changes),
});

/** Most cases say what the pack tells from state alone, and their clusters have no controllers or share an API server. */
export function withoutLiveCluster(config = {}) {
  const given = typeof config === "string" ? JSON.parse(readFileSync(config, "utf8")) : config;
  return { ...given, "live-cluster-readable": "disabled" };
}

/** A stack named `dev` of a project named `infra`, with a Pulumi home and a file backend of its own. */
export class TestStack {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "eks-guard-")));
  readonly folder = join(this.root, "infra");
  readonly backend = `file://${join(this.root, "state")}`;
  name = "dev";
  project = "infra";
  account;
  env;
  private standIns;
  private commands = 0;

  /** A tier is `{ cli, server, ca, pluginFolders, runner, env, isTimed }`: see `tiers.ts`. */
  private constructor(readonly tier) {}

  static async create(tier, { init = true } = {}) {
    const stack = new TestStack(tier);
    await stack.setUp();
    if (init) stack.restore(await remembered(tier, undefined, () => TestStack.saved(tier)));
    return stack;
  }

  /**
   * A copy of the stack that `deploy` leaves, which runs once for each `key`. All the copies share its cluster, so none may
   * be updated.
   */
  static async sharing(t, tier, key, deploy) {
    const saved = await remembered(await tier, key, async () => TestStack.saved(await tier, deploy));
    const stack = new TestStack(await tier);
    await stack.setUp(saved.account);
    t.teardown(() => stack.remove());
    stack.restore(saved);
    return stack;
  }

  private static async saved(tier, deploy?) {
    const stack = await TestStack.create(tier, { init: deploy !== undefined });
    await (deploy
      ? deploy(stack)
      : stack.must("stack", "init", "dev", ...(tier.hasVault ? [`--secrets-provider=${VAULT_KEY}`] : [])));
    stack.standIns.close();
    originals.push(stack);
    return stack;
  }

  /** The CLI keeps the selected stack in a file that is named after the project's path. */
  private get selection() {
    const digest = createHash("sha1").update(join(this.folder, "Pulumi.yaml")).digest("hex");
    return join(this.env.PULUMI_HOME, "workspaces", `infra-${digest}-workspace.json`);
  }

  private restore(saved) {
    for (const name of ["infra", "state"])
      cpSync(join(saved.root, name), join(this.root, name), { recursive: true });
    mkdirSync(dirname(this.selection), { recursive: true });
    writeFileSync(this.selection, readFileSync(saved.selection, "utf8").replaceAll(saved.root, this.root));
  }

  /** Creates a stack that the ava test `t` cleans up. */
  static async for(t, tier, options?) {
    const stack = await TestStack.create(await tier, options);
    t.teardown(() => stack.remove());
    return stack;
  }

  private async setUp(account?) {
    const { cli, server, ca, pluginFolders } = this.tier;
    for (const folder of [this.folder, join(this.root, "state")]) mkdirSync(folder);
    this.write("Pulumi.yaml", "name: infra\nruntime: nodejs\n");
    symlinkSync(join(ROOT, "node_modules"), join(this.root, "node_modules"));
    this.account = account ?? { endpoint: `${server}/clusters/c${randomBytes(4).toString("hex")}`, ca };
    const aws = () => awsStandIn(this.account);
    this.standIns = await serveStandIns({
      aws,
      "aws-native": aws,
      eks: aws,
      kubernetes: () => kubernetesStandIn(this.folder),
    });
    // Nothing of the user's own, such as a kubeconfig or a token, reaches the CLI.
    this.env = {
      PATH: [...pluginFolders, STAND_INS, dirname(cli.path), process.env.PATH].join(delimiter),
      HOME: this.root,
      USER: "tester",
      HTTPS_PROXY: await refusingProxy(),
      ...(!this.tier.isTimed && SHORT_LIVED),
      ...(this.tier.hasVault && (await vaultEnv())),
      PULUMI_HOME: join(this.root, "home"),
      PULUMI_BACKEND_URL: this.backend,
      PULUMI_CONFIG_PASSPHRASE: "test-passphrase",
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DEBUG_COMMANDS: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      STAND_IN_RUNNER: this.tier.runner,
      STAND_IN_PORT: `${this.standIns.port}`,
      TEST_ENDPOINT: this.account.endpoint,
      TEST_CA: ca,
      ...this.tier.env,
    };
  }

  remove() {
    this.standIns.close();
    rmSync(this.root, { recursive: true, force: true });
  }

  write(name, content) {
    const path = join(this.folder, name);
    writeFileSync(
      path,
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
    return path;
  }

  pulumi(args, { env = {}, ...options }: Record<string, any> = {}) {
    return run(this.tier.cli.path, [...args, "--non-interactive", "--color=never"], {
      cwd: this.folder,
      env: { ...this.env, ...env },
      ...options,
    });
  }

  must = async (...args) => succeeded(await this.pulumi(args));

  /** Gives this machine's kubeconfig a context for each server, as `aws eks update-kubeconfig` would. */
  signInTo(servers, user: object = { token: "test-admin-token" }) {
    const kubeconfig = {
      contexts: servers.map((name) => ({ name, context: { cluster: name, user: "own" } })),
      clusters: servers.map((server) => ({
        name: server,
        cluster: { server, "certificate-authority-data": this.tier.ca },
      })),
      users: [{ name: "own", user }],
    };
    mkdirSync(join(this.root, ".kube"), { recursive: true });
    writeFileSync(join(this.root, ".kube", "config"), JSON.stringify(kubeconfig));
  }

  /** The flags and variables that load a pack. Where the CLI has no language host, the launcher stands in for one. */
  packOptions(pack, config, dryRun?) {
    const { loadsFolders } = this.tier.cli;
    const flags = ["--policy-pack", loadsFolders ? pack : join(STAND_INS, "pulumi-analyzer-policy")];
    if (config)
      flags.push(
        "--policy-pack-config",
        typeof config === "string" ? config : this.write("policy-config.json", config),
      );
    const stack = {
      PULUMI_NODEJS_ORGANIZATION: "organization",
      PULUMI_NODEJS_PROJECT: this.project,
      PULUMI_NODEJS_STACK: this.name.split("/").at(-1),
      PULUMI_NODEJS_DRY_RUN: `${dryRun}`,
    };
    return { flags, env: loadsFolders ? {} : { STAND_IN_PACK: pack, ...(dryRun !== undefined && stack) } };
  }

  /** Runs `preview` or `up` on a program. `pack` is this checkout unless it is another folder, or false. See `readsCluster`. */
  async operate(
    command,
    program,
    {
      pack = ROOT,
      config,
      flags = [],
      env = {},
      readsCluster = this.tier.readsCluster,
      ...options
    }: Record<string, any> = {},
  ) {
    const loading = pack
      ? this.packOptions(
          pack,
          pack === ROOT && !readsCluster ? withoutLiveCluster(config) : config,
          command[0] === "preview",
        )
      : { flags: [], env: {} };
    if (readsCluster && this.tier.allOfEks)
      this.signInTo([
        this.env.TEST_API_SERVER,
        ...this.tier.allOfEks().flatMap(({ endpoint }) => endpoint ?? []),
      ]);
    const log = join(this.root, `events-${this.commands++}.jsonl`);
    const args = [...command, `--stack=${this.name}`, `--event-log=${log}`, ...loading.flags, ...flags];
    const result = await withProgram(program, { env: { ...this.env, ...env }, cwd: this.folder }, (client) =>
      this.pulumi([...args, client], { env: { ...loading.env, ...env }, ...options }),
    );
    return { ...result, ...readEvents(log) };
  }

  preview = (program, options?) => this.operate(["preview"], program, options);
  upWithoutPreview = (program, options?) => this.operate(["up", "--yes", "--skip-preview"], program, options);

  /** `pulumi up`, preview included. The launcher cannot tell the two apart, so there they are two commands. */
  async up(program, { isPreviewed = false, ...options }: Record<string, any> = {}) {
    if (this.tier.cli.loadsFolders) return this.operate(["up", "--yes"], program, options);
    const preview: any = isPreviewed ? { exitCode: 0 } : await this.preview(program, options);
    // The pack reads the command line, so the flag goes by a variable that the pack is not given.
    const hidden = packEnv({ PULUMI_OPTION_SKIP_PREVIEW: null });
    const env = {
      ...options.env,
      PULUMI_OPTION_SKIP_PREVIEW: "true",
      ...hidden,
      NODE_OPTIONS: `${hidden.NODE_OPTIONS} ${options.env?.NODE_OPTIONS ?? ""}`,
    };
    return preview.exitCode === 0 ? this.operate(["up", "--yes"], program, { ...options, env }) : preview;
  }

  deploy = async (program, options?) => {
    const env = { ...SAVES_ONCE, ...options?.env };
    return succeeded(await this.upWithoutPreview(program, { ...options, env, pack: false }));
  };

  /** Does `work` on another stack of the same project, which it makes if need be. */
  async beside(name, work) {
    const own = this.name;
    this.name = name;
    try {
      const secrets = this.tier.hasVault ? [`--secrets-provider=${VAULT_KEY}`] : [];
      if (!existsSync(this.checkpoint)) await this.must("stack", "init", name, "--no-select", ...secrets);
      return await work();
    } finally {
      this.name = own;
    }
  }

  /** The resources of each stack that `deployBeside` has made. */
  readonly others = {};

  deployBeside = (name, program) =>
    this.beside(name, async () => {
      await this.deploy(program);
      this.others[name] = await this.resources();
    });

  private get checkpoint() {
    return join(this.root, "state", ".pulumi", "stacks", this.project, `${this.name}.json`);
  }

  async resources(...flags) {
    // The backend's own file saves a command, unless there is something to decrypt.
    const text = existsSync(this.checkpoint) && readFileSync(this.checkpoint, "utf8");
    if (text && !text.includes('"Latest":') && (flags.length === 0 || !text.includes('"ciphertext"')))
      return JSON.parse(text).checkpoint.latest?.resources ?? [];
    return (
      JSON.parse((await this.must("stack", "export", `--stack=${this.name}`, ...flags)).stdout).deployment
        ?.resources ?? []
    );
  }

  /** What a killed update leaves behind. An import would drop it. */
  interrupt(type, resourceIn) {
    const path = this.checkpoint;
    const file = JSON.parse(readFileSync(path, "utf8"));
    const { latest } = file.checkpoint;
    latest.pending_operations = [{ type, resource: resourceIn(latest.resources) }];
    writeFileSync(path, JSON.stringify(file));
    rmSync(`${path}.attrs`, { force: true });
  }

  async editState(edit) {
    const exported = JSON.parse((await this.must("stack", "export")).stdout);
    exported.deployment ??= {};
    edit(exported.deployment.resources, exported.deployment);
    await this.must("stack", "import", "--file", this.write("edited-state.json", exported));
  }
}
