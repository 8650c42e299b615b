// How each of Pulumi's languages spells the code in a fix.
import { type Part, partsOf, type Text } from "./phrase";

interface Language {
  readonly name: (camelCase: string) => string;
  /** `value` is in JSON. */
  readonly setting: (name: string, value: string) => string;
  /** `urn` is in JSON. */
  readonly alias: (urn: string) => string;
  readonly dependsOn: (variable: string) => string;
  readonly toJson: string;
  readonly requireOutput: string;
}

export const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
export const capitalised = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);

const TYPESCRIPT: Language = {
  name: (name) => name,
  setting: (name, value) => `${name}: ${value}`,
  alias: (urn) => `aliases: [${urn}]`,
  dependsOn: (variable) => `dependsOn: [${variable}]`,
  toJson: "JSON.stringify or pulumi.jsonStringify",
  requireOutput: "requireOutput",
};

const SWITCH_OPTIONS = ["protect", "retainOnDelete", "deleteBeforeReplace"];

const LANGUAGES = new Map<string | undefined, Language>(
  Object.entries<Language>({
    python: {
      name: snake,
      setting: (name, value) => `${snake(name)}=${capitalised(value)}`,
      alias: (urn) => `aliases=[${urn}]`,
      dependsOn: (variable) => `depends_on=[${variable}]`,
      toJson: "json.dumps or pulumi.Output.json_dumps",
      requireOutput: "require_output",
    },
    go: {
      name: capitalised,
      setting(name, value) {
        if (SWITCH_OPTIONS.includes(name)) return `pulumi.${capitalised(name)}(${value})`;
        const type = value.startsWith('"') ? "String" : /^\d/.test(value) ? "Int" : "Bool";
        return `${capitalised(name)}: pulumi.${type}(${value})`;
      },
      alias: (urn) => `pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN(${urn})}})`,
      dependsOn: (variable) => `pulumi.DependsOn([]pulumi.Resource{${variable}})`,
      toJson: "json.Marshal or pulumi.JSONMarshal",
      requireOutput: "GetStringOutput",
    },
    dotnet: {
      name: capitalised,
      setting: (name, value) => `${capitalised(name)} = ${value}`,
      alias: (urn) => `Aliases = { new Alias { Urn = ${urn} } }`,
      dependsOn: (variable) => `DependsOn = { ${variable} }`,
      toJson: "JsonSerializer.Serialize or Output.JsonSerialize",
      requireOutput: "RequireOutput",
    },
    java: {
      ...TYPESCRIPT,
      setting: (name, value) => `.${name}(${value})`,
      alias: (urn) => `.aliases(Alias.withUrn(${urn}))`,
      dependsOn: (variable) => `.dependsOn(${variable})`,
      toJson: "a JSON library",
    },
    yaml: { ...TYPESCRIPT, dependsOn: (variable) => `dependsOn: ["\${${variable}}"]`, toJson: "fn::toJSON" },
  }),
);

/** The user chooses the keys of these, so they are the same in every language, and may come from a secret. */
const USERS_MAPS = ["data", "stringData", "binaryData", "tags", "labels", "annotations"];

const isUsersKey = (path: readonly string[], at: number): boolean => USERS_MAPS.includes(path[at - 1] ?? "");

function spell(part: Part, language: Language): string {
  if (typeof part === "string") return part;
  if ("quoted" in part) return part.quoted;
  if ("setting" in part) return language.setting(part.setting, JSON.stringify(part.value));
  if ("alias" in part) return language.alias(JSON.stringify(part.alias));
  if ("dependsOn" in part) return language.dependsOn(part.dependsOn);
  if ("idiom" in part) return language[part.idiom];
  return part.input.map((key, at) => (isUsersKey(part.input, at) ? key : language.name(key))).join(".");
}

/** With no runtime, in TypeScript's spelling, which is also the engine's. */
export const inLanguage = (text: Text, runtime?: string): string =>
  partsOf(text)
    .map((part) => spell(part, LANGUAGES.get(runtime) ?? TYPESCRIPT))
    .join("");

export const plain = (text: Text): string => inLanguage(text);

/** The pieces of the spelt text that come from an input, or from the CLI. */
export const quotedIn = (text: Text, runtime?: string): string[] =>
  partsOf(text)
    .filter(
      (part) =>
        typeof part !== "string" &&
        ("quoted" in part || ("input" in part && part.input.some((_, at) => isUsersKey(part.input, at)))),
    )
    .map((part) => inLanguage({ parts: [part] }, runtime));
