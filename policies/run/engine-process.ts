import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import execa from "execa";
import * as v from "valibot";

/** The `pulumi` process that the pack serves. Nothing else knows the project's folder under `-C` or `main:`. */
export interface EngineProcess {
  /** Absent where the `eks-guard` command has described the process. */
  readonly pid?: number;
  readonly executable: string;
  readonly directory: string;
  readonly args: readonly string[];
  readonly areArgsSplitAtSpaces: boolean;
}

export interface ProcessTable {
  argsOf(pid: number): string[];
  /** The process that listens on this port, which is an ancestor of `descendant`. */
  listenerOn(port: number, descendant: number): EngineProcess | undefined;
}

/** An upgrade in mid-run replaces the file, or removes it. */
const orOnPath = (file: string): string => (existsSync(file) ? file : "pulumi");

const LISTENING = "0A";

export const procFileSystem: ProcessTable = {
  argsOf: (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(1, -1),
  listenerOn(port, descendant) {
    const sockets = readFileSync("/proc/net/tcp", "utf8")
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter(([, local = "", , state]) => state === LISTENING && parseInt(local.slice(-4), 16) === port)
      .map((fields) => `socket:[${fields[9] ?? ""}]`);
    for (let pid = parentOf(descendant); pid > 0; pid = parentOf(pid)) {
      if (!openFiles(pid).some((file) => sockets.includes(file))) continue;
      const executable = orOnPath(readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, ""));
      const directory = readlinkSync(`/proc/${pid}/cwd`);
      return { pid, executable, directory, args: this.argsOf(pid), areArgsSplitAtSpaces: false };
    }
    return undefined;
  },
};

const parentOf = (pid: number): number =>
  Number(/.*\) \S (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))?.[1]);

function openFiles(pid: number): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      // It was closed since the listing.
      return [];
    }
  });
}

const ask = (command: string, args: string[], env?: NodeJS.ProcessEnv): string =>
  execa
    .sync(command, args, { env, extendEnv: !env, timeout: 10_000, stdin: "ignore", stderr: "ignore" })
    .stdout.trim();

function openPath(pid: number, descriptor: string): string {
  const path = /^n(.*)$/m.exec(ask("lsof", ["-a", "-p", `${pid}`, "-d", descriptor, "-Fn"]))?.[1];
  if (!path) throw new Error(`lsof shows no ${descriptor} for process ${pid}`);
  return path;
}

/** For systems with no /proc, such as macOS. */
export const psAndLsof: ProcessTable = {
  argsOf: (pid) =>
    ask("ps", ["-ww", "-o", "args=", "-p", `${pid}`])
      .split(" ")
      .slice(1),
  listenerOn(port) {
    const pid = parseInt(ask("lsof", ["-nPt", `-iTCP@127.0.0.1:${port}`, "-sTCP:LISTEN"]));
    const executable = orOnPath(openPath(pid, "txt"));
    return {
      pid,
      executable,
      directory: openPath(pid, "cwd"),
      args: this.argsOf(pid),
      areArgsSplitAtSpaces: true,
    };
  },
};

/**
 * The engine gives a pack its own address, so it is whatever listens there. A name would prove nothing: the CLI may
 * have another, and a script that wraps it may have this one.
 */
export function findEngineProcess(
  table: ProcessTable = process.platform === "linux" ? procFileSystem : psAndLsof,
  pack: number = process.pid,
): EngineProcess | undefined {
  try {
    // Pulumi's runner has taken the address out of process.argv.
    const address = table.argsOf(pack).find((arg) => /^127\.0\.0\.1:\d+$/.test(arg));
    return address ? table.listenerOn(Number(address.split(":")[1]), pack) : undefined;
  } catch {
    // The process table is hidden here, as on Windows. The caller says so.
    return undefined;
  }
}

const startedSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ directory: v.string(), args: v.array(v.string()) }),
);

/** What the `eks-guard` command tells the pack of the `pulumi` that it starts. */
export const describingEngine = (directory: string, args: readonly string[]): NodeJS.ProcessEnv => ({
  EKS_GUARD_ENGINE: JSON.stringify({ directory, args }),
});

/** /proc is exact, and also shows what a script around the CLI has added. Elsewhere the command knows best. */
export function engineOf(env: NodeJS.ProcessEnv): EngineProcess | undefined {
  const started = v.safeParse(startedSchema, env.EKS_GUARD_ENGINE);
  if (!started.success) return findEngineProcess();
  const seen = process.platform === "linux" ? findEngineProcess() : undefined;
  return seen ?? { ...started.output, executable: "pulumi", areArgsSplitAtSpaces: false };
}

/** The variables that the user gave the engine, on a system that shows them. */
export function environmentOf(pid: number): NodeJS.ProcessEnv | undefined {
  try {
    const entries = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").filter(Boolean);
    return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2) as [string, string]));
  } catch {
    return undefined;
  }
}

export function versionOfCli(executable: string, env: NodeJS.ProcessEnv): string | undefined {
  try {
    return /\d+\.\d+\.\d+/.exec(
      ask(executable, ["version"], {
        // Windows spells it Path, and only the process's own variables ignore case.
        PATH: env.PATH ?? process.env.PATH,
        HOME: env.HOME,
        PULUMI_HOME: env.PULUMI_HOME,
        PULUMI_SKIP_UPDATE_CHECK: "true",
      }),
    )?.[0];
  } catch {
    return undefined;
  }
}
