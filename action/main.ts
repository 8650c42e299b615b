// The one step of action.yml that does the work. Its inputs arrive as variables, so no shell reads them.
import { randomUUID } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { STAGES } from "../cli/config";
import { destroy } from "../cli/destroy";
import { preview } from "../cli/preview";
import { lineFor, Refusal } from "../cli/refusal";
import { asMarkdown } from "../cli/render/markdown";
import { asText } from "../cli/render/text";
import { exitCodeOf, type Report, reportOfError } from "../cli/report";
import { up, UP_DEFAULTS } from "../cli/up";
import { keepComment } from "./comment";
import { getInput, getMultilineInput, setOutput, summary, warning } from "./runner";

/** Under GitHub's limits of 65,536 characters for a comment, and 1 MiB for a step's summary. */
const MOST_IN_COMMENT = 60_000;
const MOST_IN_SUMMARY = 1_000_000;

function choice<T extends string>(name: string, choices: readonly T[], fallback?: T): T {
  const given = getInput(name.toUpperCase().replace("-", "_")) || fallback;
  const chosen = choices.find((each) => each === given);
  if (chosen) return chosen;
  throw new Refusal({
    cause: `the input "${name}" is not one of ${choices.join(", ")}.`,
    fix: "give one of those.",
  });
}

const isClean = ({ result, stacks }: Report): boolean =>
  result === "passed" && stacks.every(({ outcomes, notices }) => outcomes.length + notices.length === 0);

const COMMANDS = { preview, up, destroy };

async function check(): Promise<Report> {
  try {
    const command = choice("command", ["preview", "up", "destroy"], "preview");
    const flags = getMultilineInput("PULUMI_FLAGS").filter(Boolean);
    const stack = getInput("STACK") ? [`--stack=${getInput("STACK")}`] : [];
    return await COMMANDS[command](
      ["--non-interactive", ...stack, ...flags, ...(command === "preview" ? [] : ["--yes"])],
      {
        ...UP_DEFAULTS,
        stage: choice("stage", STAGES),
        groupOnly: choice("group-only", ["true", "false"], "false") === "true",
        pack: getInput("PACK") || undefined,
        config: getInput("CONFIG") || undefined,
        breakGlass: getInput("BREAK_GLASS", { trimWhitespace: false }) || undefined,
        // The runner reads the two streams in no fixed order, and the line that stops its commands is on this one.
        stream: process.stdout,
      },
    );
  } catch (error) {
    return reportOfError("preview", getInput("STACK"), error);
  }
}

/** An action that comes from the job's own folders has no repository. */
function docsUrl(): string | undefined {
  const {
    GITHUB_SERVER_URL: server,
    ACTION_REPOSITORY: repository,
    ACTION_REF: ref,
    EKS_GUARD_DOCS_URL: given,
  } = process.env;
  return (
    getInput("DOCS_URL") ||
    given ||
    (server && repository && ref && `${server}/${repository}/blob/${ref}/docs`)
  );
}

async function main(): Promise<void> {
  process.env.EKS_GUARD_DOCS_URL = docsUrl() ?? "";
  const token = getInput("GITHUB_TOKEN");
  // The Pulumi program inherits this environment, and is the pull request's own code.
  delete process.env.INPUT_GITHUB_TOKEN;
  // Pulumi prints names as they are, and the runner takes a line with ::error or ##[error] in it for a command.
  const resume = randomUUID();
  console.log(`::stop-commands::${resume}`);
  const report = await check();
  const { RUNNER_TEMP: temp = tmpdir() } = process.env;
  console.log(`${asText(report)}\n::${resume}::`);
  const file = join(mkdtempSync(join(temp, "eks-guard-")), "report.json");
  writeFileSync(file, JSON.stringify(report, undefined, 2));
  await summary.addRaw(asMarkdown(report, MOST_IN_SUMMARY), true).write();
  setOutput("result", report.result);
  setOutput("report", file);
  process.exitCode = exitCodeOf(report);
  if (getInput("COMMENT") !== "true") return;
  await keepComment(
    token,
    [getInput("WORKING_DIRECTORY"), getInput("STACK")],
    asMarkdown(report, MOST_IN_COMMENT),
    { onlyUpdates: isClean(report) },
  ).catch((error: unknown) => {
    warning(lineFor(error));
  });
}

void main();
