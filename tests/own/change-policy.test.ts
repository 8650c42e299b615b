import test from "ava";
import { changePolicy } from "../../policies/library";
import { toRule } from "../../policies/own/rule";
import { judgeChange, sealed, unknown } from "../../policies/testing";
import { aws7 } from "../support/building-blocks";
import { replay, resource, secret, UNKNOWN } from "../support/replay";
import { urnOf } from "../support/stack";

const DATABASE = "aws:rds/instance:Instance";
const argsOf = (validateChange, more = {}) => ({
  name: "own",
  description: "Own.",
  enforcementLevel: "mandatory" as const,
  types: [DATABASE],
  validateChange,
  ...more,
});
const verdictOf = (validateChange, change, more?) =>
  judgeChange(changePolicy(argsOf(validateChange, more)), { type: DATABASE, ...change });

async function shown(change, more?) {
  const seen = [];
  await verdictOf((each) => void seen.push(each), change, more);
  return seen[0];
}
const shrinks = ({ op, before, after }, report) =>
  op === "update" && after.size < before.size && report("It shrinks.");
const staysPut = ({ op }, report) => ["replace", "delete"].includes(op) && report("It goes.");
const SILENT = { violations: [], warnings: [] };

test("a rule is shown each operation, with the inputs and those that differ", async (t) => {
  const before = { size: 1, tags: { a: "b" } };
  const after = { size: 2, tags: { a: "b" } };
  t.like(await shown({ after, name: "db" }), {
    op: "create",
    before: undefined,
    after,
    name: "db",
    type: DATABASE,
    certain: true,
  });
  t.like(await shown({ before }), { op: "delete", before, after: undefined, retained: false });
  t.like(await shown({ before, after: before }), { op: "same", certain: true });
  t.like(await shown({ before, after, replaced: false }), {
    op: "update",
    before,
    after,
    changed: ["size"],
    certain: true,
  });
  t.like(await shown({ before, after, replaced: true }), { op: "replace", changed: ["size"], certain: true });
  t.like(await shown({ before, after }), { op: "update", certain: false });
});

test("for a type that the pack declares, it predicts a replacement and gives its cause", async (t) => {
  const type = "aws:iam/role:Role";
  const change = await shown(
    { type, before: { name: "a", description: "x" }, after: { name: "b", description: "x" } },
    { types: [type] },
  );
  t.like(change, { op: "replace", before: { description: "x" }, certain: true });
  t.regex(change.cause, /is replaced because name changes/);
});

test("types may be patterns, printed types or classes, of any provider", async (t) => {
  for (const types of [["aws:rds/**"], ["aws:rds:Instance"], [aws7.rds.Instance]])
    t.is((await shown({ before: {} }, { types })).op, "delete");
  t.is((await shown({ type: "gcp:sql/database:Database", before: {} }, { types: ["gcp:**"] })).op, "delete");
  await t.throwsAsync(
    shown({ type: "aws:rds/cluster:Cluster", before: {} }, { types: [aws7.rds.Instance] }),
    { message: /does not list the type/ },
  );
  for (const types of [[], ["aws.rds.Instance"], DATABASE, [undefined]])
    t.throws(() => changePolicy(argsOf(staysPut, { types })), { message: /types must list/ });
});

test("where the pack cannot tell whether it is replaced, it warns if the rule would report that", async (t) => {
  const edit = { before: { size: 1 }, after: { size: 2 } };
  t.deepEqual(await verdictOf(staysPut, edit), {
    violations: [],
    warnings: ['Could not tell whether this update replaces "test". If it does, the policy says: It goes.'],
  });
  t.deepEqual(await verdictOf(shrinks, edit), SILENT);
  t.deepEqual(await verdictOf(staysPut, edit, { warnIfUnsure: false }), SILENT);
});

test("reading an unknown or sealed value is told, even if the rule catches the error", async (t) => {
  const catching = (change, report) => {
    try {
      shrinks(change, report);
    } catch {
      // The point of the test.
    }
  };
  for (const rule of [shrinks, catching])
    for (const [before, after] of [
      [{ size: 2 }, { size: unknown }],
      [{ size: sealed }, { size: 1 }],
    ])
      t.regex((await verdictOf(rule, { before, after, replaced: false })).warnings.join(), /^Could not tell/);
  const unread = {
    before: { size: 1, key: sealed },
    after: { size: 2, key: "k", tags: { team: unknown } },
    replaced: false,
  };
  t.deepEqual(await verdictOf(shrinks, unread), SILENT);
  t.like(await shown(unread), { unknown: ["tags.team"], sealed: ["key"], changed: ["size", "tags"] });
});

test("a rule that throws or is async fails, and does not pass", async (t) => {
  await t.throwsAsync(
    verdictOf(({ after }) => after.size, { before: {} }),
    { message: /validateChange threw TypeError/ },
  );
  await t.throwsAsync(
    verdictOf(async () => undefined, { before: {} }),
    { message: /must not be async/ },
  );
});

const run = (validateChange, settings) => replay({ rules: [toRule(argsOf(validateChange))], ...settings });
const database = (inputs, more?) => resource(DATABASE, "db", inputs, more);

test("it is given decrypted secrets, and its message shows none", async (t) => {
  const quotes = ({ before, after }, report) =>
    report(`From ${before.password} to ${JSON.stringify(after)}.`);
  const { text } = await run(quotes, {
    deployed: [database({ password: secret.inState("planted-1") })],
    program: [database({ password: secret.onWire('planted"2') })],
  });
  t.regex(text, /^From \[secret\] to {"password":"\[secret\]"}\.\nCause: password changes/);
});

test("its waiver names the inputs that change, and covers no others", async (t) => {
  const allow = [{ urn: urnOf(DATABASE, "db"), finding: "update", cause: "size", reason: "planned" }];
  const textOf = async (after, config?) =>
    (await run(shrinks, { deployed: [database({ size: 2 })], program: [database(after)], config })).text;
  t.regex(await textOf({ size: 1 }), /"finding":"update","cause":"size"/);
  t.is(await textOf({ size: 1 }, { own: { allow } }), "");
  t.regex(await textOf({ size: 1, engine: "new" }, { own: { allow } }), /It shrinks/);
});

test("it stops an update before the step if there was no preview, or the preview did not know the value", async (t) => {
  const update = { deployed: [database({ size: 2 })], mode: "update", atEnd: false };
  const textOf = async (program, ...args) => (await run(shrinks, { ...update, program, args })).text;
  const upstream = resource(
    "aws:sns/topic:Topic",
    "new",
    {},
    { provider: `${urnOf("pulumi:providers:aws", "default")}::id` },
  );
  t.regex(await textOf([database({ size: 1 })], "up", "--skip-preview"), /It shrinks/);
  t.regex(await textOf([upstream, database({ size: 1 })], "up"), /It shrinks/);
  t.is(
    (
      await run(shrinks, {
        ...update,
        mode: "preview",
        atEnd: undefined,
        program: [database({ size: UNKNOWN })],
      })
    ).text,
    "",
  );
});

test("with no state it reports that, and a retained resource is shown as one", async (t) => {
  t.regex((await run(staysPut, { deployed: null, program: [] })).text, /Without the deployed state/);
  const { text } = await run(({ retained }, report) => report(`${retained}`), {
    deployed: [database({}, { retainOnDelete: true })],
    program: [],
  });
  t.regex(text, /^true\n/);
});

const LATE = {
  "is a generator": function* (_, report) {
    yield report("Late.");
  },
  "returns a thenable": () => ({ then: () => undefined }),
  "reports from a timer": (_, report) => void setTimeout(() => report("Late."), 1),
  "reports from a promise that it does not return": (_, report) =>
    void Promise.resolve().then(() => report("Late.")),
};
for (const [title, rule] of Object.entries(LATE))
  test(`a rule that ${title} fails`, (t) =>
    t.throwsAsync(verdictOf(rule, { before: {} }), { message: /must report before it returns/ }));

test("a rule that only makes a settled promise, as pulumi.log does, passes", async (t) => {
  t.deepEqual(await verdictOf(() => void Promise.resolve(), { before: {} }), SILENT);
});

test("a report that is kept for later throws", async (t) => {
  let kept;
  await verdictOf((_, report) => void (kept = report), { before: {} });
  t.throws(() => kept("Late."), { message: /must report before it returns/ });
});

test("a level that the engine would take for advice is refused", (t) => {
  for (const more of [
    { enforcementLevel: "Mandatory" },
    { enforcementlevel: "mandatory" },
    { level: "mandatory" },
  ])
    t.throws(() => changePolicy(argsOf(staysPut, more)), { message: /enforcementLevel/ });
});

test("what a rule throws is not shown where an input is secret", async (t) => {
  const { text } = await run(({ after }) => JSON.parse(after.login), {
    program: [database({ login: secret.onWire('{"password": planted-and-long-enough-to-be-cut}') })],
  });
  t.regex(text, /threw an error\. Its text is not shown/);
  t.notRegex(text, /plant/);
});

test("a rule's own fix is left as it is in every language", async (t) => {
  const rules = [toRule(argsOf(staysPut, { remediationSteps: "Ask in onCall." }))];
  t.regex(
    (await replay({ rules, deployed: [database({})], program: [], runtime: "python" })).text,
    /Ask in onCall\./,
  );
});
