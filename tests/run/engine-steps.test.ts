import test from "ava";
import { replay, resource, stepsOf } from "../support/replay";

const record = resource("cloudflare:index/record:Record", "www");
const event = (op, more = {}) => ({ op, urn: record.urn, type: record.type, old: record, ...more });
const OLD_HALF = { old: { ...record, delete: true } };

test("three events of a replacement are one step, in either order", (t) => {
  const made = event("create-replacement", { keys: ['tags["planted"]'] });
  t.like(stepsOf([made, event("replace"), event("delete-replaced", OLD_HALF)]).all(), [
    { op: "replace", deletesFirst: false, keys: ["tags"] },
    undefined,
  ]);
  t.like(stepsOf([event("delete-replaced"), event("replace"), made]).all(), [
    { op: "replace", deletesFirst: true },
    undefined,
  ]);
});

test("an old copy that goes is a step beside its resource's own", (t) => {
  t.deepEqual(
    stepsOf([event("same"), event("delete", OLD_HALF)])
      .all()
      .map(({ op }) => op),
    ["same", "delete"],
  );
});

test("the engine's step decides for a type that the pack does not know", async (t) => {
  const judge = (...engineEvents) =>
    replay({
      deployed: [record],
      program: [record],
      engineEvents,
      config: { "listed-resources-stay": { resources: [record.type] } },
    });
  t.regex(
    (await judge(event("create-replacement", { keys: ["zoneId"] }))).text,
    /replaces "www"[^]*Cause: .*zoneId/,
  );
  t.deepEqual((await judge(event("update"))).outcomes, []);
});
