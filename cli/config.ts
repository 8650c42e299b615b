import { join } from "node:path";
import stripJsonComments from "strip-json-comments";
import * as v from "valibot";
import { catalogue } from "../policies/catalogue";
import { destroyIsSafe } from "../policies/destroy/rule";
import { isRecord } from "../policies/formats/parsed";
import { MAX_TEXT_MIB, parseYaml } from "../policies/formats/yaml";
import type { Problem } from "../policies/model/explanation";
import { COMMON_KEYS, ownKeysOf, readConfig, type Waiver } from "../policies/report/config";
import type { Rule } from "../policies/rule";
import { PACK_FOLDER } from "../policies/run/pages";
import { policyHint } from "./explain";
import { COMMAND_POLICIES, policyNamed } from "./policies";
import { Refusal } from "./refusal";
import { readTextFile } from "./text-file";

export const STAGES = ["observe", "core", "full"] as const;
export type Stage = (typeof STAGES)[number];

const LEVELS = ["mandatory", "advisory", "remediate", "disabled"] as const;
export type EngineLevel = (typeof LEVELS)[number];
type Entry = Readonly<Record<string, unknown>> & { readonly enforcementLevel?: EngineLevel };

export interface Config {
  /** Every policy, with its level and its settings. */
  readonly policies: Readonly<Record<string, Entry & { readonly enforcementLevel: EngineLevel }>>;
  /** The same for the policy that only `eks-guard destroy` runs. */
  readonly forDestroy?: Config["policies"];
  /** The waivers under `all`, which every policy has too. */
  readonly sharedWaivers?: readonly Waiver[];
  /** The team's file. */
  readonly file?: string;
  /** The level of any policy that a later release adds. */
  readonly all?: EngineLevel;
  /** The keys of the team's file that the engine alone reads: `version`, `exceptions` and `environments`. */
  readonly forEngine: Readonly<Record<string, unknown>>;
  /** The user's own pack, if the command runs that in place of its own, with the team's entries for its other policies. */
  readonly own?: { readonly folder: string; readonly entries: Readonly<Record<string, Entry>> };
}

interface Layer {
  readonly entries: ReadonlyMap<string, Entry>;
  readonly forEngine: Config["forEngine"];
}

/** A stage's levels, with a team's file over them. As in the engine, a policy's own level wins over `all`. */
export async function layConfig(
  stage: Stage | "audit",
  teamFile?: string,
  ownPack?: string,
): Promise<Config> {
  const base = await readLayer(join(PACK_FOLDER, "config", `${stage}.json`));
  const team = teamFile === undefined ? undefined : await readLayer(teamFile, ownPack !== undefined);
  const entryFor = (rule: Rule): readonly [string, Config["policies"][string]] => {
    const { name, level } = rule;
    const shared = settingsFor(rule, team?.entries.get("all") ?? {});
    const own = team?.entries.get(name);
    const levels = [own, team?.entries.get("all"), base.entries.get(name), base.entries.get("all")].map(
      (entry) => entry?.enforcementLevel,
    );
    const waivers = shared.allow && own?.allow ? { allow: [own.allow, shared.allow].flat() } : {};
    const enforcementLevel = levels.find(Boolean) ?? level;
    return [name, { ...base.entries.get(name), ...shared, ...own, ...waivers, enforcementLevel }];
  };
  const others = [...(team?.entries ?? [])]
    .filter(([name, { enforcementLevel }]) => (name === "all" ? enforcementLevel : !policyNamed(name)))
    .map(
      ([name, entry]) =>
        [name, name === "all" ? { enforcementLevel: entry.enforcementLevel } : entry] as const,
    );
  const own = ownPack === undefined ? undefined : { folder: ownPack, entries: Object.fromEntries(others) };
  // A stage sets no level of a user's own policies.
  const all = own
    ? undefined
    : (team?.entries.get("all")?.enforcementLevel ?? base.entries.get("all")?.enforcementLevel);
  return {
    policies: Object.fromEntries(catalogue.map(entryFor)),
    forDestroy: Object.fromEntries([entryFor(destroyIsSafe)]),
    sharedWaivers: readConfig(destroyIsSafe, settingsFor(destroyIsSafe, team?.entries.get("all") ?? {}))
      .waivers,
    file: teamFile,
    all,
    forEngine: team?.forEngine ?? {},
    own,
  };
}

/** Those of the settings under `all` that this policy has. */
const settingsFor = (rule: Rule, all: Entry): Entry =>
  Object.fromEntries(
    Object.entries(all).filter(([key]) => Object.hasOwn({ ...COMMON_KEYS, ...ownKeysOf(rule) }, key)),
  );

/** No policy group runs on a destroy, so the command's own copy always does. */
export async function configOfDestroy(
  given: Config,
  { groupOnly }: { readonly groupOnly?: boolean },
): Promise<Config> {
  const config = groupOnly ? await layConfig("full") : given;
  return { ...config, policies: { ...config.policies, ...config.forDestroy } };
}

/** What `--policy-pack-config` takes. Only a team that wrote version 2 gets it, since older CLIs reject it. */
export function engineFileOf({ forEngine, ...config }: Config): object {
  const policies = { ...(config.all && { all: config.all }), ...config.own?.entries, ...config.policies };
  return "version" in forEngine ? { ...forEngine, policies } : { ...forEngine, ...policies };
}

export function settingsOf({ policies }: Config, policy: string): Record<string, unknown> {
  return withoutLevel(policies[policy] ?? {});
}

const withoutLevel = (entry: Entry): Record<string, unknown> =>
  Object.fromEntries(Object.entries(entry).filter(([key]) => key !== "enforcementLevel"));

async function readLayer(file: string, hasOwnPolicies = false): Promise<Layer> {
  const refuse = ({ cause, fix }: Problem): never => {
    throw new Refusal({ cause: `in ${file}, ${cause}`, fix });
  };
  const text = await readTextFile(file, MAX_TEXT_MIB);
  const parsed = parseYaml(/\.jsonc?$/i.test(file) ? stripJsonComments(text) : text, { isStrict: true });
  if (!parsed.ok)
    return refuse({
      cause: `${parsed.reason}.`,
      fix: "make it one JSON or YAML document, which names each policy once.",
    });
  const document = parsed.value ?? {};
  if (!isRecord(document)) return refuse(NOT_A_MAP);
  const { version, environments, ...rest } = document;
  if (version !== undefined && version !== 2)
    return refuse({
      cause: '"version" is not 2.',
      fix: "leave it out, unless the file has CrossGuard's exceptions.",
    });
  const { policies = {}, exceptions, ...stray } = version === 2 ? rest : { policies: rest };
  if (!isRecord(policies)) return refuse(NOT_A_MAP);
  const [strayKey] = Object.keys(stray);
  if (strayKey !== undefined)
    return refuse({
      cause: `"${strayKey}" is no key of a version 2 file.`,
      fix: 'put the policies under "policies".',
    });
  const entries = Object.entries(policies).map(
    ([name, raw]) => [name, entryOf(name, raw, refuse, hasOwnPolicies)] as const,
  );
  const forEngine = Object.entries({ version, environments, exceptions }).filter(
    ([, value]) => value !== undefined,
  );
  return { entries: new Map(entries), forEngine: Object.fromEntries(forEngine) };
}

const NOT_A_MAP: Problem = {
  cause: "there is no map of policy names.",
  fix: 'write one such as {"nodes-not-lost": "advisory"}.',
};

const entrySchema = v.looseObject({ enforcementLevel: v.optional(v.picklist(LEVELS)) });

function entryOf(
  name: string,
  raw: unknown,
  refuse: (explanation: Problem) => never,
  mayBeOwn: boolean,
): Entry {
  const rule = policyNamed(name);
  if (!rule && name !== "all" && !mayBeOwn)
    return refuse({ cause: `"${name.slice(0, 80)}" is not a policy.`, fix: policyHint(name) });
  const entry = v.safeParse(entrySchema, isRecord(raw) ? raw : { enforcementLevel: raw });
  if (!entry.success)
    return refuse({
      cause: `the level of "${name}" is not one of ${LEVELS.join(", ")}.`,
      fix: "give it one of those.",
    });
  const settings = withoutLevel(entry.output);
  const mistake = name === "all" ? mistakeUnderAll(settings) : rule && readConfig(rule, settings).mistake;
  return mistake ? refuse({ ...mistake, cause: `under "${name}", ${mistake.cause}` }) : entry.output;
}

function mistakeUnderAll(settings: Entry): Problem | undefined {
  const taken = new Set(COMMAND_POLICIES.flatMap((rule) => Object.keys(settingsFor(rule, settings))));
  const stray = Object.keys(settings).find((key) => !taken.has(key));
  if (stray !== undefined)
    return {
      cause: `"${stray.slice(0, 80)}" is an option of no policy.`,
      fix: `give enforcementLevel, ${Object.keys(COMMON_KEYS).join(", ")}, or an option that some policy has.`,
    };
  return COMMAND_POLICIES.map((rule) => readConfig(rule, settingsFor(rule, settings)).mistake).find(Boolean);
}
