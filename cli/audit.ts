import pLimit from "p-limit";
import { catalogue } from "../policies/catalogue";
import type { Entry } from "../policies/findings/outcome";
import type { Rule } from "../policies/rule";
import { auditExport } from "./audit-export";
import { type Config, layConfig } from "./config";
import { backendStacks, exportFile, type Source } from "./fleet";
import { interruption, withScratch } from "./interrupts";
import { auditCli } from "./login";
import { Refusal, storyOf } from "./refusal";
import { type Checked, type Report, reportOf } from "./report";

export interface AuditOptions {
  readonly config?: string;
  readonly stacks?: string;
  readonly parallel: number;
}

const NO_EXCEPTIONS: Entry = {
  status: "notice",
  text: "an audit applies waivers, and not CrossGuard's exceptions.",
};

export async function audit(files: readonly string[], options: AuditOptions): Promise<Report> {
  if (files.length === 0 && options.stacks === undefined)
    throw new Refusal({
      cause: "there is nothing to audit.",
      fix: "name some exports, or give --stacks '*'.",
    });
  const config = await layConfig("audit", options.config);
  const isOn = (rule: Rule): boolean =>
    !rule.needsState && config.policies[rule.name]?.enforcementLevel !== "disabled";
  if (!catalogue.some(isOn))
    throw new Refusal({
      cause: "the config turns off every policy that an audit runs.",
      fix: "leave at least one of them on.",
    });
  const sources = files.map(exportFile);
  const { stacks, parallel } = options;
  if (stacks === undefined) return reportOf("audit", config, await checkAll(sources, config, parallel));
  return withScratch(async (scratch, interrupted) => {
    const checked = await backendStacks(await auditCli(scratch, interrupted), stacks)
      .then((found) => checkAll([...sources, ...found], config, parallel, interrupted))
      .finally(() => {
        if (interrupted.aborted) throw new Refusal(interruption(interrupted));
      });
    return reportOf("audit", config, checked);
  });
}

async function checkAll(
  sources: readonly Source[],
  config: Config,
  parallel: number,
  interrupted?: AbortSignal,
): Promise<Checked[]> {
  const inTurn = pLimit(parallel);
  let done = 0;
  const checkOne = async (source: Source): Promise<Checked[]> => {
    const checked = interrupted?.aborted ? [] : [await check(source, config)];
    showProgress(++done < sources.length ? `Audited ${done} of ${sources.length}` : "");
    return checked;
  };
  return (await Promise.all(sources.map((source) => inTurn(checkOne, source)))).flat();
}

/** Whatever goes wrong with one stack is its row, and stops no other. */
async function check({ name, read }: Source, config: Config): Promise<Checked> {
  try {
    const { resources, problem } = await read();
    const entries = await auditExport(resources, config);
    return { name, problem, entries: config.forEngine.exceptions ? [...entries, NO_EXCEPTIONS] : entries };
  } catch (error) {
    return { name, problem: storyOf(error), entries: [] };
  }
}

function showProgress(line: string): void {
  if (!process.stderr.isTTY) return;
  process.stderr.cursorTo(0);
  process.stderr.write(line);
  process.stderr.clearLine(1);
}
