import test from "ava";
import { describeCase, judgeSteps } from "../differential/steps/batch";
import { generateBatch, MODES } from "../differential/steps/pairs";
import { awsTierFor } from "../support/aws-judge/tier";
import { brokenPack } from "../support/broken-pack";
import { ROOT } from "../support/process";
import { isDefect } from "../support/steps";
import { throughCommand } from "../support/through-command";

const tier = awsTierFor(test);
const defectsIn = (cases) => cases.filter(({ early, end }) => isDefect(early) || isDefect(end));

/** For a mode, a row of its provider's table made wrong, and what must then show. */
const WRONG_ROWS = {
  "aws 7": [
    {
      file: "providers/aws/eks.js",
      from: /(podExecutionRoleArn: .*?)replaces_1\.changed/,
      to: "$1",
      shows: "MISSED",
    },
    {
      file: "providers/aws/eks.js",
      from: /(serviceAccountRoleArn: .*?)\(\)/,
      to: "$1(replaces_1.changed)",
      shows: "INVENTED",
    },
  ],
  "Kubernetes, client-side apply": [
    {
      file: "providers/kubernetes/workloads.js",
      from: /(serviceName: .*?)replaces_1\.edited/,
      to: "$1",
      shows: "MISSED",
    },
  ],
};
const EDITS = {
  podExecutionRoleArn: "fargateProfile",
  serviceAccountRoleArn: "addon",
  "spec.serviceName": "statefulSet",
};

const ONE_EDIT = Object.entries(EDITS).map(([input, subject]) => ({ subject, edits: [[input, 1]] }));

/** Pairs that start from the usual inputs, so that the slice meets each wrong row whatever else it draws. */
function plainPairs(seed, wanted: object[] = [...ONE_EDIT, ...UNOBVIOUS]) {
  const drawn = generateBatch(seed, 200).pairs;
  return wanted.flatMap(({ also, ...pair }: any) => {
    const usual = Object.keys(drawn.find(({ subject }) => subject === pair.subject)?.before ?? {}).map(
      (key) => [key, 0],
    );
    return usual.length > 0 ? { ...pair, before: { ...Object.fromEntries(usual), ...also } } : [];
  });
}

/** What the engine does to these does not follow from the inputs that change. */
const UNOBVIOUS = [
  { subject: "cluster", also: { encryptionConfig: 1 }, edits: [], derived: "encryptionConfig" },
  {
    subject: "cluster",
    also: { "kubernetesNetworkConfig.ipFamily": 2 },
    edits: [["kubernetesNetworkConfig.serviceIpv4Cidr", 2]],
  },
  { subject: "attachment", edits: [], derived: "role", ignoreChanges: "role" },
  {
    subject: "volume",
    also: { "metadata.labels": 1 },
    edits: [],
    derived: "metadata.labels",
    ignoreChanges: "metadata",
  },
  { subject: "service", edits: [], derived: "spec.ports" },
  {
    subject: "namespace",
    also: { "metadata.labels": 1 },
    edits: [["metadata.labels", 0]],
    derived: "metadata.labels",
  },
  { subject: "accessPolicy", edits: [], derived: "accessScope" },
  ...[
    ["role", "assumeRolePolicy", "*"],
    ["nodeGroup", "scalingConfig", "scalingConfig"],
    ["crd", "spec.versions", "spec.names"],
    ["release", "chart", "chart"],
  ].map(([subject, derived, path]) => ({
    subject,
    edits: [],
    derived,
    replaceOnChanges: { path, when: "always" },
  })),
  {
    subject: "fargateProfile",
    edits: [
      ["podExecutionRoleArn", 1],
      ["fargateProfileName", 1],
    ],
    ignoreChanges: "fargateProfileName",
  },
];

for (const [seed, { name }] of MODES.entries()) {
  test.serial(`each predicted step is the engine's: ${name}`, async (t) => {
    const { mode, pairs } = generateBatch(seed, 25);
    const wrongRows = WRONG_ROWS[name] ?? [];
    const packs = [ROOT, ...wrongRows.map((row) => brokenPack(t, row))];
    const [cases, ...broken] = await judgeSteps(
      await tier,
      { mode, pairs: [...pairs, ...plainPairs(seed)] },
      packs,
    );
    t.deepEqual(defectsIn(cases).map(describeCase), []);
    for (const outcome of ["right: keep", "right: replace"])
      t.true(
        cases.some(({ end }) => end === outcome),
        outcome,
      );
    for (const [index, { from, shows }] of wrongRows.entries())
      t.true(
        broken[index].some(({ early }) => early === shows),
        `a wrong row at ${from} showed no ${shows}`,
      );
  });
}

test.serial(
  "through the command, no step of the preview is missed, not even for a new replaceOnChanges",
  async (t) => {
    const seed = MODES.findIndex(({ name }) => name.includes("client-side"));
    const { mode, pairs } = generateBatch(seed, 10);
    const replaceOnChanges = { path: "*", when: "after" };
    const withNewOption = plainPairs(seed, [
      { subject: "namespace", edits: [["metadata.labels", 1]], replaceOnChanges },
    ]);
    const [cases] = await judgeSteps(await throughCommand(tier), {
      mode,
      pairs: [...withNewOption, ...pairs],
    });
    t.deepEqual(defectsIn(cases).map(describeCase), []);
    t.true(cases.some(({ early, end }) => early.startsWith("missed") && end === "right: replace"));
  },
);
