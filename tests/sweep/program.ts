import { readFileSync } from "node:fs";
import { aws7, ca, k8s, kubeconfig, pulumi } from "../support/building-blocks";
import { type Cell, CELLS, SHARED } from "./cells";
import { edited, type Trial } from "./edits";

export const idOf = (run, index) => `${run}s${index}x`;

const REFERENCE = /\$\{([\w-]+)\.([\w.]+)\}/;
const along = (start, path) => path.split(".").reduce((value, key) => value[key], start);

/** `made` has the resources so far. The outputs of one that was removed come from `deployed.json`, as text. */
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

/** `applied` has the indexes of the trials whose edits are made. */
export function program(run, trials: Trial[], applied: number[]) {
  const made = {};
  const server = process.env.TEST_API_SERVER;
  const provider = new k8s.Provider("k8s", {
    kubeconfig: kubeconfig({ server, "certificate-authority-data": ca() }),
  });
  declare(`${run}shared`, SHARED, made, provider);
  for (const [index, { cell, edits }] of trials.entries())
    declare(
      idOf(run, index),
      edited(CELLS[cell](index), applied.includes(index) ? edits : []),
      made,
      provider,
    );
}
