// Preloaded as a stand-in for Windows: no /proc, and no PWD.
const fs = require("node:fs");

const read = fs.readFileSync;
fs.readFileSync = (path, ...rest) => read(/^\/proc\//.test(path) ? "/nowhere" : path, ...rest);
delete process.env.PWD;
