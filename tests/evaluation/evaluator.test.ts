// The evaluator alone, with checks and sources that are made up here.
import test from "ava";
import { defineCheck, fail, GONE, NOT_VISIBLE, ofEach, pass } from "../../policies/checks/check";
import { callbacksOf } from "../../policies/evaluate/state-check";
import { ConfigMap } from "../../policies/providers/kubernetes/config";
import { SECRET } from "../../policies/providers/kubernetes/object-kinds";
import { StorageClass } from "../../policies/providers/kubernetes/storage";
import { Deployment } from "../../policies/providers/kubernetes/workloads";
import { replay } from "../support/replay";
import { BASE, declared, deployment, LOGIN, manifest, READS_LOGIN } from "./fixtures";

const ruleOf = (name, more) => ({
  name,
  description: name,
  level: "mandatory",
  tags: [],
  needsState: true,
  checks: [],
  ...more,
});
const broken = (more = {}) =>
  fail({
    id: "broken",
    consequence: (who, edit) => `${edit}: ${who}`,
    fault: (who) => who,
    ...GONE,
    ...more,
  });

const map = (state) => declared(manifest("v1", "ConfigMap", "switch", { data: { state } }));
const RESULTS = { pass: pass(), fail: broken(), unknown: NOT_VISIBLE };
const followsItsData = defineCheck(
  ofEach([ConfigMap], ({ inputs }: any) => ({ part: RESULTS[inputs.data?.state] })),
);

async function outcomesOf(check, deployed, program, { rules = [], ...more } = {}) {
  const all = [ruleOf("made-up", { checks: callbacksOf(check) }), ...rules];
  const { outcomes } = await replay({
    rules: all,
    deployed: [...BASE, ...deployed],
    program: [...BASE, ...program],
    ...more,
  });
  return outcomes.filter(({ id }) => id).map(({ id, resource }) => `${id} on ${resource.name}`);
}

for (const [before, after, expected] of [
  ["pass", "fail", ["broken on switch"]],
  ["unknown", "fail", ["broken on switch"]],
  ["fail", "fail", []],
  ["fail", "pass", []],
  ["pass", "unknown", []],
] as const)
  test.serial(`from ${before} to ${after}: ${expected.length} findings`, async (t) =>
    t.deepEqual(await outcomesOf(followsItsData, [map(before)], [map(after)]), [...expected]),
  );

test.serial("what fails today is a fault for the audit", async (t) =>
  t.deepEqual(await outcomesOf(followsItsData, [], [map("fail")], { mode: "audit" }), ["broken on switch"]),
);

const needsSecret = (more = {}, alsoRead = (_) => _) =>
  defineCheck({
    ...ofEach([Deployment], (workload, snapshot) => {
      alsoRead(snapshot);
      const secret: any = snapshot.get(snapshot.ref(workload, SECRET));
      return { part: secret && secret.inputs.immutable !== true ? pass(secret) : broken() };
    }),
    ...more,
  });
const PODS = declared(READS_LOGIN);

test.serial("the step that is blamed is the one that took what the answer rested on", async (t) => {
  const newImage = declared(
    deployment("web", {}, { image: "web:2", envFrom: [{ secretRef: { name: "login" } }] }),
  );
  t.deepEqual(await outcomesOf(needsSecret(), [LOGIN, PODS], [newImage]), ["broken on login"]);
});

test.serial(
  "an urgent check stops an update with no preview before a step that it read, and no other does",
  async (t) => {
    const frozen = { ...LOGIN, inputs: { ...LOGIN.inputs, immutable: true } };
    const early = { mode: "update", args: ["up", "--skip-preview"], atEnd: false };
    const stops = (check, settings = early) => outcomesOf(check, [LOGIN, PODS], [frozen], settings);
    t.deepEqual(await stops(needsSecret({ isUrgent: true })), ["broken on login"]);
    t.deepEqual(await stops(needsSecret()), []);
    t.deepEqual(
      await stops(needsSecret({ isUrgent: true }), { ...early, args: ["up"] }),
      [],
      "its preview has passed",
    );
  },
);

test.serial("an urgent check waits for a user that may follow an object to its new name", async (t) => {
  const renamed = { ...LOGIN, inputs: { ...LOGIN.inputs, metadata: { name: "login-2", namespace: "shop" } } };
  const early = { mode: "update", args: ["up", "--skip-preview"], atEnd: false };
  const check = needsSecret({ isUrgent: true });
  t.deepEqual(await outcomesOf(check, [LOGIN, PODS], [renamed], early), []);
  t.deepEqual(await outcomesOf(check, [LOGIN, PODS], [PODS, renamed], early), ["broken on login"]);
});

test.serial(
  "a source is asked for what a failing answer read, and for nothing in a routine preview",
  async (t) => {
    const check = needsSecret({}, (snapshot) => snapshot.all(StorageClass));
    const askedFor = async (deployed, program) => {
      const asked = new Set();
      const load = async (plan, queries) => (queries.forEach(({ type }) => asked.add(type)), plan);
      await outcomesOf(check, deployed, program, {
        rules: [ruleOf("source", { source: { load, gaps: () => [] } })],
      });
      return asked;
    };
    const newImage = declared(
      deployment("web", {}, { image: "web:2", envFrom: [{ secretRef: { name: "login" } }] }),
    );
    t.is((await askedFor([LOGIN, PODS], [LOGIN, newImage])).size, 0);
    const unused = await askedFor([LOGIN], []);
    t.deepEqual([unused.has(Deployment), unused.has(StorageClass)], [true, false]);
    t.true((await askedFor([LOGIN, PODS], [PODS])).has(StorageClass));
  },
);

test.serial("a source that throws gets a finding of its own, and the checks still run", async (t) => {
  const source = { load: () => Promise.reject(new Error("broken")), gaps: () => [] };
  t.deepEqual(
    await outcomesOf(needsSecret(), [LOGIN, PODS], [PODS], { rules: [ruleOf("source", { source })] }),
    ["broken on login", "failed on infra-dev"],
  );
});
