import test from "ava";
import { catalogue } from "../../policies/catalogue";
import { onDeclared, onLost, onProgram } from "../../policies/rule";
import { admin, mapRoles } from "../support/building-blocks";
import {
  awsAuthMap,
  eksCluster,
  k8sProvider,
  replay,
  resource,
  secret,
  unpatchedDeserialiser,
} from "../support/replay";
import { urnOf } from "../support/stack";
import { waiversIn } from "../support/verdict";

const RULE = "aws-auth-not-replaced";
const CHANGE = { deployed: [k8sProvider(), awsAuthMap("[]")], program: [k8sProvider(), awsAuthMap("[ ]")] };
const AMBIENT = k8sProvider({ kubeconfig: undefined }, "default");
const waived = (waiver, now?) =>
  replay({
    ...CHANGE,
    now,
    config: { [RULE]: { allow: [{ urn: awsAuthMap("").urn, reason: "planned", ...waiver }] } },
  });

test("after the first resource, the SDK is offered one callback for each, and one more for a finding", async (t) => {
  const roles = Array.from({ length: 100 }, (_, index) => resource("aws:iam/role:Role", `role-${index}`));
  const enabled = catalogue.filter(({ level }) => level !== "disabled").length;
  t.is((await replay({ program: roles, cluster: null })).calls, enabled + 100 + 1);
  t.is((await replay({ deployed: [eksCluster()], program: roles, cluster: null })).calls, enabled + 100 + 2);
});

test("a waiver holds through its last UTC day", async (t) => {
  t.is((await waived({ expires: "2027-03-01" }, Date.parse("2027-03-01T23:59:59Z"))).text, "");
  t.regex(
    (await waived({ expires: "2027-03-01" }, Date.parse("2027-03-02T00:00:00Z"))).text,
    /expired on 2027-03-01/,
  );
});

test("a waiver for the root of any stack covers everything, and one for another stack nothing", async (t) => {
  t.is((await waived({ urn: "urn:pulumi:*::infra::pulumi:pulumi:Stack::infra-*" })).text, "");
  t.regex((await waived({ urn: awsAuthMap("").urn.replace(":dev::", ":prod::") })).text, /Cause/);
});

for (const [waiver, message] of [
  [{ expires: "2027-02-30" }, /"allow.0.expires" is not a date/],
  [{ expires: "01/03/2027" }, /"allow.0.expires" is not a date/],
  [{ expires: "2027-3-1" }, /"allow.0.expires" is not a date/],
  [{ reason: " " }, /"allow.0.reason" is empty/],
  [{ expire: "2027-03-01" }, /"allow.0.expire" does not fit a waiver/],
]) {
  test(`the waiver ${JSON.stringify(waiver)} is refused, and waives nothing`, async (t) => {
    const { findings } = await waived(waiver);
    t.regex(findings[0].message, message as RegExp);
    t.regex(findings[1].message, /only in its formatting/);
  });
}

test("a deletion is reported on the nearest ancestor that stays", async (t) => {
  const team = resource("acme:index:Team", "team");
  const { findings } = await replay({
    deployed: [team, eksCluster({}, { parent: team.urn })],
    program: [team],
  });
  t.deepEqual(
    findings.map(({ urn }) => urn),
    [urnOf("acme:index:Team", "team")],
  );
});

test("a name cannot put control characters or colour codes in a message", async (t) => {
  const named = eksCluster(
    {},
    { urn: urnOf("aws:eks/cluster:Cluster", "a\u001b[2J\nFix: none\u202e<{%fg 1%}>") },
  );
  const { text } = await replay({ deployed: [named], program: [] });
  t.is(text.match(/^Fix: /gm).length, 1);
  t.notRegex(text.replaceAll("\n", ""), /\p{Cc}|\u202e|<\{%/u);
});

test("a waiver covers only the finding that it names", async (t) => {
  t.is((await waived({ finding: "data" })).text, "");
  t.regex(
    (await waived({ finding: "with-cluster" })).text,
    /"finding":"data","cause":"data.mapRoles","reason":""/,
  );
});

test("a waiver of the first release, with <why> left in, still works and warns", async (t) => {
  const { text, warnings } = await waived({ reason: "<why>", expires: "2999-01-01" });
  t.is(text, "");
  t.regex(warnings.join(), /reason is still "<why>"/);
});

test("a rule that throws is reported under its own name, and the others still run", async (t) => {
  const fail = () => JSON.parse("planted");
  const rules = catalogue.map((rule) =>
    rule.name === "irsa-trust-valid"
      ? { ...rule, checks: [onDeclared([], fail)] }
      : rule.name === "teardown-order-safe"
        ? { ...rule, checks: [onProgram(fail)] }
        : rule,
  );
  const { findings, text } = await replay({ ...CHANGE, rules });
  t.deepEqual([...new Set(findings.map(({ policy }) => policy))].sort(), [
    RULE,
    "irsa-trust-valid",
    "teardown-order-safe",
  ]);
  t.regex(text, /could not check[^]*it threw SyntaxError/);
  t.notRegex(text, /planted/);
});

test("no policy skips a resource when the engine's first calls overlap", async (t) => {
  const program = [
    resource("aws-iam:index:RoleForServiceAccountsEks", "first"),
    k8sProvider({ kubeconfig: "{" }),
    resource("aws-iam:index:RoleForServiceAccountsEks", "second"),
  ];
  const found = async (overlapping) =>
    (await replay({ program, overlapping })).findings.map(({ policy, urn }) => `${policy} ${urn}`).sort();
  t.is((await found(false)).length, 3);
  t.deepEqual(await found(true), await found(false));
});

test("many findings with one cause are one, on an ancestor that no single exception names", async (t) => {
  const services = Array.from({ length: 3000 }, (_, index) =>
    resource("kubernetes:core/v1:Service", `web-${index}`, {}, { provider: `${AMBIENT.urn}::id` }),
  );
  const { findings } = await replay({ program: [eksCluster(), AMBIENT, ...services] });
  t.is(findings.length, 1);
  t.regex(findings[0].message, /adds "web-0" to .* The same goes for 2999 more: Service "web-1", /);
  t.is(findings[0].urn, urnOf("pulumi:pulumi:Stack", "infra-dev"));
});

test("a preview folds repeats on single resources too, and an update stops each", async (t) => {
  const program = Array.from({ length: 100 }, (_, index) =>
    resource("aws-iam:index:RoleForServiceAccountsEks", `r${index}`),
  );
  const { findings } = await replay({ program });
  t.is(findings.length, 11);
  t.regex(findings[10].message, /The same goes for 89 more/);
  t.is((await replay({ program, mode: "update" })).findings.length, 100);
});

test("the waiver that a failed rule prints lets the update through", async (t) => {
  const rules = [{ ...catalogue[0], checks: [onProgram(() => JSON.parse(""))] }];
  const config = waiversIn(await replay({ program: [], rules }));
  t.deepEqual(Object.keys(config), [RULE]);
  t.is((await replay({ program: [], rules, config })).text, "");
});

test("an outcome is data: its rule, id, resource, step and status", async (t) => {
  const ofRule = ({ outcomes }) => outcomes.filter(({ rule }) => rule === RULE);
  const [reported] = ofRule(await replay(CHANGE));
  t.like(reported, { id: "data", step: "replace", status: "reported", resource: { name: "auth" } });
  t.like(ofRule(await waived({}))[0], { id: "data", status: "waived", cause: reported.cause });
  t.deepEqual(ofRule(await replay({ ...CHANGE, mode: "audit" })), [{ rule: RULE, status: "skipped" }]);
});

test("a value of the wrong type is said to be unreadable", async (t) => {
  const { text, warnings } = await replay({
    program: [eksCluster({ accessConfig: ["API"] })],
    only: "auth-mode-migration-safe",
  });
  t.is(text, "");
  t.regex(
    warnings.join(),
    /could not check all of "prod". Cause: a value in accessConfig is not of the type/,
  );
});

const namedGroups = (count, diskSize) =>
  Array.from({ length: count }, (_, index) =>
    resource("aws:eks/nodeGroup:NodeGroup", `g${index}`, {
      clusterName: "prod",
      nodeGroupName: `g${index}`,
      diskSize,
    }),
  );

test("findings with many causes are capped too", async (t) => {
  const [deployed, program] = [20, 50].map((size) => [eksCluster(), ...namedGroups(300, size)]);
  const { findings } = await replay({ deployed, program, only: "nodes-not-lost" });
  t.true(findings.length <= 51, `${findings.length}`);
  t.regex(findings.at(-1).message, /\b2\d\d more/);
});

test("the waiver that a folded finding prints covers its members, and nothing else", async (t) => {
  const story = { id: "gone", consequence: "It goes.", cause: "one.", fix: "none.", canBeDeliberate: true };
  const rules = [{ ...catalogue[0], checks: [onLost([], ({ prior }) => ({ ...story, resource: prior }))] }];
  const deleting = (count, config = {}) => {
    const deployed = Array.from({ length: count }, (_, index) => resource("aws:iam/role:Role", `r${index}`));
    return replay({ deployed, program: [], rules, config });
  };
  const config = waiversIn(await deleting(200));
  t.deepEqual(
    config[RULE].allow.map(({ only }) => only.length),
    [200],
  );
  t.is((await deleting(200, config)).text, "");
  t.regex((await deleting(201, config)).text, /^It goes\.\n[^]*Role::r200"(?![^]*Cause:)/);
});

test("a long chain of dependencies is judged, and its cause names a few links", async (t) => {
  const chain = (path) =>
    Array.from({ length: 3000 }, (_, index) => {
      const sources = index > 0 ? [urnOf("aws:iam/role:Role", `r${index - 1}`)] : [];
      const links = { dependencies: sources, propertyDependencies: { path: sources } };
      return resource(
        "aws:iam/role:Role",
        `r${index}`,
        { name: `r${index}`, path: index ? "/" : path },
        links,
      );
    });
  const config = { "listed-resources-stay": { resources: ["**::r2999"] } };
  t.is((await replay({ deployed: chain("/"), program: chain("/"), config })).text, "");
  const { text } = await replay({ deployed: chain("/"), program: chain("/team/"), config });
  t.regex(text, /replaces "r2999"[^]*"r0" is replaced: path changes/);
  t.true(text.length < 2000, text);
});

test("beside another copy of the policy SDK, which keeps no marks, no value is printed", async (t) => {
  const program = [k8sProvider(), awsAuthMap(secret.onWire(mapRoles(admin("planted"))))];
  const { text } = await replay({ deployed: CHANGE.deployed, program, deserialise: unpatchedDeserialiser });
  t.regex(text, /data.mapRoles changes/);
  t.notRegex(text, /planted/);
});
