// Preloaded into the pack's process: logs each program that it runs, and its first load of each Pulumi
// package, and of the messages that the bundled policy SDK starts with.
const childProcess = require("node:child_process");
const { appendFileSync } = require("node:fs");
const Module = require("node:module");

const log = (line) => appendFileSync(process.env.TEST_TRACE, `${line}\n`);
const { spawn } = childProcess;
childProcess.spawn = (file, args, ...rest) => {
  log(`run ${args.join(" ")}`);
  return spawn(file, args, ...rest);
};

const loaded = new Set();
const load = Module.prototype.require;
Module.prototype.require = function (name) {
  if (/^@pulumi\/(?!pulumi\/(?!proto\/analyzer_pb)|query)/.test(name) && loaded.size < loaded.add(name).size)
    log(`load ${name}`);
  return load.call(this, name);
};
