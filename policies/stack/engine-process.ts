import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";

/** The `pulumi` process that started the pack. Nothing else knows the project's folder under `-C` or `main:`. */
export interface EngineProcess {
  readonly executable: string;
  readonly directory: string;
  readonly args: readonly string[];
}

export interface ProcessTable {
  identify(pid: number): { readonly name: string; readonly parent: number };
  inspect(pid: number): EngineProcess;
}

export const procFileSystem: ProcessTable = {
  identify(pid) {
    const [, name = "", parent] = /\((.*)\) \S (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
    return { name, parent: Number(parent) };
  },
  inspect: (pid) => ({
    executable: readlinkSync(`/proc/${pid}/exe`),
    directory: readlinkSync(`/proc/${pid}/cwd`),
    args: readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(1, -1),
  }),
};

const ask = (command: string, ...args: string[]): string =>
  execFileSync(command, args, {
    encoding: "utf8",
    timeout: 10_000,
    stdio: ["ignore", "pipe", "ignore"],
  }).trim();

function openPath(pid: number, descriptor: string): string {
  const path = /^n(.*)$/m.exec(ask("lsof", "-a", "-p", `${pid}`, "-d", descriptor, "-Fn"))?.[1];
  if (!path) throw new Error(`lsof shows no ${descriptor} for process ${pid}`);
  return path;
}

/** For systems with no /proc, such as macOS. */
export const psAndLsof: ProcessTable = {
  identify(pid) {
    const [, parent, command = ""] =
      /^(\d+)\s+(.*)$/.exec(ask("ps", "-o", "ppid=", "-o", "comm=", "-p", `${pid}`)) ?? [];
    return { name: basename(command), parent: Number(parent) };
  },
  inspect: (pid) => ({
    executable: openPath(pid, "txt"),
    directory: openPath(pid, "cwd"),
    args: ask("ps", "-ww", "-o", "args=", "-p", `${pid}`).split(" ").slice(1),
  }),
};

export function findEngineProcess(
  table: ProcessTable = process.platform === "linux" ? procFileSystem : psAndLsof,
  firstPid: number = process.ppid,
): EngineProcess | undefined {
  try {
    for (let pid = firstPid; pid > 0;) {
      const { name, parent } = table.identify(pid);
      if (name === "pulumi") return table.inspect(pid);
      pid = parent;
    }
  } catch {
    // The process table is hidden here, as on Windows. The caller says so if it matters.
  }
  return undefined;
}
