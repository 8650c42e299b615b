import test from "ava";
import fc from "fast-check";
import { dump } from "js-yaml";
import { parseMappings } from "../../policies/formats/aws-auth";
import { parseKubeconfig } from "../../policies/formats/kubeconfig";
import { irsaFault } from "../../policies/formats/trust-policy";
import { matchesWildcard } from "../../policies/formats/wildcard";
import { parseDeployment } from "../../policies/stack/deployment";
import { replay, k8sProvider, awsAuthMap, eksCluster, resource } from "../support/replay";

const SEEDED = { seed: 20261225, numRuns: 2000 };
const MARK = "planted";
const WORDS =
  "clusters cluster users user exec contexts name server token kind env rolearn groups username Statement Principal Federated Condition metadata data".split(
    " ",
  );

const syntax = fc.constantFrom(
  ...[
    MARK,
    MARK,
    ...WORDS,
    ": ",
    "- ",
    "\n",
    "  ",
    "\t",
    "[",
    "]",
    "{",
    "}",
    "!",
    "!!",
    "!<",
    ">",
    "&",
    "*",
    "%TAG ",
    "%",
    '"',
    "'",
    "\\",
    "|",
    "---",
    "<<",
    "\0",
    ",",
  ],
);
const soup = fc.array(syntax, { maxLength: 25, size: "max" }).map((parts) => parts.join(""));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 5 },
    fc.constantFrom(MARK, null, 1, true, ""),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...WORDS, MARK), tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));
const text = fc.oneof(
  soup,
  value.map((each) => dump(each)),
  fc.string({ unit: "binary" }),
);

test("no text makes the kubeconfig parser throw, or quote it", (t) => {
  fc.assert(
    fc.property(text, (source) => !(parseKubeconfig(source) as any).reason?.includes(MARK)),
    SEEDED,
  );
  t.false(parseKubeconfig(`*${MARK}`).ok);
});

test("no text makes the aws-auth parser throw, or quote it", (t) => {
  fc.assert(
    fc.property(text, (source) =>
      parseMappings("mapRoles", source).faults.every(({ reason, cure }) => !(reason + cure).includes(MARK)),
    ),
    SEEDED,
  );
  t.is(parseMappings("mapRoles", `!${MARK} x`).faults.length, 1);
});

test("no value makes the trust policy or export parser throw", (t) => {
  const survives = (each) =>
    irsaFault({ Statement: each }) === undefined && parseDeployment(JSON.stringify(each)) === undefined;
  t.notThrows(() => fc.assert(fc.property(value, survives), SEEDED));
});

test("no input of any shape makes a rule throw", async (t) => {
  const stackOf = ([a, b, c]) => [
    eksCluster({ accessConfig: a, vpcConfig: b, roleArn: c }),
    k8sProvider({ kubeconfig: typeof a === "string" ? `${a}\n` : a, version: b, context: c }),
    awsAuthMap(b, {}, { metadata: a, immutable: c }),
    awsAuthMap(b, { urn: `${awsAuthMap("").urn}-2` }, { binaryData: c }),
    resource("aws:eks/accessEntry:AccessEntry", "entry", {
      clusterName: "prod",
      principalArn: a,
      accessPolicies: b,
      type: c,
    }),
    resource("aws:iam/role:Role", "role", { assumeRolePolicy: a }),
  ];
  const stack = fc.tuple(value, value, value).map(stackOf);
  await t.notThrowsAsync(
    fc.assert(
      fc.asyncProperty(stack, stack, async (deployed, program) => void (await replay({ deployed, program }))),
      { ...SEEDED, numRuns: 300 },
    ),
  );
});

test("wildcards match as the same regular expression does", (t) => {
  const of = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const agrees = (pattern, word) =>
    matchesWildcard(pattern, word) ===
    new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(word);
  t.notThrows(() => fc.assert(fc.property(of("a", "b", "*", "?"), of("a", "b"), agrees), SEEDED));
});
