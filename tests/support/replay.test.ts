import test from "ava";
import { replay } from "./replay";

test("the harness refuses a misspelt policy or option", async (t) => {
  for (const mistake of [
    { only: "nodes-not-lots" },
    { config: { "nodes-not-lots": "mandatory" } },
    { mdoe: "update" },
  ])
    await t.throwsAsync(replay({ program: [], ...mistake }), { message: /^unknown / });
});
