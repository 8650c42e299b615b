import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import test from "ava";
import MarkdownIt from "markdown-it";
import { catalogue } from "../../policies/catalogue";
import { SIGNATURE_KEY, SIGNATURES } from "../../policies/model/decode";
import { admin, mapRoles } from "../support/building-blocks";
import { assertRefused, eksGuard, folderWith, reportIn } from "../support/command";
import { recordedStacks } from "../support/recorded-stacks";
import { awsAuthMap, eksKubeconfig, k8sProvider, resource, secret } from "../support/replay";

const exportOf = (...resources) => ({
  version: 3,
  deployment: { resources: [resource("pulumi:pulumi:Stack", "infra-dev"), ...resources] },
});
const noCa = (name = "k8s", wrap = (text) => text) =>
  k8sProvider(
    { kubeconfig: wrap(eksKubeconfig({ "certificate-authority-data": undefined }, { token: "planted" })) },
    name,
  );

const FLEET = {
  "healthy.json": exportOf(k8sProvider()),
  "exposed.json": exportOf(k8sProvider(), awsAuthMap(mapRoles(admin("ops")))),
  "package.json": { name: "not-an-export", version: "1.0.0" },
  "faulty.json": exportOf(noCa()),
};
const audit = (t, files, ...args) =>
  eksGuard(["audit", ...args], { cwd: folderWith(t, files), env: { PATH: "" } });

test("a fleet ends with one table, worst first, and an unreadable stack is a row", async (t) => {
  const { stdout, exitCode } = await audit(t, FLEET, ...Object.keys(FLEET), "gone.json");
  const rows = stdout.trim().split("\n\n").at(-1).split("\n");
  t.deepEqual(
    rows.map((row) => row.split(/ {2,}/).join("|")),
    [
      "State|Stack|Policy|Resource",
      "fault|faulty.json|kubeconfig-has-ca|k8s",
      "not checked|package.json",
      "not checked|gone.json",
      "one edit away|exposed.json|aws-auth-updates-in-place|auth",
    ],
  );
  t.regex(stdout, /5 stacks: 1 with a fault, 2 not checked, 2 passed\. One edit from an outage: 1\./);
  t.is(exitCode, 1);
});

test("the exit code tells passed, blocked and could not check apart", async (t) => {
  const codes = await Promise.all(
    Object.keys(FLEET).map(async (name) => (await audit(t, FLEET, name)).exitCode),
  );
  t.deepEqual(codes, [0, 0, 2, 1]);
});

test("a file that is no export gets one line", async (t) => {
  t.regex(
    (await audit(t, FLEET, "package.json")).output,
    /^\[not checked\] package.json is not a stack export.* Fix: .*\n$/,
  );
});

test("the JSON holds each outcome, the waived one, and the waivers that were not used", async (t) => {
  const waiver = (name, stack = "*") => ({
    urn: noCa(name).urn.replace(":dev:", `:${stack}:`),
    reason: name,
  });
  const team = {
    "kubeconfig-has-ca": {
      enforcementLevel: "advisory",
      allow: [waiver("a"), waiver("gone"), waiver("b", "other")],
    },
  };
  const files = { "team.json": team, "x.json": exportOf(noCa("a"), noCa("b")) };
  const { stdout, exitCode } = await audit(t, files, "x.json", "--config=team.json", "--format=json");
  const [stack] = reportIn(t, stdout).stacks;
  t.like(stack.outcomes, [
    { policy: "kubeconfig-has-ca", status: "waived", waiver: waiver("a") },
    {
      policy: "kubeconfig-has-ca",
      status: "reported",
      level: "advisory",
      blocks: false,
      resource: { name: "b" },
    },
  ]);
  t.deepEqual(stack.unusedWaivers, [{ policy: "kubeconfig-has-ca", ...waiver("gone") }]);
  t.is(exitCode, 0);
});

const TEXT = JSON.stringify(FLEET["faulty.json"], undefined, 2);
const CHECKPOINT = { version: 3, checkpoint: { latest: FLEET["faulty.json"].deployment } };
const FORMS = {
  "a byte-order mark and CRLF": [`\ufeff${TEXT.replaceAll("\n", "\r\n")}`, /\[fault\]/],
  "UTF-16": [Buffer.from(`\ufeff${TEXT}`, "utf16le"), /is not UTF-8 text\. Fix: save it as UTF-8/],
  "a file that is cut short": [TEXT.slice(0, -20), /is not a stack export/],
  "a backend's own checkpoint": [CHECKPOINT, /\[fault\]/],
  "a version that is still to come": [{ ...FLEET["faulty.json"], version: 9 }, /\[not checked\] .*version/],
  "an encrypted kubeconfig": [
    exportOf(noCa("k8s", () => ({ [SIGNATURE_KEY]: SIGNATURES.secret, ciphertext: "v1:" }))),
    /\[not checked\] .*encrypted secret.*--stacks/,
  ],
};
for (const [title, [content, expected]] of Object.entries<any>(FORMS)) {
  test(`an export with ${title} is read, or the cause is named`, async (t) => {
    const { stdout, exitCode } = await audit(t, { "x.json": content }, "x.json");
    t.regex(stdout, expected);
    t.not(exitCode, 0);
  });
}

test("a gzipped checkpoint is read, and a broken one is named", async (t) => {
  const packed = gzipSync(JSON.stringify(CHECKPOINT));
  const files = { "dev.json.gz": packed, "cut.json.gz": packed.subarray(0, 40) };
  t.regex(
    (await audit(t, files, ...Object.keys(files))).stdout,
    /^fault +dev.json.gz[^]*^not checked +cut.json.gz/m,
  );
});

test("with every policy off, nothing has passed", async (t) => {
  const files = {
    ...FLEET,
    "team.json": { all: "disabled", ...Object.fromEntries(catalogue.map(({ name }) => [name, "disabled"])) },
  };
  assertRefused(t, await audit(t, files, "healthy.json", "--config=team.json"), /polic/);
});

test("a report that a full disk does not take is no pass", async (t) => {
  const full = openSync("/dev/full", "w");
  t.teardown(() => closeSync(full));
  const result = await eksGuard(["audit", "healthy.json"], {
    cwd: folderWith(t, FLEET),
    stdio: ["ignore", full, "pipe"],
  });
  assertRefused(t, result, /could not be written \(ENOSPC\)/);
});

test("no secret and no control character reaches any format", async (t) => {
  const hidden = awsAuthMap(secret.inState("- rolearn: planted\n  groups: [a]\n"));
  const files = { "x.json": exportOf(noCa("k8s"), noCa("\u001b[2J\r\u202e", secret.inState), hidden) };
  for (const format of ["text", "markdown", "json"]) {
    const { output } = await audit(t, files, "x.json", `--format=${format}`);
    t.regex(output, /aws-auth-valid/);
    t.notRegex(output.replaceAll("\n", ""), /planted|\p{Cc}|\u202e/u, format);
  }
});

test("names stay text in Markdown", async (t) => {
  const names = [
    "`x` @team #1 <img src=x> [a](https://a.example) https://b.example",
    "a|b\\|*c*\n# d",
    "```` `` \\",
  ];
  const files = { "*a*|`.json": exportOf(...names.map((name) => noCa(name))) };
  const { stdout } = await audit(t, files, "*a*|`.json", "--format=markdown");
  const html = new MarkdownIt({ html: true, linkify: true }).render(stdout);
  t.is(html.match(/<td>/g).length, 4 * names.length);
  t.is(html.match(/<h\d>/g).length, 1 + names.length);
  t.notRegex(html.replace(/<code[^>]*>[^<]*<\/code>/g, ""), /@|#|`|example|img|<em|<a /);
});

test("nothing to audit, and no CLI for --stacks, each get one line", async (t) => {
  assertRefused(t, await audit(t, {}), /nothing to audit/);
  assertRefused(t, await audit(t, {}, "--stacks=*"), /the Pulumi CLI is not on PATH/);
});

const recorded = recordedStacks(test).map(({ file }) => file);
if (recorded.length > 0)
  test("no recorded stack has a fault", async (t) => {
    const { stacks } = reportIn(t, (await eksGuard(["audit", "--format=json", ...recorded])).stdout);
    t.is(stacks.length, recorded.length);
    t.deepEqual(
      stacks.filter(({ result }) => result !== "passed").map(({ name, problem }) => [name, problem]),
      [],
    );
  });

test("equal findings of many stacks are told once, and the JSON still has each", async (t) => {
  const kinds = ["exposed.json", "faulty.json"];
  const files = Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [`s${index}.json`, FLEET[kinds[index % 2]]]),
  );
  const cwd = folderWith(t, { ...files, "odd.json": exportOf(noCa("other")) });
  const { stdout } = await eksGuard(["audit", "--output=json=all.out", ...Object.keys(files), "odd.json"], {
    cwd,
  });
  t.is(stdout.match(/Fix: /g).length, 3);
  t.is(stdout.match(/^\[.*s[01]\.json and 49 other stacks: /gm).length, 2);
  t.true(Object.keys(files).every((name) => stdout.includes(name)));
  t.regex(stdout, /101 stacks: 51 with a fault, .* One edit from an outage: 50\./);
  t.is(
    reportIn(t, readFileSync(join(cwd, "all.out"), "utf8")).stacks.flatMap(({ outcomes }) => outcomes).length,
    101,
  );
});

test("a file of --output that cannot be written stops the run, and none keeps an old verdict", async (t) => {
  const cwd = folderWith(t, { ...FLEET, "old.out": "Passed", "eks-guard.yaml": "nope: advisory" });
  const start = (...args) => eksGuard(["audit", "healthy.json", ...args], { cwd });
  assertRefused(t, await start("--output=junit=no/such.xml"), /no\/such.xml could not be written/);
  assertRefused(t, await start("--output=junit=a", "--output=json=./a"), /the same file/);
  t.regex((await start("--output=pdf=a")).output, /Give <format>=<file>/);
  assertRefused(t, await start("--output=json=old.out"), /in eks-guard.yaml, "nope" is not a policy/);
  t.like(reportIn(t, readFileSync(join(cwd, "old.out"), "utf8")), { result: "could-not-check" });
});

test("a checkpoint that an older CLI has imported is not taken for an empty stack", async (t) => {
  const imported = { version: 3, checkpoint: { Stack: "dev", Latest: FLEET["faulty.json"].deployment } };
  t.is((await audit(t, { "dev.json": imported }, "dev.json")).exitCode, 1);
});
