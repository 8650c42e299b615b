// Runs test programs for `pulumi --client`, as the Automation API does. It has a process to itself because a program may crash.
import { LanguageServer } from "@pulumi/pulumi/automation/server";
import { LanguageRuntimeService } from "@pulumi/pulumi/proto/language_grpc_pb";
import { useChosenSdk } from "./kubernetes-release";
import { serveGrpc } from "./stand-ins/provider-server";

// A later engine may get an earlier one's port, and a shared connection would still remember that the port is dead.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- an import cannot be assigned to
const pools = require("@grpc/grpc-js/build/src/subchannel-pool");
pools.getSubchannelPool = () => new pools.SubchannelPool();

useChosenSdk();
// The SDK takes a stack trace for each of its promises.
Error.stackTraceLimit = 2;

let session;

async function start({ program: { file, path, args = [] }, env, cwd }) {
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, env);
  process.chdir(cwd);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the file is chosen at run time
  const exported = require(file);
  const program = path.reduce((holder, key) => holder[key], exported);
  let hasStarted = false;
  const language = new LanguageServer(async () => {
    hasStarted = true;
    return (await program(...args))?.stackOutputs;
  });
  session = { unfinished: 0 };
  const run = (call, respond) => {
    session.unfinished++;
    let isAnswered = false;
    return language.run(call, (error, response) => {
      // After an error the SDK answers a second time.
      if (isAnswered) return;
      isAnswered = true;
      if (error) session.unfinished = Infinity;
      session.unfinished--;
      // The SDK hides a failed call to the engine, which would pass for an empty program.
      session.hasStalled = !error && !hasStarted;
      respond(session.hasStalled ? new Error("the program did not start") : error, response);
      hasStarted = false;
    });
  };
  Object.assign(
    session,
    await serveGrpc(LanguageRuntimeService, Object.assign(Object.create(language), { run })),
  );
  return { port: session.port };
}

function finish() {
  session.server.forceShutdown();
  // Charts and provider-side manifests go on calling the engine after it has gone, which would fail the next program.
  const hasStrayCalls = Object.keys(require.cache).some((path) =>
    /kubernetes\/(?:yaml\/v2\/config|helm\/v\d\/chart)/.test(path),
  );
  const { unfinished, hasStalled } = session;
  return { reusable: unfinished === 0 && !hasStrayCalls && !hasStalled, hasStalled };
}

process.on("message", async (message: any) =>
  process.send(message.program ? await start(message) : finish()),
);
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// What a failed program leaves behind must not end the process before the engine has its answer.
process.on("unhandledRejection", () => session && (session.unfinished = Infinity));
