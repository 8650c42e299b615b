import { existsSync } from "node:fs";
import test from "ava";
import { catalogue } from "../../policies/catalogue";
import { assertRefused, eksGuard } from "../support/command";

const linksIn = ({ stdout }) => [...stdout.matchAll(/\]\(([^)#]+)/g)].map(([, link]) => link);

test("it prints the page, with links that open from anywhere", async (t) => {
  const installed = await eksGuard(["explain", "aws-auth-not-deleted"]);
  t.regex(installed.stdout, /^# aws-auth-not-deleted\n[^]*## When to waive this/);
  t.true(
    linksIn(installed).length > 0 &&
      linksIn(installed).every((link) => link.startsWith("/") && existsSync(link)),
  );
  const served = await eksGuard(["explain", "aws-auth-not-deleted"], {
    env: { EKS_GUARD_DOCS_URL: "https://docs.example/d/" },
  });
  t.true(linksIn(served).includes("https://docs.example/d/guides/access-entries.md"));
});

test("with no name it lists the policies, and with a wrong one it names the nearest", async (t) => {
  t.is((await eksGuard(["explain"])).stdout.trim().split("\n").length, catalogue.length + 1);
  assertRefused(t, await eksGuard(["explain", "../aws-auth-replaced"]), /try "aws-auth-not-replaced"/);
});
