import test from "ava";
import { readCommandLine } from "../../policies/run/command-line";
import { flagsOf } from "../../policies/run/flags";
import { describeRun } from "../../policies/run/run";
import { awsAuthMap, k8sProvider, replay } from "../support/replay";

const flags = (line, env = {}, always = false) => flagsOf(readCommandLine(line.split(" ")), env, always);
const fromPs = (line) => flagsOf(readCommandLine(line.split(" "), true), {}, false);

for (const [line, expected, env, always] of [
  [
    "up -yfr -t urn:a --target=urn:b --target-replace urn:c",
    { refresh: true, skipPreview: true, targets: ["urn:a", "urn:b", "urn:c"], replaces: ["urn:c"] },
  ],
  ["up -t=urn:a -turn:b -yt urn:c", { targets: ["urn:a", "urn:b", "urn:c"] }],
  ["up --refresh=false -m --skip-preview --stack -f", { refresh: false, skipPreview: false }],
  ["preview -r=true", { refresh: true, targets: [] }],
  ["pre -x urn:a --exclude-dependents", { excludes: ["urn:a"], excludeDependents: true }],
  ["update -f -f=false -r -r=0", { skipPreview: false, refresh: false }],
  ["-C -f up", { skipPreview: false }],
  ["watch", { skipPreview: true }],
  ["up", { refresh: true }, {}, true],
  ["up -r=false", { refresh: false }, {}, true],
  ["up", { refresh: true }, { PULUMI_OPTION_REFRESH: "" }, true],
  [
    "up",
    { refresh: true, skipPreview: false },
    { PULUMI_OPTION_REFRESH: "T", PULUMI_OPTION_SKIP_PREVIEW: "yes" },
  ],
  [
    "up --replace urn:c",
    { replaces: ["urn:a", 'urn:"b,', "urn:c"] },
    { PULUMI_OPTION_REPLACE: 'urn:a,"urn:""b,"' },
  ],
  ["up", { replaces: ['urn:"a,b'] }, { PULUMI_OPTION_REPLACE: 'urn:"a,b' }],
] as any) {
  test(`${line} with ${JSON.stringify(env ?? {})}${always ? ", in a project that always refreshes" : ""}`, (t) => {
    const read = flags(line, env, always);
    t.is(read.doubt, undefined);
    for (const [key, value] of Object.entries(expected)) t.deepEqual(read[key], value, key);
  });
}

for (const [title, read, doubt] of [
  [
    "a flag from a later CLI",
    flags("up -r -t urn:a --replace urn:b --later=hush"),
    /does not know \(later\)$/,
  ],
  ["a short one", flags("up -r -t urn:a --replace urn:b -zhush"), /does not know \(z\)$/],
  ["a stray argument", flags("up -r -t urn:a --replace urn:b hush"), /belongs to no flag$/],
  ["another command", flags("neo up -r -t urn:a --replace urn:b"), /not a command/],
  [
    "a message that holds a flag, in ps",
    fromPs("up -r --replace urn:b -m remove -tmp stacks"),
    /joined by spaces/,
  ],
  ["a target after a message, in ps", fromPs("up -r --replace urn:b -m see -t urn:a"), /joined by spaces/],
  ["a URN with a space, in ps", fromPs("up -r --replace urn:b -t urn:my app"), /joined by spaces/],
] as const) {
  test(`${title} makes the pack stricter`, (t) => {
    t.regex(read.doubt, doubt);
    t.like(read, { refresh: false, mayRefresh: true, skipPreview: true, replaces: ["urn:b"] });
    t.deepEqual(read.targets, []);
  });
}

test("a message of several words is no doubt in ps, if the flags that matter come first", (t) => {
  t.like(fromPs("up -t urn:a -m add the ci role --yes"), {
    targets: ["urn:a"],
    skipPreview: false,
    doubt: undefined,
  });
});

test("a command line that cannot be read spares nothing, and the pack says so", async (t) => {
  for (const args of [null, ["preview", "-t", k8sProvider().urn + "-2", "--later"]]) {
    const { text, warnings } = await replay({
      deployed: [k8sProvider(), awsAuthMap("[]")],
      program: [k8sProvider()],
      args,
    });
    t.regex(text, /deletes kube-system\/aws-auth/);
    t.regex(warnings.join(), /could not read the pulumi command line.*assumes the worst/);
  }
});

test("a run that is plainly no preview or update is an audit", (t) => {
  const modeOf = (line, env = {}) =>
    describeRun(
      env,
      line && { executable: "pulumi", directory: "/", args: line.split(" "), areArgsSplitAtSpaces: false },
    ).mode;
  t.deepEqual(
    ["policy analyze --file x", "preview", "up", "-m analyze policy", "dn --run-program", undefined].map(
      (line) => modeOf(line, { PULUMI_NODEJS_STACK: "dev" }),
    ),
    ["audit", "preview", "update", "update", "upkeep", "update"],
  );
  t.deepEqual(
    ["worker --scan", undefined, "up"].map((line) => modeOf(line)),
    ["audit", "audit", "update"],
  );
  const asked = { EKS_GUARD_AUDIT: "true" };
  t.deepEqual(
    [
      modeOf(undefined, asked),
      modeOf("preview", asked),
      modeOf(undefined, { ...asked, PULUMI_NODEJS_STACK: "dev" }),
    ],
    ["audit", "preview", "audit"],
  );
});
