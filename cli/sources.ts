// Which copy of the pack gave a verdict: the command's own, a policy group's, or one given with --policy-pack.
import { realpathSync } from "node:fs";
import type { ViolationEvent } from "../policies/run/engine-events";
import { PACK_FOLDER } from "../policies/run/pages";
import type { Config } from "./config";
import { blocks } from "./event-log";

export const OWN_SOURCE = "this command's config";
export const GROUP_SOURCE = "the policy group";

/** Where the CLI unpacks what a group requires. */
const INSTALLED = /[\\/]policies[\\/][^\\/]+[\\/]pulumi-analyzer-[^\\/]+$/;

function sourceOf(folder: string | undefined, { own }: Config): string {
  if (folder === undefined) return "another copy of the pack";
  if (folder === (own?.folder ?? realpathSync(PACK_FOLDER))) return OWN_SOURCE;
  return INSTALLED.test(folder) ? GROUP_SOURCE : `the pack in ${folder}`;
}

/** The engine's events do not say which copy they are from. Where they differ, the command knows its own level. */
export function sourcesOf(
  config: Config,
  policy: string,
  folders: Iterable<string | undefined>,
  events: readonly ViolationEvent[],
): string[] {
  const { policies, forEngine } = config;
  const sources = [...folders].map((folder) => sourceOf(folder, config));
  if (!sources.includes(OWN_SOURCE) || events.every(blocks) || !events.some(blocks)) return sources;
  const isExcepted = forEngine.exceptions !== undefined && events.some(({ exceptions }) => exceptions);
  const ownBlocks = policies[policy]?.enforcementLevel !== "advisory" && !isExcepted;
  return sources.filter((source) => (source === OWN_SOURCE) === ownBlocks);
}
