// Rules write their fixes in TypeScript's spelling. This gives them in the language of the stack.

interface Language {
  readonly name: (camelCase: string) => string;
  /** `value` is a JSON scalar, or a list of one URN or one variable. */
  readonly setting: (name: string, value: string) => string;
  readonly phrases: Readonly<Record<string, string>>;
}

const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const capitalised = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
const itemOf = (list: string): string => list.slice(1, -1);

const TO_JSON = "JSON.stringify or pulumi.jsonStringify";
const SWITCH_OPTIONS = ["protect", "retainOnDelete", "deleteBeforeReplace"];

function goSetting(name: string, value: string): string {
  if (name === "aliases") return `pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN(${itemOf(value)})}})`;
  if (name === "dependsOn") return `pulumi.DependsOn([]pulumi.Resource{${itemOf(value)}})`;
  if (SWITCH_OPTIONS.includes(name)) return `pulumi.${capitalised(name)}(${value})`;
  const type = value.startsWith('"') ? "String" : /^\d/.test(value) ? "Int" : "Bool";
  return `${capitalised(name)}: pulumi.${type}(${value})`;
}

function dotnetSetting(name: string, value: string): string {
  if (name === "aliases") return `Aliases = { new Alias { Urn = ${itemOf(value)} } }`;
  return `${capitalised(name)} = ${name === "dependsOn" ? `{ ${itemOf(value)} }` : value}`;
}

function javaSetting(name: string, value: string): string {
  if (name === "aliases") return `.aliases(Alias.withUrn(${itemOf(value)}))`;
  return `.${name}(${name === "dependsOn" ? itemOf(value) : value})`;
}

const LANGUAGES = new Map<string | undefined, Language>(
  Object.entries<Language>({
    python: {
      name: snake,
      setting: (name, value) => `${snake(name)}=${capitalised(value)}`,
      phrases: { [TO_JSON]: "json.dumps or pulumi.Output.json_dumps" },
    },
    go: {
      name: capitalised,
      setting: goSetting,
      phrases: { [TO_JSON]: "json.Marshal or pulumi.JSONMarshal", requireOutput: "GetStringOutput" },
    },
    dotnet: {
      name: capitalised,
      setting: dotnetSetting,
      phrases: { [TO_JSON]: "JsonSerializer.Serialize or Output.JsonSerialize" },
    },
    java: { name: (name) => name, setting: javaSetting, phrases: { [TO_JSON]: "a JSON library" } },
    yaml: {
      name: (name) => name,
      setting: (name, value) => `${name}: ${name === "dependsOn" ? `["\${${itemOf(value)}}"]` : value}`,
      phrases: { [TO_JSON]: "fn::toJSON" },
    },
  }),
);

/** Host names, and keys of a kubeconfig, of aws-auth or of a map that the user fills, which are the same in every language. */
const DOCUMENT_KEYS = /^(?:map(?:Roles|Users|Accounts)|apiVersion|interactiveMode|exec\..*|.*\.(?:com|io))$/;
const USERS_MAPS = /^(?:data|stringData|binaryData|tags|labels|annotations)$/;

const STRING = /"(?:[^"\\]|\\.)*"/.source;
const SETTING = `(?<setting>[a-z][A-Za-z]*): (?<value>true\\b|false\\b|\\d+\\b|${STRING}|\\[(?:${STRING}|\\w+)\\])`;
const PATH = /(?<path>[a-z][A-Za-z\d]*(?:\.[a-z][A-Za-z\d]*)*)(?=[,.:]?(?: |$))/.source;
/** Text in quotes is the user's, and text in backticks is a command. Both match, so that nothing inside them does. */
const CODE = new RegExp(
  `${STRING}|\`[^\`]*\`|(?<=^| )(?:(?<phrase>${TO_JSON}|requireOutput)|${SETTING}|${PATH})`,
  "g",
);

export function inLanguage(fix: string, runtime: string | undefined): string {
  const language = LANGUAGES.get(runtime);
  if (!language) return fix;
  return fix.replace(CODE, (whole, ...rest: unknown[]) => {
    const { phrase, setting, value = "", path } = rest.at(-1) as Record<string, string | undefined>;
    if (phrase) return language.phrases[phrase] ?? language.name(phrase);
    if (setting) return language.setting(setting, value);
    // A word with no capital and no dot cannot be told from prose.
    if (!path || !/[A-Z.]/.test(path) || DOCUMENT_KEYS.test(path) || path.startsWith("eks.")) return whole;
    const steps = path.split(".");
    return steps
      .map((step, at) => (USERS_MAPS.test(steps[at - 1] ?? "") ? step : language.name(step)))
      .join(".");
  });
}
