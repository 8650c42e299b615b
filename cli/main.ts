#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { printable } from "../policies/report/message";
import { manifest } from "../policies/run/pages";
import { audit, type AuditOptions } from "./audit";
import { engineFileOf, layConfig, STAGES } from "./config";
import { destroy } from "./destroy";
import { explain } from "./explain";
import { findConfig } from "./find-config";
import { asJson, type Format, type Formatted, type Output, reporting } from "./formats";
import { printLine } from "./output";
import { preview, PREVIEW_DEFAULTS, type PreviewOptions } from "./preview";
import { asPublish } from "./publish";
import { lineFor } from "./refusal";
import { EXIT_CODES } from "./report";
import { up, UP_DEFAULTS, type UpOptions } from "./up";

const FORMATS: readonly Format[] = ["text", "markdown", "json", "junit"];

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
  .addHelpText("after", "\nExit codes: 0 passed, 1 blocked, 2 could not check, 3 unhealthy after --verify.")
  .exitOverride();

const configured = (name: string): Command =>
  program
    .command(name)
    .option(
      "--config <file>",
      "levels and waivers to lay over the stage's (default: the nearest eks-guard.yaml)",
    );

const stageOption = (): Option =>
  new Option("--stage <stage>", "which policies block").choices(STAGES).default(PREVIEW_DEFAULTS.stage);

const outputIn =
  (formats: readonly Format[]) =>
  (text: string, earlier: readonly Output[] = []): Output[] => {
    const [, given, file] = /^(\w+)=(.+)$/s.exec(text) ?? [];
    const format = formats.find((each) => each === given);
    if (format && file) return [...earlier, { format, file }];
    throw new InvalidArgumentError(`Give <format>=<file>, where the format is one of ${formats.join(", ")}.`);
  };

const withReport = (name: string, formats = FORMATS): Command =>
  configured(name)
    .addOption(
      new Option("--format <format>", "of the report on standard output").choices(formats).default("text"),
    )
    .option(
      "--output <format=file>",
      "also write the report to a file; give it once for each",
      outputIn(formats),
    );

const runningPulumi = (name: string): Command =>
  withReport(name)
    .usage("[options] [-- <pulumi's flags>]")
    .argument("[flags...]", `for \`pulumi ${name}\`, after --`)
    .option("-s, --stack <name>", "the stack, if not the selected one")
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
  .action((flags: string[], options: PreviewOptions & Formatted) =>
    reporting("preview", options, () => preview(flags, options)),
  );

const changingStack = (name: string): Command =>
  runningPulumi(name)
    .option(
      "--update-timeout <minutes>",
      "when to ask the update to stop",
      upTo(2880),
      UP_DEFAULTS.updateTimeout,
    )
    .option("--break-glass <reason>", "go ahead past what blocks, and record why in the update's message")
    .option("--verify", "afterwards, wait for what was healthy on the cluster to be healthy again")
    .addOption(
      new Option("--verify-timeout <minutes>", "how long to wait for that")
        .argParser(minutes)
        .default(UP_DEFAULTS.verifyTimeout)
        .implies({ verify: true }),
    );

changingStack("up")
  .description("preview and, if that passes and you confirm, run `pulumi up` with the same config")
  .action((flags: string[], options: UpOptions & Formatted) =>
    reporting("preview", options, () => up(flags, options)),
  );

const asFlags = (name: string, urns: readonly string[] = []): string[] =>
  urns.map((urn) => `--${name}=${urn}`);
const collect = (urn: string, earlier: readonly string[] = []): string[] => [...earlier, urn];

interface Narrowed {
  readonly target?: readonly string[];
  readonly exclude?: readonly string[];
  readonly targetDependents?: boolean;
}

changingStack("destroy")
  .description("preview a destroy and, if that harms nothing else and you confirm, run `pulumi destroy`")
  .option("--target <urn>", "destroy only this; give it once for each", collect)
  .option("--target-dependents", "and all that depends on a target")
  .option("--exclude <urn>", "keep this; give it once for each", collect)
  .action((flags: string[], options: UpOptions & Formatted & Narrowed) => {
    const narrowing = [
      ...asFlags("target", options.target),
      ...asFlags("exclude", options.exclude),
      ...(options.targetDependents ? ["--target-dependents"] : []),
    ];
    return reporting("preview", options, () => destroy([...narrowing, ...flags], options));
  });

configured("config")
  .description("print the whole file for --policy-pack-config and `pulumi policy enable --config`")
  .addOption(stageOption())
  .option("--pack <folder>", "a pack of your own, whose policies the config may name too")
  .action(async ({ stage, config, pack }: PreviewOptions) => {
    const found = config === undefined ? findConfig() : undefined;
    if (found) console.error(printable(`eks-guard: using ${found}`));
    await printLine(asJson(engineFileOf(await layConfig(stage, config ?? found, pack))));
  });

asPublish(program.command("publish"));

withReport("audit", [...FORMATS, "mermaid"])
  .description("list today's faults, and the clusters that are one edit from an outage")
  .argument("[exports...]", "files from `pulumi stack export`, or a self-managed backend's checkpoints")
  .option("--stacks <pattern>", "the backend's stacks to export, such as 'acme/*/prod', or '*' for all")
  .option("--live", "also check what runs on each cluster, through this machine's kubeconfig")
  .option("--parallel <count>", "how many stacks to read at a time", upTo(64), 4)
  .action((files: string[], options: AuditOptions & Formatted) =>
    reporting("audit", options, () => audit(files, options)),
  );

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
