import { readFileSync } from "node:fs";
import test from "ava";
import { asMarkdown } from "../../cli/render/markdown";
import { reportIn } from "../support/command";
import { BOT, runAction, startGitHub } from "../support/github";
import { ownPack } from "../support/own-pack";
import { withProgram } from "../support/program-pool";
import { program } from "../support/programs";
import { TestStack } from "../support/stack";
import { quickTier, withVault } from "../support/tiers";

const [SAME, CHANGED] = [["ops"], ["ops", "ci"]].map((names) => program("handWritten", names));

let stack, github, blocked;
test.before(async () => {
  github = await startGitHub();
  stack = await TestStack.create(await withVault(quickTier()));
  await stack.deploy(SAME);
});
test.after.always(() => {
  github.close();
  stack.remove();
});

const act = (what, inputs = {}) =>
  withProgram(what, { env: stack.env, cwd: stack.folder }, (client) =>
    runAction(github, stack.root, stack.env, {
      stack: "dev",
      "working-directory": "infra",
      "pulumi-flags": `--diff\n${client}\n`,
      ...inputs,
    }),
  );

test.serial(
  "a blocked change fails the step, and its finding is in the summary and in a comment",
  async (t) => {
    const { exitCode, output, summary, outputs } = await act(CHANGED);
    t.deepEqual([exitCode, outputs.result], [1, "blocked"], output);
    // The warning is that no cluster answers here.
    t.regex(summary, /^## eks-guard: Blocked by 1 finding, with 1 warning: `infra\/dev`\n\nPlan: [^]*Fix: /);
    t.true(
      summary.includes("<https://github.example/acme/eks-guard/blob/v1/docs/rules/aws-auth-not-replaced.md>"),
    );
    t.deepEqual(
      github.comments.map(({ body }) => body.replace(/^<!--.*\n/, "")),
      [summary.trim()],
    );
    blocked = reportIn(t, readFileSync(outputs.report, "utf8"));
  },
);

test.serial("the next run updates that comment, on any page, and leaves a person's copy alone", async (t) => {
  const [own] = github.comments;
  const copy = { ...own, id: 500, user: { login: "dev", type: "User" } };
  github.comments = [
    copy,
    ...Array.from({ length: 120 }, (_, at) => ({ id: 600 + at, body: "hi", user: BOT })),
    own,
  ];
  t.like(await act(SAME), { exitCode: 0, outputs: { result: "passed" } });
  t.is(github.comments.length, 122);
  t.regex(own.body, /Passed/);
  t.regex(copy.body, /Blocked/);
});

test.serial(
  "a run that cannot start takes the earlier pass away, and another stack has its own comment",
  async (t) => {
    t.like(await act(SAME, { config: "$(exit 9).json" }), {
      exitCode: 2,
      outputs: { result: "could-not-check" },
    });
    t.regex(github.comments.at(-1).body, /Could not check[^]*\$\(exit 9\).json does not exist/);
    await act(SAME, { stack: "other", stage: "none" });
    t.is(github.comments.length, 123);
  },
);

test.serial("a 429 and a 502 are tried again, so an old verdict does not stay", async (t) => {
  github.failures = [429, 502];
  const { output } = await act(CHANGED);
  t.deepEqual(github.failures, []);
  t.regex(github.comments.at(-2).body, /Blocked/);
  t.notRegex(output, /::warning/);
});

test.serial("a name cannot start a workflow command", async (t) => {
  const { stdout } = await act(program("roles", "a\n::error::planted"));
  const [before, within, after] = stdout.split(/^::(?:stop-commands::)?[0-9a-f-]{36}(?:::)?$/m);
  t.regex(within, /^::error::planted/m);
  t.notRegex(before + after, /planted/);
});

test.serial("a clean stack gets no new comment", async (t) => {
  github.comments = [];
  t.is((await act(SAME)).exitCode, 0);
  t.deepEqual(github.comments, []);
});

test.serial("a token that may not comment gives a warning, and the verdict stands", async (t) => {
  github.isReadOnly = true;
  const { exitCode, output } = await act(CHANGED, { stage: "observe" });
  t.regex(output, /^::warning::.*answered 403.*pull-requests: write/m);
  t.is(exitCode, 0);
});

test.serial("a long report is cut between findings, and says so", (t) => {
  const [one] = blocked.stacks;
  const markdown = asMarkdown(
    {
      ...blocked,
      stacks: [
        {
          ...one,
          outcomes: Array.from({ length: 500 }, (_, at) => ({
            ...one.outcomes[0],
            cause: `${at}`,
            origin: undefined,
          })),
        },
      ],
    },
    60_000,
  );
  t.true(markdown.length < 65_000);
  t.regex(markdown, /\.md>\n\n\d+ more did not fit here/);
});

test.serial("it runs a user's own pack, which needs none of our policies", async (t) => {
  const { exitCode, summary, output } = await act(CHANGED, {
    pack: ownPack(t, "kubernetes:**"),
    comment: "false",
  });
  t.is(exitCode, 1, output);
  t.regex(
    summary,
    /### Blocks: `stays` on `ConfigMap "auth"`[^]*replace of auth\nCause: .*data.mapRoles[^]*has none of the policies/,
  );
  t.notRegex(summary, /eks-guard explain/);
});
