import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { APP_CHART } from "./changes/world";
import { folderWith } from "./command";

/** A chart in a folder that the test cleans up. With `isApp` it starts as a copy of `charts/app`. */
export function chartFolder(t, files = {}, isApp = true) {
  const path = join(folderWith(t), "app");
  if (isApp) cpSync(APP_CHART, path, { recursive: true });
  const write = (name, text) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  };
  write("Chart.yaml", readFileSync(join(APP_CHART, "Chart.yaml")));
  for (const [name, text] of Object.entries(files)) write(name, text);
  return {
    path,
    write,
    edit: (name, from, to) => write(name, readFileSync(join(path, name), "utf8").replaceAll(from, to)),
    remove: (name) => rmSync(join(path, name)),
  };
}
