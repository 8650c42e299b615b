import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { ROOT } from "./process";

/** Loading the provider SDKs takes longer than a preview, so a host that ended cleanly serves the next program too. */
const idle = [];

async function ask(host, message) {
  const done = new AbortController();
  const died = once(host, "exit", done).then(() =>
    Promise.reject(new Error(`the program host died:\n${host.errors}`)),
  );
  host.send(message);
  const [answer] = await Promise.race([once(host, "message"), died]).finally(() => done.abort());
  return answer;
}

function startHost() {
  const options = {
    cwd: ROOT,
    execArgv: [
      "--single-threaded-gc",
      "--min-semi-space-size=16",
      "--require",
      require.resolve("./quick-load.cjs"),
    ],
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  };
  const host = Object.assign(fork(join(__dirname, "program-host.ts"), options as any), { errors: "" });
  host.stderr.on("data", (text) => (host.errors += text));
  return host;
}

/** Serves `program` ({ file, path, args }: an export and its arguments) while `use` runs with the `--client` flag for it. */
export async function withProgram(program, { env, cwd }, use, isRetry = false) {
  const host = idle.pop() ?? startHost();
  const handles = [host, host.channel, host.stderr];
  for (const handle of handles) handle.ref();
  let reusable = false;
  try {
    const { port } = await ask(host, { program, env, cwd });
    const result = await use(`--client=127.0.0.1:${port}`);
    const ended = await ask(host, {});
    ({ reusable } = ended);
    if (!ended.hasStalled || isRetry) return result;
    console.error(`RETRY: the SDK never started ${program.path.join(" > ")}, so its command runs once more`);
    return await withProgram(program, { env, cwd }, use, true);
  } finally {
    for (const handle of handles) handle.unref();
    if (reusable) idle.push(host);
    else host.kill("SIGKILL");
  }
}
