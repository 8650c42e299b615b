// Runs `helm` so that nothing of the user's runs: no shell, plugin, post-renderer, kubeconfig or helm settings.
import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { StateProblem } from "./export-command";

export const MAX_CHART_MIB = 32;
const DEFAULT_SECONDS = 30;
const PASSED_ON = /^(?:PATH|SYSTEMROOT|SSL_CERT_(?:FILE|DIR)|(?:HTTPS?|NO)_PROXY)$/i;

/** Why a release was not checked. Its words hold nothing that helm printed. */
export class NotRendered extends Error {
  constructor(readonly problem: StateProblem) {
    super(problem.cause);
  }
}

export const BY_HAND = "compare both versions with `helm template` or `helm diff` yourself.";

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
    const helm = new Helm(await mkdtemp(join(tmpdir(), "eks-guard-helm-")), env);
    try {
      if (Number.isNaN(helm.seconds))
        throw new NotRendered({
          cause: "EKS_GUARD_HELM_TIMEOUT is not a number between 0 and 86400.",
          fix: "set it to a number of seconds, such as 60, or unset it.",
        });
      return await work(helm);
    } finally {
      await rm(helm.scratch, { recursive: true, force: true });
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
  template(chart: string, { name, namespace, values, kubeVersion, apiVersions }: Order): Promise<string> {
    const settings = flags({
      namespace,
      values: "-",
      "kube-version": kubeVersion,
      "api-versions": apiVersions.join(),
    });
    return this.run(["template", "--no-hooks", ...settings, "--", name, chart], JSON.stringify(values));
  }

  private run(args: readonly string[], input: string): Promise<string> {
    const homes = [
      "HOME",
      "HELM_CACHE_HOME",
      "HELM_CONFIG_HOME",
      "HELM_DATA_HOME",
      "DOCKER_CONFIG",
      "TMPDIR",
    ];
    const env = {
      ...Object.fromEntries(Object.entries(this.env).filter(([name]) => PASSED_ON.test(name))),
      ...Object.fromEntries(homes.map((name) => [name, this.scratch])),
      KUBECONFIG: join(this.scratch, "no-kubeconfig"),
    };
    const limits = {
      timeout: this.seconds * 1000,
      killSignal: "SIGKILL",
      maxBuffer: MAX_CHART_MIB * 2 ** 20,
    } as const;
    return new Promise((resolve, reject) => {
      const child = execFile("helm", args, { cwd: this.scratch, env, ...limits }, (error, stdout) => {
        if (error) reject(new NotRendered(this.problemOf(`\`helm ${args[0] ?? ""}\``, error)));
        else resolve(stdout);
      });
      child.stdin?.on("error", () => undefined).end(input);
    });
  }

  private problemOf(command: string, { code, killed }: { code?: unknown; killed?: boolean }): StateProblem {
    if (code === "ENOENT") return { cause: "helm is not on PATH.", fix: "install it where Pulumi runs." };
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
      return { cause: `the chart renders more than the limit of ${MAX_CHART_MIB} MiB.`, fix: BY_HAND };
    if (killed)
      return {
        cause: `${command} did not finish in ${this.seconds} s.`,
        fix: `raise EKS_GUARD_HELM_TIMEOUT (in seconds), or ${BY_HAND}`,
      };
    return {
      cause: `${command} failed. Its words may quote a value, so they are not shown.`,
      fix: `run ${command} on the chart yourself, with no cluster and no login, and read its error.`,
    };
  }
}
