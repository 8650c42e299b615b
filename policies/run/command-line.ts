/** What a `pulumi` command does to a stack. `upkeep` is a refresh or a destroy, which show a policy no change. */
export type Command = "preview" | "up" | "watch" | "do" | "audit" | "upkeep";

export interface CommandLine {
  readonly command?: Command;
  /** The values of each flag, by its long name and in order. A bare switch has the value `true`. */
  readonly values: ReadonlyMap<string, readonly string[]>;
  /** The words after `do`, in no order. */
  readonly operands?: readonly string[];
  /** The flags whose value may have lost all that follows a space in it. */
  readonly cutShort?: ReadonlySet<string>;
  /** What could not be read. It never quotes a value, which may be a secret. */
  readonly doubt?: string;
}

const COMMANDS = new Map<string, Command>([
  ["preview", "preview"],
  ["pre", "preview"],
  ["up", "up"],
  ["update", "up"],
  ["watch", "watch"],
  ["do", "do"],
  ["policy analyze", "audit"],
  ...["refresh", "destroy", "down", "dn"].map((name) => [name, "upkeep"] as const),
]);

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

// The flags of `up`, `preview` and `watch`, hidden ones too. A test compares them with each CLI's help.
const URN_LISTS = words("target exclude replace target-replace");
const TAKE_A_VALUE =
  words(`client coherence-window color config config-file cwd event-log exec-agent exec-kind
  import-file memprofilerate message otel-traces output override-env parallel path plan policy-pack policy-pack-config
  profiling save-plan secrets-provider stack tracing tracing-header verbose`);
const PLAN_SWITCHES = words("refresh skip-preview target-dependents exclude-dependents");
/** These take a value only after `=`. */
const SWITCHES =
  words(`attach-debugger config-path continue-on-error copilot debug diff disable-integrity-checking
  emoji expect-no-changes fully-qualify-stack-names help ignore-protect json logflow logtostderr neo
  neo-task-on-failure non-interactive run-program show-config show-full-output show-policy-exceptions
  show-policy-remediations show-reads show-replacement-steps show-sames show-secrets skip-config-validation
  skip-plugin-pre-install strict suppress-outputs suppress-permalink suppress-progress suppress-stream-logs urns yes`);
const DESTROY_ONLY = words("exclude-protected preview-only remove");
const SHORT = new Map(
  Object.entries({
    C: "cwd",
    Q: "fully-qualify-stack-names",
    c: "config",
    d: "debug",
    e: "emoji",
    f: "skip-preview",
    h: "help",
    j: "json",
    m: "message",
    p: "parallel",
    r: "refresh",
    s: "stack",
    t: "target",
    v: "verbose",
    x: "exclude",
    y: "yes",
  }),
);

/** The flags of `up` that `preview` does not take, in some or all releases. */
export const UPDATE_ONLY = words(
  "continue-on-error plan secrets-provider show-full-output skip-preview strict yes",
);
/** The flags of both that can change what a preview finds, or whether it runs. */
export const SHAPE_A_PREVIEW = words(`config config-file config-path disable-integrity-checking exclude
  exclude-dependents ignore-protect override-env parallel policy-pack policy-pack-config refresh replace run-program
  skip-config-validation skip-plugin-pre-install stack target target-dependents target-replace`);

const takesValue = (name: string): boolean => TAKE_A_VALUE.has(name) || URN_LISTS.has(name);
const changesPlan = (name: string): boolean => PLAN_SWITCHES.has(name) || URN_LISTS.has(name);
const isKnown = (name: string): boolean =>
  takesValue(name) || changesPlan(name) || SWITCHES.has(name) || DESTROY_ONLY.has(name);

const JOINED =
  "this system shows its arguments joined by spaces, so a flag cannot be told from part of a value";

/**
 * Reads arguments by the grammar of pflag, which the CLI uses. With `areSplitAtSpaces`, one argument may have become
 * several words, as in the output of `ps`.
 */
export function readCommandLine(args: readonly string[], areSplitAtSpaces = false): CommandLine {
  const values = new Map<string, string[]>();
  let command: Command | undefined;
  let doubt: string | undefined;
  let group = "";
  let lastFlag = "";
  let mayBeInText = false;
  const cutShort = new Set<string>();
  const rest = [...args].reverse();
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    const flags = flagsIn(word);
    if (flags.length === 0 && !command && !doubt) {
      command = COMMANDS.get(group + word);
      if (command === "audit" || command === "upkeep") return { command, values };
      // Its flags are the inputs of any resource, so no table can hold them. None of them changes the plan.
      if (command === "do") return { command, values, operands: rest };
      if (word === "policy") group = "policy ";
      else if (!command) doubt = "it is not a command that the pack knows";
      lastFlag = "";
    } else if (flags.length === 0) {
      if (!areSplitAtSpaces) doubt ??= "it has an argument that belongs to no flag";
      else if (URN_LISTS.has(lastFlag)) doubt ??= JOINED;
      mayBeInText = areSplitAtSpaces;
      cutShort.add(lastFlag);
    }
    for (const [name, attached] of flags) {
      const value = attached ?? (takesValue(name) ? rest.pop() : undefined) ?? "true";
      if (mayBeInText && (changesPlan(name) || !isKnown(name) || value.startsWith("-"))) doubt ??= JOINED;
      if (!isKnown(name)) doubt ??= `it has a flag that the pack does not know (${name.slice(0, 40)})`;
      if (URN_LISTS.has(name) && !/^urn:|\*/.test(value)) doubt ??= `a value of --${name} is not a URN`;
      if (values.has(name)) values.get(name)?.push(value);
      else values.set(name, [value]);
      mayBeInText ||= areSplitAtSpaces && (name === "message" || name === "config");
      lastFlag = name;
    }
  }
  return { command, values, cutShort, doubt: doubt ?? (command ? undefined : "it names no command") };
}

/** Some of a line's flags, as arguments again. */
export const spellFlags = ({ values }: CommandLine, isWanted: (name: string) => boolean): string[] =>
  [...values]
    .filter(([name]) => isWanted(name))
    .flatMap(([name, given]) =>
      given.map((value) => (value === "true" && !takesValue(name) ? `--${name}` : `--${name}=${value}`)),
    );

type Flag = readonly [name: string, attachedValue?: string];

/** One word may hold several short flags, as `-yft=<urn>` does. A flag that takes a value takes the rest of the word. */
function flagsIn(word: string): Flag[] {
  const [, long, attached] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) return [[long, attached]];
  const flags: Flag[] = [];
  for (let at = 1; word.startsWith("-") && at < word.length; at++) {
    const name = SHORT.get(word.charAt(at)) ?? word.charAt(at);
    const rest = word.slice(at + 1);
    if (rest.length > 1 && rest.startsWith("=")) return [...flags, [name, rest.slice(1)]];
    if (takesValue(name) || !isKnown(name)) return [...flags, [name, rest || undefined]];
    flags.push([name]);
  }
  return flags;
}
