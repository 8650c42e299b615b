// Stacks whose program is a file, which the real language host runs.
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readEvents } from "../events";
import { ROOT, succeeded } from "../process";
import { TestStack, urnOf } from "../stack";
import { preloading } from "../steps";
import { languageHostFolder } from "../toolchain";

export const FULL = join(ROOT, "config", "full.json");
export const AUTH = urnOf("kubernetes:core/v1:ConfigMap", "auth");
export const MARKER = urnOf("aws:iam/role:Role", "marker");

export async function withLanguageHost(given) {
  const tier = await given;
  const real = await languageHostFolder();
  const host = tier.cli.loadsFolders ? real : join(__dirname, "..", "cloud", "language-host");
  const env = {
    ...tier.env,
    TEST_PROGRAM_HOST: join(real, "pulumi-language-nodejs"),
    NODE_OPTIONS: preloading("quick-load.cjs"),
  };
  return { ...tier, env, hasVault: true, pluginFolders: [host, ...tier.pluginFolders] };
}

export class StackOnDisk {
  private constructor(readonly stack: TestStack) {}

  static async deploy(tier, wants = {}, code?) {
    const made = new StackOnDisk(await TestStack.create(await tier));
    const { stack } = made;
    stack.write("Pulumi.yaml", "name: infra\nruntime:\n  name: nodejs\n  options:\n    typescript: false\n");
    stack.write("package.json", { name: "infra" });
    stack.write("index.js", code ?? readFileSync(join(__dirname, "index.cjs")));
    made.wants(wants);
    succeeded(await stack.pulumi(["up", "--yes", "--skip-preview"], { seconds: 300 }));
    for (const name of ["state", "infra"])
      cpSync(join(stack.root, name), join(stack.root, `first-${name}`), { recursive: true });
    return made;
  }

  /** Puts the state and the project back. That suits stand-in providers, which hold nothing. */
  reset() {
    for (const name of ["state", "infra"]) {
      rmSync(join(this.stack.root, name), { recursive: true });
      cpSync(join(this.stack.root, `first-${name}`), join(this.stack.root, name), { recursive: true });
    }
  }

  wants(wants) {
    this.stack.write("wants.json", wants);
    this.stack.write("runs.log", "");
  }

  /** Since the last `wants`. */
  get runs() {
    return readFileSync(join(this.stack.folder, "runs.log"), "utf8").split("\n").filter(Boolean);
  }

  marker = async () => (await this.stack.resources()).find(({ urn }) => urn === MARKER).inputs.description;

  /** The id of the program's process, once it hangs. */
  async hanging() {
    const file = join(this.stack.folder, "hanging");
    for (let tries = 0; !existsSync(file); tries++) {
      if (tries === 1000) throw new Error("the program never started");
      await sleep(100);
    }
    return Number(readFileSync(file, "utf8"));
  }

  packFlags = (config: string | object = FULL) => [
    `--policy-pack=${ROOT}`,
    `--policy-pack-config=${typeof config === "string" ? config : this.stack.write("policy-config.json", config)}`,
  ];

  async pulumi(args, options = {}) {
    const log = join(this.stack.root, "events.jsonl");
    return { ...(await this.stack.pulumi([...args, `--event-log=${log}`], options)), ...readEvents(log) };
  }

  upWithoutPreview = ({ config = undefined, flags = [], ...options }: Record<string, any> = {}) =>
    this.pulumi(["up", "--yes", "--skip-preview", ...this.packFlags(config), ...flags], options);
}

export function fullWith(changes) {
  const full = JSON.parse(readFileSync(FULL, "utf8"));
  for (const [name, entry] of Object.entries<object>(changes)) Object.assign(full[name], entry);
  return full;
}
