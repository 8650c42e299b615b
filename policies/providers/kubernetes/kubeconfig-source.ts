import { readFileSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { join, resolve } from "node:path";
import {
  type ActiveEntries,
  activeEntries,
  isBase64OfKubeconfig,
  type Kubeconfig,
  parseKubeconfig,
} from "../../formats/kubeconfig";
import { type Parsed, refused } from "../../formats/parsed";
import { MAX_TEXT_SIZE, TOO_LARGE } from "../../formats/yaml";
import { at, contains, type Props, SEALED, textAt, UNKNOWN, type Value } from "../../model/value";

/** Where a `kubeconfig` property, with any `context` and `cluster` beside it, leads. */
export type Connection =
  | ({ readonly state: "active" } & ActiveEntries)
  | { readonly state: "unknown"; readonly input: string }
  | { readonly state: "ambient" | "sealed" }
  | { readonly state: "invalid" | "unreadableFile"; readonly reason: string };

export const CONNECTION_INPUTS = ["kubeconfig", "context", "cluster"] as const;

export function connectionOf(props: Props, directory: string): Connection {
  const unknown = CONNECTION_INPUTS.find((input) => contains(at(props, input), UNKNOWN));
  if (unknown) return { state: "unknown", input: unknown };
  if (CONNECTION_INPUTS.some((input) => contains(at(props, input), SEALED))) return { state: "sealed" };
  if (!props.kubeconfig) return { state: "ambient" };
  let kubeconfig: Parsed<Kubeconfig>;
  try {
    kubeconfig = load(props.kubeconfig, directory);
  } catch (error) {
    const { code = "it is not a regular file" } = error as NodeJS.ErrnoException;
    return {
      state: "unreadableFile",
      reason: code.startsWith("ERR_ENCODING") ? "it is not UTF-8 text" : code,
    };
  }
  const overrides = { context: textAt(props, "context"), cluster: textAt(props, "cluster") };
  const active = kubeconfig.ok ? activeEntries(kubeconfig.value, overrides) : kubeconfig;
  return active.ok ? { state: "active", ...active.value } : { state: "invalid", reason: active.reason };
}

export const isPath = (source: string): boolean =>
  source.length <= 4096 && !isBase64OfKubeconfig(source) && !/^\s*[{["]|\n|: /.test(source);

export const resolvePath = (source: string, directory: string): string =>
  /^~(?:\/|$)/.test(source) ? join(userInfo().homedir, source.slice(1)) : resolve(directory, source);

function load(source: Value, directory: string): Parsed<Kubeconfig> {
  if (typeof source !== "string") return parseKubeconfig(JSON.stringify(source));
  if (!isPath(source)) return parseKubeconfig(source);
  const path = resolvePath(source, directory);
  const file = statSync(path);
  // Reading a pipe would block, or take the text from the provider.
  if (!file.isFile()) throw new Error("not a regular file");
  if (file.size > MAX_TEXT_SIZE) return refused(TOO_LARGE);
  return parseKubeconfig(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
}
