// Writes a report: to standard output in one format, and to files in any.
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { printable } from "../policies/report/message";
import { printLine } from "./output";
import { Refusal } from "./refusal";
import { asJunit } from "./render/junit";
import { asMarkdown } from "./render/markdown";
import { asMermaid } from "./render/mermaid";
import { asText } from "./render/text";
import { exitCodeOf, type Report, reportOfError } from "./report";

export const asJson = (value: object): string =>
  JSON.stringify(value, undefined, 2).split("\n").map(printable).join("\n");

const FORMATS = {
  text: asText,
  markdown: (report: Report): string => asMarkdown(report),
  json: asJson,
  junit: asJunit,
  mermaid: asMermaid,
};
export type Format = keyof typeof FORMATS;

export interface Output {
  readonly format: Format;
  readonly file: string;
}

export interface Formatted {
  readonly format: Format;
  readonly output?: readonly Output[];
  readonly stack?: string;
}

async function writeAll(outputs: readonly Output[], textFor: (format: Format) => string): Promise<void> {
  for (const { format, file } of outputs)
    await writeFile(file, textFor(format)).catch(({ code = "" }: NodeJS.ErrnoException) => {
      throw new Refusal({
        cause: `${file} could not be written (${code}).`,
        fix: "check that its folder exists, and that you may write there.",
      });
    });
}

/** The files are emptied first. So one that cannot be written stops the run before it starts, and none keeps an old verdict. */
export async function reporting(
  command: Report["command"],
  options: Formatted,
  work: () => Promise<Report>,
): Promise<void> {
  const { format, output: outputs = [], stack = "" } = options;
  if (new Set(outputs.map(({ file }) => resolve(file))).size < outputs.length)
    throw new Refusal({ cause: "two of --output name the same file.", fix: "give each a file of its own." });
  const write = (report: Report): Promise<void> => writeAll(outputs, (each) => `${FORMATS[each](report)}\n`);
  await writeAll(outputs, () => "");
  const report = await work().catch(async (error: unknown) => {
    await write(reportOfError(command, stack, error));
    throw error;
  });
  await printLine(FORMATS[format](report)).finally(() => write(report));
  process.exitCode = exitCodeOf(report);
}
