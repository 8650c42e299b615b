// Runs `helm` so that nothing of the user's runs: no shell, plugin, post-renderer, kubeconfig or helm settings.

import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import execa from "execa";
import type { Text } from "../formats/phrase";
import { plain } from "../formats/spelling";
import type { Explanation } from "../model/explanation";
import { type Ended, printedTooMuch, QUIETLY } from "./execa-options";
import { clearUpIfKilled } from "./leftovers";
import { tempFolderProblem } from "./temp-folder";

export const MAX_CHART_MIB = 32;
const DEFAULT_SECONDS = 30;
const PASSED_ON = /^(?:PATH|PATHEXT|SYSTEMROOT|SSL_CERT_(?:FILE|DIR)|(?:HTTPS?|NO)_PROXY)$/i;

/** Why a release was not checked. Its words hold nothing that helm printed. */
export class NotRendered extends Error {
  constructor(readonly problem: Explanation) {
    super(plain(problem.cause));
  }
}

/** The fault lies with this machine, and not with the release. */
export class HelmUnusable extends NotRendered {}

/** helm ran, and ended with an error. */
export class HelmFailed extends NotRendered {
  readonly mentions: (text: string) => boolean;

  constructor(command: string, stderr: string) {
    super({
      cause: `${command} failed. Its words may quote a value, so they are not shown.`,
      fix: `run ${command} on the chart yourself, with no cluster and no login, and read its error.`,
    });
    this.mentions = (text): boolean => stderr.includes(text);
  }
}

export const BY_HAND = "compare both versions with `helm template` or `helm diff` yourself.";

export function refuse(cause: string, fix: Text = BY_HAND): never {
  throw new NotRendered({ cause, fix });
}

export interface Remote {
  /** A name in `repo`, or a URL. */
  readonly chart: string;
  readonly repo?: string;
  readonly version?: string;
  /** The paths that go with --ca-file, --cert-file and --key-file. */
  readonly files: Readonly<Record<string, string | undefined>>;
}

export interface Order {
  readonly name: string;
  readonly namespace: string;
  readonly values: object;
  readonly kubeVersion?: string;
  readonly apiVersions: readonly string[];
  readonly isUpgrade: boolean;
}

const flags = (given: Readonly<Record<string, string | undefined>>): string[] =>
  Object.entries(given).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));

export class Helm {
  readonly seconds: number;

  private constructor(
    readonly scratch: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    const seconds = Number(env.EKS_GUARD_HELM_TIMEOUT || DEFAULT_SECONDS);
    this.seconds = seconds > 0 && seconds <= 86_400 ? seconds : NaN;
  }

  static async inScratch<T>(env: NodeJS.ProcessEnv, work: (helm: Helm) => Promise<T>): Promise<T> {
    // The `eks-guard` command removes its own folder, whatever becomes of the pack.
    const parent = env.EKS_GUARD_EVENT_LOG ? dirname(env.EKS_GUARD_EVENT_LOG) : tmpdir();
    const helm = new Helm(join(parent, `eks-guard-helm-${randomUUID()}`), env);
    if (Number.isNaN(helm.seconds))
      throw new HelmUnusable({
        cause: "EKS_GUARD_HELM_TIMEOUT is not a number between 0 and 86400.",
        fix: "set it to a number of seconds, such as 60, or unset it.",
      });
    const markGone = clearUpIfKilled(helm.scratch);
    try {
      await mkdir(helm.scratch, { mode: 0o700 });
      return await work(helm).finally(() => rm(helm.scratch, { recursive: true, force: true }));
    } catch (error) {
      const problem = tempFolderProblem(error);
      throw problem ? new HelmUnusable(problem) : error;
    } finally {
      markGone();
    }
  }

  /** Returns the path of the archive. */
  async pull({ chart, repo, version, files }: Remote): Promise<string> {
    const destination = await mkdtemp(join(this.scratch, "chart-"));
    await this.run(["pull", ...flags({ repo, version, destination, ...files }), "--", chart], "");
    const [archive = ""] = await readdir(destination);
    return join(destination, archive);
  }

  /** Values go in on standard input, since they may be secret. */
  template(
    chart: string,
    { name, namespace, values, kubeVersion, apiVersions, isUpgrade }: Order,
  ): Promise<string> {
    const settings = flags({
      namespace,
      values: "-",
      "kube-version": kubeVersion,
      "api-versions": apiVersions.join(),
      "is-upgrade": `${isUpgrade}`,
    });
    return this.run(["template", "--skip-tests", ...settings, "--", name, chart], JSON.stringify(values));
  }

  private async run(args: readonly string[], input: string): Promise<string> {
    const homes = [
      "HOME",
      "HELM_CACHE_HOME",
      "HELM_CONFIG_HOME",
      "HELM_DATA_HOME",
      "DOCKER_CONFIG",
      "TMPDIR",
      "TMP",
      "TEMP",
    ];
    const env = {
      ...Object.fromEntries(Object.entries(this.env).filter(([name]) => PASSED_ON.test(name))),
      ...Object.fromEntries(homes.map((name) => [name, this.scratch])),
      KUBECONFIG: join(this.scratch, "no-kubeconfig"),
    };
    const child = execa("helm", args, {
      ...QUIETLY,
      cwd: this.scratch,
      env,
      input,
      timeout: this.seconds * 1000,
      killSignal: "SIGKILL",
      maxBuffer: MAX_CHART_MIB * 2 ** 20,
    });
    const markGone = child.pid === undefined ? undefined : clearUpIfKilled(child.pid);
    const result = await child;
    child.kill("SIGKILL");
    markGone?.();
    if (result.failed) throw this.failureOf(`\`helm ${args[0] ?? ""}\``, result);
    return result.stdout;
  }

  private failureOf(command: string, result: Ended): NotRendered {
    if (result.code === "ENOENT" || result.code === "EACCES")
      return new HelmUnusable({ cause: "helm is not on PATH.", fix: "install it where Pulumi runs." });
    if (printedTooMuch(result))
      return new NotRendered({
        cause: `the chart renders more than the limit of ${MAX_CHART_MIB} MiB.`,
        fix: BY_HAND,
      });
    if (!result.timedOut) return new HelmFailed(command, result.stderr);
    return new NotRendered({
      cause: `${command} did not finish in ${this.seconds} s.`,
      fix: `raise EKS_GUARD_HELM_TIMEOUT (in seconds), or ${BY_HAND}`,
    });
  }
}
