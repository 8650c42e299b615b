// A user's rule about change, as one of the pack's own.
import { quoted } from "../explain/wording";
import { plain } from "../formats/spelling";
import { canMatchAnything, matchesAny } from "../model/patterns";
import type { Resource } from "../model/resource";
import { printedType } from "../model/urn";
import { SEALED, UNKNOWN } from "../model/value";
import type { Plan } from "../plan/plan";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";
import { pageAt } from "../run/pages";
import type { Change, ChangePolicyArgs, ResourceClass } from "./change";
import { defersWork } from "./deferred";
import { guarded, hasSecrets, inputsOf, inputsQuotedBy, pathsOf, Unreadable, withoutSecrets } from "./inputs";
import { type Reading, readingsOf } from "./readings";

type Args = ChangePolicyArgs<string | ResourceClass>;

const LEVELS = ["mandatory", "advisory", "disabled"];
const NOT_AT_ONCE =
  "validateChange must report before it returns. It must not be async or a generator, return a promise, or start a timer or any I/O.";

function refuseUnfit(args: Args): void {
  const { name, types, validateChange, enforcementLevel = "advisory" } = args;
  // The engine runs a policy whose level it does not know as advice.
  const misspelt = Object.keys(args).find(
    (key) => key !== "enforcementLevel" && /^(?:enforcement[_-]?)?level$/i.test(key),
  );
  if (misspelt) throw new Error(`changePolicy "${name}": ${misspelt} must be spelt enforcementLevel.`);
  if (!LEVELS.includes(enforcementLevel))
    throw new Error(`changePolicy "${name}": enforcementLevel must be one of ${LEVELS.join(", ")}.`);
  const fits = (type: unknown): boolean =>
    typeof type === "string"
      ? canMatchAnything(type) && !type.startsWith("urn:")
      : typeof (type as Partial<ResourceClass> | undefined)?.isInstance === "function";
  const given: unknown = types;
  if (!Array.isArray(given) || given.length === 0 || !given.every(fits))
    throw new Error(
      `changePolicy "${name}": types must list type tokens such as "aws:rds/instance:Instance", patterns such as "aws:rds/**", or classes such as aws.rds.Instance.`,
    );
  if (typeof validateChange !== "function")
    throw new Error(`changePolicy "${name}": validateChange must be a function.`);
}

export function toRule(args: Args): Rule {
  refuseUnfit(args);
  const {
    name,
    description,
    enforcementLevel = "advisory",
    remediationSteps = "",
    url = pageAt("api.md"),
  } = args;
  const patterns = args.types.filter((type) => typeof type === "string");
  const classes = args.types.filter((type) => typeof type !== "string");
  const watches = ({ type }: Pick<Resource, "type">): boolean =>
    [type, printedType(type)].some((token) => matchesAny(patterns, token)) ||
    classes.some((each) => each.isInstance({ __pulumiType: type }));
  const check = (resource: Resource, plan: Plan): Finding[] =>
    watches(resource) ? judge(args, plan, resource) : [];
  return {
    name,
    displayName: name,
    description,
    remediationSteps,
    url,
    level: enforcementLevel,
    watches,
    protects: "Workloads, their data and their roles",
    reports: description,
    stopsWithNoPreview: "partly",
    severity: "high",
    tags: [],
    needsState: true,
    insistsOnState: true,
    guards: (plan) => plan.deployed.all().some(watches),
    checks: [
      onDeclared([], check, "preview"),
      onLost([], (loss, plan) => (loss.op === "delete" ? check(loss.prior, plan) : []), "program"),
    ],
  };
}

interface Answer {
  readonly messages: readonly string[];
  readonly unread?: string;
  readonly fault?: string;
}

function ask(
  { name, validateChange }: Args,
  plan: Plan,
  resource: Resource,
  reading: Reading,
  certain: boolean,
): Answer {
  const { prior, desired } = plan.pairOf(resource);
  const before = inputsOf(reading.op === "create" ? undefined : prior);
  const after = inputsOf(desired);
  const answer: { messages: string[]; unread?: string; fault?: string } = { messages: [] };
  const isSecret = [prior, desired].some(hasSecrets);
  const note = (error: Unreadable): void =>
    void (answer.unread ??= isSecret ? error.withoutKeys : error.message);
  const { op, changed, retained, explanation } = reading;
  const change = {
    op,
    changed: [...changed],
    retained,
    certain,
    urn: resource.urn,
    name: resource.name,
    type: resource.type,
    before: op === "create" ? undefined : guarded(before, note),
    after: op === "delete" ? undefined : guarded(after, note),
    cause: op === "replace" ? plain(explanation.cause) : undefined,
    unknown: pathsOf(after, UNKNOWN),
    sealed: pathsOf(before, SEALED),
  } as Change;
  const safe = (text: unknown): string => withoutSecrets(String(text), [prior, desired]);
  let hasReturned = false;
  const report = (message: string): void => {
    // The verdict is given by now, so only ending the pack keeps the update from passing.
    if (hasReturned && !answer.fault) throw new Error(`changePolicy "${name}": ${NOT_AT_ONCE}`);
    answer.messages.push(safe(message));
  };
  try {
    if (defersWork(() => validateChange(change, report))) answer.fault = NOT_AT_ONCE;
  } catch (error) {
    // An error may quote any part of a value, as that of JSON.parse does, and a part cannot be blanked.
    const thrown = isSecret
      ? "an error. Its text is not shown, because an input is secret"
      : String(error).slice(0, 300);
    if (!(error instanceof Unreadable)) answer.fault = `validateChange threw ${thrown}.`;
  }
  hasReturned = true;
  return answer;
}

function judge(args: Args, plan: Plan, resource: Resource): Finding[] {
  const [reading, ...others] = readingsOf(plan, resource);
  const { messages, unread, fault } = ask(args, plan, resource, reading, others.length === 0);
  const { op, changed, explanation } = reading;
  const found: Finding[] = [];
  if (messages.length > 0)
    found.push({
      id: op,
      resource,
      consequence: messages.join(" "),
      cause: explanation.cause,
      canBeDeliberate: true,
      fix: args.remediationSteps ?? explanation.fix,
      quoted: inputsQuotedBy(messages.join(" "), plan.pairOf(resource)),
      reason: op === "update" ? changed.join(", ") : undefined,
    });
  if (fault)
    found.push({
      id: "failed",
      resource,
      cause: fault,
      fix: "fix the rule.",
      canBeDeliberate: true,
      consequence: `This policy could not check ${quoted(resource)}.`,
    });
  if (found.length > 0 || args.warnIfUnsure === false) return found;

  const doubt = { id: "unsure", resource, couldNotTell: true };
  if (unread)
    return [
      {
        ...doubt,
        consequence: `Could not tell whether ${quoted(resource)} passes this policy.`,
        cause: `the rule reads a value that is not there: ${unread}`,
        fix: "check that value yourself. An update judges it once it is known.",
      },
    ];
  return others.flatMap((other) => {
    const answer = ask(args, plan, resource, other, false);
    const feared = answer.messages.join(" ") || (answer.fault ?? answer.unread);
    const consequence = `Could not tell whether this update ${other.op === "replace" ? "replaces" : "only changes"} ${quoted(resource)}. If it does, the policy says: ${feared}`;
    return feared
      ? { ...doubt, consequence, ...other.explanation, quoted: inputsQuotedBy(feared, plan.pairOf(resource)) }
      : [];
  });
}
