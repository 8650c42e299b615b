import { type Command, InvalidArgumentError } from "commander";
import { isDocsUrl } from "../policies/run/pages";
import { withScratch } from "./interrupts";
import { Refusal } from "./refusal";
import { stage } from "./stage";
import { supervise } from "./supervise";

function publish(organisation: string, { docsUrl }: { readonly docsUrl?: string }): Promise<void> {
  return withScratch(async (folder, interrupted) => {
    const pulumi = async (title: string, args: string[], stdio: "ignore" | "inherit"): Promise<void> => {
      const job = {
        title,
        args,
        stdio,
        cwd: folder,
        seconds: 600,
        ifLate: "check that Pulumi Cloud answers.",
      };
      const failure = await supervise(job, interrupted);
      if (failure) throw new Refusal(failure);
    };
    // A missing CLI shows before the long install.
    await pulumi("`pulumi version`", ["version"], "ignore");
    await stage(folder, interrupted, docsUrl);
    await pulumi("`pulumi policy publish`", ["policy", "publish", "--", organisation], "inherit");
  });
}

function asUrl(text: string): string {
  if (isDocsUrl(text)) return text;
  throw new InvalidArgumentError(
    "Give an http or https URL with no query, such as that of the docs folder in your fork.",
  );
}

export const asPublish = (command: Command): Command =>
  command
    .description("publish this package's pack to an organisation in Pulumi Cloud")
    .argument("<organisation>")
    .option(
      "--docs-url <url>",
      "where the docs folder can be read; findings and the console link to it",
      asUrl,
    )
    .action(publish);
