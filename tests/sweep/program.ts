import { readFileSync } from "node:fs";
import { join } from "node:path";
import { aws7, ca, k8s, kubeconfig, pulumi } from "../support/building-blocks";
import { type Cell, CELLS, SHARED } from "./cells";
import { edited, type Trial } from "./edits";
import { appsIn, asObjects, isInRelease, partsIn } from "./split";

export const idOf = (run, index) => `${run}s${index}x`;

const REFERENCE = /\$\{([\w-]+)\.([\w.]+)\}/;
const along = (start, path) => path.split(".").reduce((value, key) => value[key], start);

/** `made` has the resources so far. The outputs of one that was removed, or is in another stack, come from `deployed.json`, as text. */
function declare(id, cell: Cell, made, provider) {
  const outputOf = (part, path) => {
    const name = part.startsWith("shared-") ? `${id.replace(/s\d+x$|shared$/, "")}${part}` : `${id}-${part}`;
    return along(made[name] ?? JSON.parse(readFileSync("deployed.json", "utf8"))[name], path);
  };
  for (const [part, { type, inputs, options = {} }] of Object.entries(cell)) {
    const filled = (value) => {
      if (Array.isArray(value)) return value.map(filled);
      if (typeof value === "object")
        return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, filled(each)]));
      if (typeof value !== "string") return value;
      const text = value.replaceAll("${id}", id).replaceAll("${part}", part);
      const [whole, other, path] = REFERENCE.exec(text) ?? [];
      if (!whole) return text;
      const output = outputOf(other, path);
      return typeof output === "string"
        ? text.replace(whole, output)
        : pulumi.output(output).apply((known) => text.replace(whole, known));
    };
    const [sdk, path] = type.split(":");
    const name = `${id}-${part}`;
    made[name] = new (along(sdk === "aws" ? aws7 : k8s, path))(
      options.isRenamed ? `${name}-new` : name,
      filled(inputs),
      {
        ...(sdk !== "aws" && { provider }),
        aliases: options.hasAlias ? [{ name }] : [],
      },
    );
  }
}

/** `applied` has the indexes of the trials whose edits are made. With a `stack`, it declares only that part of the estate. */
export function program(run, trials: Trial[], applied: number[], stack?) {
  const made = {};
  const server = process.env.TEST_API_SERVER;
  const provider =
    (stack ?? "apps") === "apps" &&
    new k8s.Provider("k8s", { kubeconfig: kubeconfig({ server, "certificate-authority-data": ca() }) });
  declare(`${run}shared`, partsIn(SHARED, stack), made, provider);
  for (const [index, { cell, edits, hasAppsOutside }] of trials.entries()) {
    const id = idOf(run, index);
    const first = CELLS[cell](index);
    const parts = edited(
      partsIn(hasAppsOutside ? appsIn(first, false) : first, stack),
      applied.includes(index) ? edits : [],
    );
    if (stack === "apps" && isInRelease(cell, index)) {
      const args = {
        name: `${id}-release`,
        chart: join(__dirname, "chart"),
        values: { objects: asObjects(id, parts, first) },
        skipAwait: true,
      };
      new k8s.helm.v3.Release(args.name, args, { provider });
    } else declare(id, parts, made, provider);
  }
}
