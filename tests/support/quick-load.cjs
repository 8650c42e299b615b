// Preloaded into the tests' Node processes, which are many and short. It keeps what compiling a module gives.
const { createHash } = require("node:crypto");
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { cachedDataVersionTag } = require("node:v8");
const { Script } = require("node:vm");

const CACHE = join(
  dirname(module.path),
  "..",
  "node_modules",
  ".cache",
  `quick-load-${cachedDataVersionTag()}`,
);
mkdirSync(CACHE, { recursive: true });

const entryFor = (...parts) => join(CACHE, createHash("sha1").update(parts.join("\0")).digest("hex"));

/** Another process may be reading the entry. */
function store(entry, content) {
  writeFileSync(`${entry}.${process.pid}`, content);
  renameSync(`${entry}.${process.pid}`, entry);
}

const ESBUILD = { loader: "ts", format: "cjs", platform: "node", target: "es2022" };
const compile = Module.prototype._compile;

Module._extensions[".ts"] = (loading, file) => {
  const source = readFileSync(file, "utf8");
  const entry = entryFor(file, source, JSON.stringify(ESBUILD));
  if (!existsSync(entry)) {
    const mapping = { sourcefile: file, sourcemap: "inline", sourcesContent: false };
    store(entry, require("esbuild").transformSync(source, { ...ESBUILD, ...mapping }).code);
  }
  // Only Node's own way reads the source map, which gives a failed test its line.
  const how = process.sourceMapsEnabled ? compile : loading._compile;
  how.call(loading, readFileSync(entry, "utf8"), file);
};

/** What a plain script cannot do. */
const NEEDS_NODE = /^#!|^(?:import|export)[ {]|\bimport\(/m;

Module.prototype._compile = function (source, file, ...rest) {
  const entry = entryFor(source);
  const cachedData = existsSync(entry) ? readFileSync(entry) : undefined;
  if (!cachedData && NEEDS_NODE.test(source)) return compile.call(this, source, file, ...rest);
  const script = new Script(Module.wrap(source), { filename: file, cachedData });
  const ownRequire = Object.assign((name) => this.require(name), require, {
    main: process.mainModule,
    resolve: (name, options) => Module._resolveFilename(name, this, false, options),
  });
  const result = script
    .runInThisContext()
    .call(this.exports, this.exports, ownRequire, this, file, dirname(file));
  if (!cachedData) store(entry, script.createCachedData());
  return result;
};

function provide(name, exports) {
  const path = require.resolve(name);
  require.cache[path] = Object.assign(new Module(path), { exports, loaded: true });
}

// These load TypeScript and npm, for serialising functions. No test's program does that.
provide("@pulumi/pulumi/runtime/closure/serializeClosure", {});
provide("@pulumi/pulumi/runtime/closure/codePaths", {});

module.exports = { provide };
