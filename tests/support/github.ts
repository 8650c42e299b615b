// Loopback stand-ins for GitHub: its API for comments, and a runner for the steps of a composite action.
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { load } from "js-yaml";
import { listenOnLoopback, ROOT, run } from "./process";

export const BOT = { login: "github-actions[bot]", type: "Bot" };

export async function startGitHub() {
  const github = {
    url: "",
    comments: [],
    isReadOnly: false,
    /** The statuses with which the next writes fail. */
    failures: [],
    close: () => server.close().closeAllConnections(),
  };
  const answer = (method, { pathname, searchParams }, sent, response) => {
    const call = `${method} ${pathname.replace("/repos/acme/infra/issues", "")}`;
    if (call === "GET /7/comments") {
      const [size, page] = ["per_page", "page"].map((name) => Number(searchParams.get(name) ?? 1));
      if (page * size < github.comments.length)
        response.setHeader(
          "link",
          `<${github.url}${pathname}?per_page=${size}&page=${page + 1}>; rel="next"`,
        );
      return github.comments.slice((page - 1) * size, page * size);
    }
    // As with a job's own token, which has no user.
    if (github.isReadOnly || call === "GET /user") return 403;
    if (github.failures.length > 0) return github.failures.shift();
    if (sent.body.length > 65_536) return 422;
    if (call === "POST /7/comments")
      return { id: github.comments.push({ id: github.comments.length + 1, user: BOT, ...sent }) };
    const comment = github.comments.find(({ id }) => call === `PATCH /comments/${id}`);
    return comment ? Object.assign(comment, sent) : 404;
  };
  const server = createServer(async (request, response) => {
    const sent = JSON.parse((await text(request)) || "{}");
    const isKnown = request.headers.authorization === "token jobs-token";
    const result = isKnown ? answer(request.method, new URL(request.url, github.url), sent, response) : 401;
    response
      .writeHead(typeof result === "number" ? result : 200, { "content-type": "application/json" })
      .end(JSON.stringify(typeof result === "number" ? { message: "stand-in" } : result));
  });
  github.url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  return github;
}

/** Runs each step of action.yml with bash, for pull request 7, in `workspace`. */
export async function runAction(github, workspace, env, given) {
  const { inputs, outputs, runs } = load(readFileSync(join(ROOT, "action.yml"), "utf8")) as any;
  const context: Record<string, string> = {
    "github.token": "jobs-token",
    "github.action_path": ROOT,
    "github.action_repository": "acme/eks-guard",
    "github.action_ref": "v1",
  };
  const filled = (template) => template.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context[name] ?? "");
  for (const [name, input] of Object.entries<any>(inputs))
    context[`inputs.${name}`] = given[name] ?? filled(input.default);
  const file = (name, content = "") => (writeFileSync(join(workspace, name), content), join(workspace, name));
  const runner = {
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: "https://github.example",
    GITHUB_REPOSITORY: "acme/infra",
    GITHUB_ACTION_PATH: ROOT,
    RUNNER_TEMP: workspace,
    GITHUB_STEP_SUMMARY: file("summary"),
    GITHUB_OUTPUT: file("outputs"),
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify({ pull_request: { number: 7 } })),
  };
  let result;
  for (const step of runs.steps) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, filled(value)]);
    const folder = filled(step["working-directory"]);
    result = await run(step.shell, ["-eo", "pipefail", "-c", filled(step.run)], {
      cwd: folder.startsWith("/") ? folder : join(workspace, folder),
      env: { ...env, ...runner, ...Object.fromEntries(own) },
    });
    for (const [, name, value] of readFileSync(runner.GITHUB_OUTPUT, "utf8").matchAll(/^(\w+)<<.*\n(.*)$/gm))
      context[`steps.${step.id}.outputs.${name}`] = value;
    if (result.exitCode !== 0) break;
  }
  return {
    ...result,
    summary: readFileSync(runner.GITHUB_STEP_SUMMARY, "utf8"),
    outputs: Object.fromEntries(
      Object.entries<any>(outputs).map(([name, { value }]) => [name, filled(value)]),
    ),
  };
}
