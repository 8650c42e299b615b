import { createHash } from "node:crypto";
import { context, getOctokit } from "@actions/github";
import { retry } from "@octokit/plugin-retry";
import { Refusal } from "../cli/refusal";

type GitHub = ReturnType<typeof getOctokit>;
interface Comment {
  readonly id: number;
  readonly body?: string;
}

/** For one call, with its retries. */
const CALL_LIMIT_MS = 120_000;
const NOT_ALLOWED = [401, 403, 404];

function connect(token: string): GitHub {
  const github = getOctokit(token, {}, retry);
  github.hook.before("request", ({ request }) => {
    request.signal = AbortSignal.timeout(CALL_LIMIT_MS);
  });
  return github;
}

function refusalFor(error: unknown): Refusal {
  const { response, message } = error as { response?: { status: number }; message?: string };
  const isPermission =
    response && NOT_ALLOWED.includes(response.status) && !/rate limit/i.test(message ?? "");
  return new Refusal({
    cause: `the comment was not written, so an earlier one may be out of date: GitHub ${response ? `answered ${response.status}` : "did not answer"}.`,
    fix: `${isPermission ? "give the job `pull-requests: write`, which a pull request from a fork cannot have" : "run the job again"}. The findings are in the job's summary.`,
  });
}

/** Writes or updates the pull request's one comment for `subject`, so that each stack of a matrix keeps its own. */
export async function keepComment(
  token: string,
  subject: readonly string[],
  markdown: string,
  { onlyUpdates }: { readonly onlyUpdates: boolean },
): Promise<void> {
  const number = context.payload.pull_request?.number;
  if (number === undefined) return;
  const mark = `<!-- eks-guard ${createHash("sha256").update(JSON.stringify(subject)).digest("hex").slice(0, 16)} -->`;
  const body = `${mark}\n${markdown}`;
  try {
    const github = connect(token);
    const own = await findOwn(github, number, mark);
    if (!own && onlyUpdates) return;
    if (!own) await github.rest.issues.createComment({ ...context.repo, issue_number: number, body });
    else if (own.body !== body)
      await github.rest.issues.updateComment({ ...context.repo, comment_id: own.id, body });
  } catch (error) {
    throw refusalFor(error);
  }
}

/** A person may paste the mark, so the author counts too. The job's own token belongs to a bot, and has no user. */
async function findOwn(github: GitHub, number: number, mark: string): Promise<Comment | undefined> {
  const self = await github.rest.users.getAuthenticated().catch(() => undefined);
  const pages = github.paginate.iterator(github.rest.issues.listComments, {
    ...context.repo,
    issue_number: number,
    per_page: 100,
  });
  for await (const { data } of pages) {
    const own = data.find(
      ({ body, user }) =>
        body?.startsWith(mark) && (self ? user?.login === self.data.login : user?.type === "Bot"),
    );
    if (own) return own;
  }
  return undefined;
}
