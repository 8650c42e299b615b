import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = join(__dirname, "..", "..");

/** Runs a command to its end, within a time limit. A failure is a result, not an error. */
export async function run(command, args, { seconds = 120, ...options }: Record<string, any> = {}) {
  const child = spawn(command, args, {
    stdio: ["ignore", "pipe", "pipe"],
    timeout: seconds * 1000,
    killSignal: "SIGKILL",
    ...options,
  });
  const result = { exitCode: 0, stdout: "", output: "" };
  child.stdout?.setEncoding("utf8").on("data", (text) => {
    result.stdout += text;
    result.output += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => (result.output += text));
  const [code, signal] = await once(child, "close");
  if (signal) throw new Error(`${command} ${args.join(" ")} ended with ${signal}:\n${result.output}`);
  return { ...result, exitCode: code };
}

export function succeeded(result) {
  if (result.exitCode !== 0)
    throw new Error(`a command failed with exit code ${result.exitCode}:\n${result.output}`);
  return result;
}

export const mustRun = async (command, args, options?) => succeeded(await run(command, args, options));

export async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map(listenOnLoopback));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Returns a function that runs at most `width` jobs at a time. */
export function limiter(width) {
  const queue = [];
  let running = 0;
  return async (job) => {
    if (running >= width) await new Promise((resolve) => queue.push(resolve));
    else running++;
    try {
      return await job();
    } finally {
      if (queue.length > 0) queue.shift()();
      else running--;
    }
  };
}

/** A process that has ended may wait a moment to be reaped. */
export const isRunning = (pid) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

export async function eventually(isSo, seconds = 30) {
  for (let tries = 0; tries < seconds * 10 && !isSo(); tries++) await sleep(100);
  return isSo();
}
