import assert from "node:assert/strict";
import { test } from "node:test";
import { judgeChange, unknown } from "eks-guard/testing";
import { databasesStay, parametersStayEncrypted } from "./rules";

const database = { type: "aws:rds/instance:Instance", before: { allocatedStorage: 100 }, replaced: false };
const parameter = {
  type: "aws:ssm/parameter:Parameter",
  before: { name: "/shop/key", type: "SecureString" },
};

test("a database may grow, and may not shrink", async () => {
  const grown = await judgeChange(databasesStay, { ...database, after: { allocatedStorage: 200 } });
  assert.deepEqual(grown, { violations: [], warnings: [] });
  const shrunk = await judgeChange(databasesStay, { ...database, after: { allocatedStorage: 50 } });
  assert.deepEqual(shrunk.violations, ["It shrinks."]);
});

test("a database may not go", async () => {
  assert.deepEqual((await judgeChange(databasesStay, database)).violations, [
    "This update loses the database.",
  ]);
});

test("a size that is not known yet gives a warning", async () => {
  const { warnings } = await judgeChange(databasesStay, {
    ...database,
    after: { allocatedStorage: unknown },
  });
  assert.match(warnings.join(), /Could not tell/);
});

test("an encrypted parameter keeps its name and its type", async () => {
  const violationsOf = async (after: object, replaced: boolean): Promise<string[]> =>
    (await judgeChange(parametersStayEncrypted, { ...parameter, after, replaced })).violations;
  assert.deepEqual(await violationsOf({ name: "/shop/key", type: "String" }, false), [
    "It becomes plain text.",
  ]);
  assert.match(
    (await violationsOf({ name: "/store/key", type: "SecureString" }, true)).join(),
    /no longer find it/,
  );
  assert.deepEqual(await violationsOf({ ...parameter.before, description: "new" }, false), []);
});
