import test from "ava";
import { eksCluster, replay, resource, UNKNOWN } from "../support/replay";
import { waiversIn } from "../support/verdict";

const RULE = "cluster-not-replaced";
const NOW = Date.parse("2027-03-01T12:00:00Z");
const SEALED_WITH = {
  encryptionConfig: { provider: { keyArn: "arn:aws:kms:us-west-2:111122223333:key/a" } },
};
const judge = (inputs, settings = {}) =>
  replay({
    deployed: [eksCluster(SEALED_WITH)],
    program: [eksCluster({ ...SEALED_WITH, ...inputs })],
    only: RULE,
    now: NOW,
    ...settings,
  });
const RENAME = { name: "prod-2" };

test("a printed waiver covers its own cause alone, and one with no cause covers any", async (t) => {
  const unknownKey = { encryptionConfig: UNKNOWN };
  const config: any = waiversIn(await judge(unknownKey));
  t.like(config[RULE].allow, [{ cause: "encryptionConfig" }]);
  t.is((await judge(unknownKey, { config })).text, "");
  t.regex((await judge(RENAME, { config })).text, /"cause":"name"/);
  t.regex((await judge({ ...unknownKey, ...RENAME }, { config })).text, /"cause":"name, encryptionConfig"/);
  t.regex(
    (await judge(unknownKey, { config, args: ["preview", "--replace=**::prod"] })).text,
    /"cause":"requested, encryptionConfig"/,
  );
  delete config[RULE].allow[0].cause;
  t.is((await judge(RENAME, { config })).text, "");
});

test("a waiver for one input does not cover a second that replaces it too", async (t) => {
  const both = { ...RENAME, bootstrapSelfManagedAddons: false };
  const blocked = await judge(both, { config: waiversIn(await judge(RENAME)) });
  t.regex(blocked.text, /"cause":"name, bootstrapSelfManagedAddons"/);
  t.is((await judge(both, { config: waiversIn(blocked) })).text, "");
});

test("a waiver that 0.2.0 printed, with no word of an unknown input, still holds in the preview", async (t) => {
  const config = waiversIn(await judge(RENAME));
  t.is((await judge({ ...RENAME, encryptionConfig: UNKNOWN }, { config })).text, "");
});

test("a mistake names the config's own keys, in any language", async (t) => {
  for (const runtime of ["python", "go", "dotnet"])
    t.regex(
      (await judge({}, { runtime, config: { [RULE]: { alow: [] } } })).text,
      /Its keys are enforcementLevel, allow, blockOnWarnings, stackWaiverDays;/,
    );
});

const WAIVER = {
  policy: RULE,
  urn: eksCluster().urn,
  finding: "replaced",
  cause: "name",
  reason: "CHG-42",
  expires: "2027-03-04",
};
const withStack = (list, stackWaiverDays = 3, setting = {}) =>
  judge(RENAME, {
    config: { [RULE]: { stackWaiverDays } },
    stackWaivers: { text: JSON.stringify(list), isSecret: false, ...setting },
  });

test("the stack waiver that a finding prints works, and each use is printed", async (t) => {
  const printed = JSON.parse(/own config: (.*)/.exec((await withStack([])).text)[1]);
  t.deepEqual({ ...printed, reason: "CHG-42" }, WAIVER);
  t.like(await withStack([{ reason: "malformed" }, WAIVER]), { text: "" });
  t.deepEqual((await withStack([WAIVER])).warnings, [
    `eks-guard: ${RULE} is waived for "prod" by eks-guard:waivers until 2027-03-04: CHG-42 (This update replaces cluster "prod" with an empty one. Everything that runs on it is lost.)`,
  ]);
  t.notRegex((await judge(RENAME)).text, /own config/);
});

const changed = (changes) => [[{ ...WAIVER, ...changes }]];
const REFUSED: Record<string, [any[], RegExp]> = {
  "the admin has not allowed it": [[[WAIVER], 0], /takes no waiver from a stack/],
  "it lasts a day too long": [changed({ expires: "2027-03-05" }), /set expires to 2027-03-04 or earlier/],
  "it has expired": [changed({ expires: "2027-02-28" }), /expired on 2027-02-28/],
  "it is for any stack": [changed({ urn: WAIVER.urn.replace(":dev::", ":*::") }), /has \* in place/],
  "it names an ancestor": [changed({ urn: resource("pulumi:pulumi:Stack", "infra-dev").urn }), /Cause/],
  "it names another cause": [changed({ cause: "roleArn" }), /Cause/],
  "it names another finding": [changed({ finding: "deleted" }), /Cause/],
  "its policy is misspelt": [changed({ policy: "cluster-not-replace" }), /its policy is not on/],
  "it has another key": [changed({ only: [] }), /"only" does not fit/],
  "it is no list": [[WAIVER], /it is not a list/],
  "it is a secret": [[[WAIVER], 3, { isSecret: true }], /^(?![^]*CHG-42)[^]*it is a secret/],
  ...Object.fromEntries(
    Object.keys(WAIVER).map((key) => [
      `it has no ${key}`,
      [changed({ [key]: undefined }), new RegExp(`"${key}" is missing`)],
    ]),
  ),
};
for (const [title, [[list, days, setting], expected]] of Object.entries(REFUSED))
  test(`a stack's waiver waives nothing if ${title}`, async (t) => {
    const { findings, text, warnings } = await withStack(list, days, setting);
    t.is(findings.length, 1);
    t.regex([text, ...warnings].join("\n"), expected);
  });

test("blockOnWarnings makes a warning a violation, which its printed waiver lifts", async (t) => {
  const rule = "listed-resources-stay";
  const record = resource("cloudflare:index/record:Record", "www");
  const listing = (more) =>
    replay({
      deployed: [record],
      program: [record],
      config: { [rule]: { resources: [record.type], ...more } },
    });
  t.like(await listing({}), { text: "", warned: [rule] });
  const blocked = await listing({ blockOnWarnings: true });
  t.like(blocked.findings, [{ policy: rule, level: "mandatory" }]);
  t.like(await listing({ blockOnWarnings: true, ...waiversIn(blocked)[rule] }), {
    text: "",
    outcomes: [{ status: "waived" }],
  });
});
