#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { printable } from "../policies/report/message";
import { manifest } from "../policies/run/pages";
import { audit, type AuditOptions } from "./audit";
import { engineFileOf, layConfig, STAGES } from "./config";
import { explain } from "./explain";
import { printLine } from "./output";
import { preview, PREVIEW_DEFAULTS, type PreviewOptions } from "./preview";
import { asPublish } from "./publish";
import { lineFor } from "./refusal";
import { asMarkdown } from "./render/markdown";
import { asMermaid } from "./render/mermaid";
import { asText } from "./render/text";
import { EXIT_CODES, exitCodeOf, type Report } from "./report";
import { up, UP_DEFAULTS, type UpOptions } from "./up";

const asJson = (value: object): string =>
  JSON.stringify(value, undefined, 2).split("\n").map(printable).join("\n");

const FORMATS = {
  text: asText,
  markdown: (report: Report): string => asMarkdown(report),
  json: asJson,
  mermaid: asMermaid,
};
interface Formatted {
  readonly format: keyof typeof FORMATS;
}

async function print(report: Report, { format }: Formatted): Promise<void> {
  await printLine(FORMATS[format](report));
  process.exitCode = exitCodeOf(report);
}

const upTo =
  (most: number) =>
  (text: string): number => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };

function minutes(text: string): number {
  if (Number(text) > 0 && Number(text) <= 1440) return Number(text);
  throw new InvalidArgumentError("Give a number above 0 and up to 1440, such as 0.5 or 10.");
}

const program = new Command("eks-guard")
  .description("Stops the changes that take an Amazon EKS cluster down or wedge its stack.")
  .version(manifest.version)
  .addHelpText(
    "after",
    "\nExit codes: 0 passed, 1 blocked, 2 could not check, 3 unhealthy after `up --verify`.",
  )
  .exitOverride();

const configured = (name: string): Command =>
  program
    .command(name)
    .option("--config <file>", "a team's levels and waivers, as JSON or YAML, laid over the stage's");

const stageOption = (): Option =>
  new Option("--stage <stage>", "which policies block").choices(STAGES).default(PREVIEW_DEFAULTS.stage);

const reporting = (name: string, ...more: string[]): Command =>
  configured(name).addOption(
    new Option("--format <format>", "of the report")
      .choices(["text", "markdown", "json", ...more])
      .default("text"),
  );

const runningPulumi = (name: string): Command =>
  reporting(name)
    .usage("[options] [-- <pulumi's flags>]")
    .argument("[flags...]", `for \`pulumi ${name}\`, after --`)
    .addOption(stageOption())
    .addOption(
      new Option("--group-only", "run no pack but those of the stack's policy groups").conflicts("stage"),
    )
    .option(
      "--pack <folder>",
      "a pack of your own that is built on eks-guard, to run in place of the command's",
    )
    .option("--timeout <minutes>", "how long the preview may take", upTo(1440), PREVIEW_DEFAULTS.timeout)
    .configureOutput({
      outputError(text, write): void {
        write(
          text.startsWith("error: unknown option")
            ? `${text.replace(/\s+/g, " ").trim()}. Pulumi's own flags go after --.\n`
            : text,
        );
      },
    });

runningPulumi("preview")
  .description("run `pulumi preview` with the pack; Pulumi's own output goes to standard error")
  .action(async (flags: string[], options: PreviewOptions & Formatted) => {
    await print(await preview(flags, options), options);
  });

runningPulumi("up")
  .description("preview and, if that passes and you confirm, run `pulumi up` with the same config")
  .option(
    "--update-timeout <minutes>",
    "when to ask the update to stop",
    upTo(2880),
    UP_DEFAULTS.updateTimeout,
  )
  .option("--verify", "afterwards, wait for what was healthy on the cluster to be healthy again")
  .addOption(
    new Option("--verify-timeout <minutes>", "how long to wait for that")
      .argParser(minutes)
      .default(UP_DEFAULTS.verifyTimeout)
      .implies({ verify: true }),
  )
  .action(async (flags: string[], options: UpOptions & Formatted) => {
    await print(await up(flags, options), options);
  });

configured("config")
  .description("print the whole file for --policy-pack-config and `pulumi policy enable --config`")
  .addOption(stageOption())
  .option("--pack <folder>", "a pack of your own, whose policies the config may name too")
  .action(async ({ stage, config, pack }: PreviewOptions) => {
    await printLine(asJson(engineFileOf(await layConfig(stage, config, pack))));
  });

asPublish(program.command("publish"));

reporting("audit", "mermaid")
  .description("list today's faults, and the clusters that are one edit from an outage")
  .argument("[exports...]", "files from `pulumi stack export`, or a self-managed backend's checkpoints")
  .option("--stacks <pattern>", "the backend's stacks to export, such as 'acme/*/prod', or '*' for all")
  .option("--live", "also check what runs on each cluster, through this machine's kubeconfig")
  .option("--parallel <count>", "how many stacks to read at a time", upTo(64), 4)
  .action(async (files: string[], options: AuditOptions & Formatted) => {
    await print(await audit(files, options), options);
  });

program
  .command("explain")
  .description("print a policy's page, or list the policies")
  .argument("[policy]")
  .action((policy?: string) => printLine(explain(policy)));

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) console.error(lineFor(error));
  process.exitCode =
    error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_CODES["could-not-check"];
});
