import { strict as assert } from "node:assert";
import test from "ava";
import { transformSync } from "esbuild";
import * as library from "../../policies/library";
import * as testing from "../../policies/testing";
import { aws7 } from "../support/building-blocks";
import { codeOf } from "../support/pages";

test("the examples of docs/api.md run", async (t) => {
  const { pack, typed, test: tested } = codeOf("api.md");
  const served = [];
  const modules = {
    "eks-guard": library,
    "eks-guard/testing": testing,
    "node:assert/strict": assert,
    "@pulumi/aws": { rds: aws7.rds },
    "@pulumi/policy": {
      PolicyPack: function (_, { policies }) {
        served.push(...policies);
      },
    },
  };
  const tests = [];
  const run = ({ code }, more = {}) => {
    const module = { exports: {} as any };
    new Function("require", "module", transformSync(code, { loader: "ts", format: "cjs" }).code)(
      (name) => ({ ...modules, ...more })[name],
      module,
    );
    return module.exports;
  };
  const rules = run(pack);
  t.deepEqual(
    served.slice(0, 2).map(({ name }) => name),
    ["databases-stay", "aws-auth-not-replaced"],
  );
  run(tested, { "./rules": rules, "node:test": { test: (_, body) => tests.push(body) } });
  t.is(tests.length, 1);
  await tests[0]();
  const change = { type: "aws:rds/instance:Instance", before: { multiAz: true }, after: { multiAz: false } };
  t.is((await testing.judgeChange(run(typed).standbysStay, change)).violations.length, 1);
});
