// A stand-in for `helm template` on a folder with one template. It knows values, the release's name, random text, and `if` one level deep.
const { randomUUID } = require("node:crypto");
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { load } = require("js-yaml");

function render(chart, name, values = {}) {
  const read = (file) => (existsSync(join(chart, file)) ? readFileSync(join(chart, file), "utf8") : "");
  const layers = [values, load(read("values.yaml"))];
  const valueAt = (path) =>
    layers
      .map((layer) => path.split(".").reduce((holder, key) => holder?.[key], layer))
      .find((each) => each !== undefined);
  return read("templates/objects.yaml")
    .replace(/\s*{{- if \.Values\.([\w.]+) }}([^]*?)\s*{{- end }}/g, (_, path, text) =>
      valueAt(path) ? text : "",
    )
    .replace(/{{ \.Values\.([\w.]+) }}/g, (_, path) => valueAt(path))
    .replace(/{{ randAlphaNum \d+ }}/g, () => randomUUID())
    .replaceAll("{{ .Release.Name }}", name);
}

module.exports = { render };

if (require.main === module) {
  const [name, chart] = process.argv.slice(-2);
  if (process.argv[2] !== "template") process.exit(1);
  console.log(render(chart, name, JSON.parse(readFileSync(0, "utf8"))));
}
