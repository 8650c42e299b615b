// What `TestStack` does through the CLI, done in this process with a stand-in for the engine.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { ROOT, succeeded } from "../process";
import { planOf, replay, secret } from "../replay";
import { SOME_CA } from "../tiers";
import { awsStandIn } from "./aws";
import { StandInEngine } from "./engine";
import { kubernetesStandIn } from "./kubernetes";
import { runProgram } from "./monitor";

const OWN_ENV = process.env;
const SERVER = "https://127.0.0.1:1";
const PATH = [join(__dirname, "bin"), process.env.PATH].join(delimiter);

const converted = (resources, convert) =>
  JSON.parse(JSON.stringify(resources), (_, value) => (secret.is(value) ? convert(value) : value));
const toState = (resources) =>
  converted(
    resources.map(({ stored, ...each }) => ({
      ...each,
      inputs: stored ?? each.inputs,
      modified: new Date(Date.now() + 1).toISOString(),
    })),
    ({ value }) => secret.inState(value),
  );
const toWire = (resources) => converted(resources, ({ plaintext }) => secret.onWire(JSON.parse(plaintext)));

/** Another order in which the engine may show the same resources: each as late as what waits for it allows. */
function inOtherOrder(program) {
  const [root, ...rest] = program;
  const ordered = new Set([root]);
  const add = (resource) => {
    if (!resource || ordered.has(resource)) return;
    const { parent, provider, dependencies = [] } = resource;
    const needs = [parent, provider?.replace(/::[^:]*$/, ""), ...dependencies];
    for (const need of needs) add(program.find(({ urn }) => urn === need));
    ordered.add(resource);
  };
  rest.reverse().forEach(add);
  return [...ordered];
}

/** Programs use the process's folder and variables, so one such stack runs at a time. */
export class StandInStack {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "eks-guard-")));
  readonly folder = this.root;
  readonly account = { endpoint: `${SERVER}/clusters/c`, ca: SOME_CA };
  readonly tier = { isInProcess: true };

  /** The previews whose verdict changes with the order of their resources, as both verdicts. */
  readonly unsteady = [];
  /** More settings for `replay`. */
  settings?: Record<string, any>;
  private deployment: Record<string, any> = { resources: [] };
  private readonly others = {};

  remove() {
    process.env = OWN_ENV;
    process.chdir(ROOT);
    rmSync(this.root, { recursive: true });
  }

  write = (name, text) => writeFileSync(join(this.folder, name), text);
  resources = async () => this.deployment.resources;
  editState = async (edit) => edit(this.deployment.resources, this.deployment);

  /** Deploys another stack of the backend. */
  async deployBeside(name, program) {
    const own = this.deployment;
    this.deployment = { resources: [] };
    await this.deploy(program);
    [this.others[name], this.deployment] = [this.deployment, own];
  }

  private async run(
    { file, path, args = [] },
    mode,
    commandLine,
    { pack = true, config, flags = [], env = {} },
  ) {
    const { endpoint, ca } = this.account;
    process.env = { PATH, TEST_ENDPOINT: endpoint, TEST_CA: ca, TEST_API_SERVER: SERVER, ...env };
    process.chdir(this.folder);
    const deployed = this.deployment.resources;
    const run = {
      deployed,
      mode,
      args: [...commandLine, ...flags],
      env,
      directory: this.folder,
      config,
      stacks: this.others,
      cliVersion: this.settings?.cliVersion,
    };
    const aws = () => awsStandIn(this.account);
    const factories = { aws, "aws-native": aws, eks: aws, kubernetes: kubernetesStandIn };
    const engine = new StandInEngine(factories, toWire(deployed), await planOf(run), mode === "preview");
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- the file is chosen at run time
    const program = path.reduce((holder, key) => holder[key], require(file));
    await runProgram(() => program(...args), mode === "preview", engine);
    const result = pack ? await this.judge({ ...run, ...this.settings }, engine.program) : { exitCode: 0 };
    if (mode === "update" && result.exitCode === 0) this.deployment = { resources: toState(engine.program) };
    return result;
  }

  private async judge(run, all) {
    const declared = all.filter(({ external }) => !external);
    const verdictOf = async (program, atEnd) => {
      const { findings, warnings, outcomes } = await replay({ ...run, program, atEnd });

      const output = [
        ...findings.map(({ message }) => message),
        ...warnings.map((text) => `warning: ${text}`),
      ]
        .sort()
        .join("\n");
      return {
        findings,
        outcomes,
        output,
        exitCode: findings.some(({ level }) => level === "mandatory") ? 1 : 0,
      };
    };
    // An update that is stopped shows no policy its end.
    const early = run.mode === "update" && (await verdictOf(declared, false));
    if (early?.exitCode) return early;
    const verdict = await verdictOf(declared, all);
    const other = run.mode === "preview" && (await verdictOf(inOtherOrder(declared), inOtherOrder(all)));
    if (other && other.output !== verdict.output) this.unsteady.push([verdict.output, other.output]);
    return verdict;
  }

  preview = (program, options = {}) => this.run(program, "preview", ["preview"], options);
  upWithoutPreview = (program, options = {}) =>
    this.run(program, "update", ["up", "--skip-preview"], options);
  deploy = async (program, options?) =>
    succeeded(await this.upWithoutPreview(program, { ...options, pack: false }));

  async up(program, options = {}) {
    const preview = await this.preview(program, options);
    return preview.exitCode === 0 ? this.run(program, "update", ["up"], options) : preview;
  }
}
