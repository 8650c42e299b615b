import pLimit from "p-limit";
import { catalogue } from "../policies/catalogue";
import { providers } from "../policies/providers";
import type { Entry } from "../policies/report/outcome";
import type { Rule } from "../policies/rule";
import { toDeployed } from "../policies/run/deployment";
import { Estate } from "./audit-estate";
import { beginAudit } from "./audit-export";
import { type Config, layConfig } from "./config";
import { findConfig } from "./find-config";
import { backendStacks, exportFile, type Source } from "./fleet";
import { interruption, withScratch } from "./interrupts";
import { auditCli } from "./login";
import { commandProgress } from "./progress";
import { Refusal, explainError } from "./refusal";
import { type Checked, type Report, reportOf } from "./report";

export interface AuditOptions {
  readonly config?: string;
  readonly stacks?: string;
  readonly parallel: number;
  readonly live?: boolean;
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
  const config = await layConfig("audit", options.config ?? findConfig());
  const isOn = (rule: Rule): boolean =>
    !rule.needsState && config.policies[rule.name]?.enforcementLevel !== "disabled";
  if (!catalogue.some(isOn))
    throw new Refusal({
      cause: "the config turns off every policy that an audit runs.",
      fix: "leave at least one of them on.",
    });
  const sources = files.map(exportFile);
  const { stacks } = options;
  if (stacks === undefined) return checkAll(sources, config, options);
  return withScratch(async (scratch, interrupted) => {
    return backendStacks(await auditCli(scratch, interrupted), stacks)
      .then((found) => checkAll([...sources, ...found], config, options, interrupted))
      .finally(() => {
        if (interrupted.aborted) throw new Refusal(interruption(interrupted));
      });
  });
}

async function checkAll(
  sources: readonly Source[],
  config: Config,
  options: AuditOptions,
  interrupted?: AbortSignal,
): Promise<Report> {
  const inTurn = pLimit(options.parallel);
  const estate = new Estate();
  const progress = commandProgress();
  let done = 0;
  progress.set(`auditing ${sources.length} stacks`);
  const beginOne = async (source: Source): Promise<(() => Promise<Checked>)[]> => {
    const begun = interrupted?.aborted ? [] : [await begin(source, config, estate)];
    progress.set(`audited ${++done} of ${sources.length} stacks`);
    return begun;
  };
  const begun = (await Promise.all(sources.map((source) => inTurn(beginOne, source)))).flat();
  if (options.live) progress.set("reading the clusters");
  await estate.judge(options);
  progress.end();
  const report = reportOf("audit", config, await Promise.all(begun.map((end) => end())));
  return estate.links.length > 0 ? { ...report, links: estate.links } : report;
}

/** Whatever goes wrong with one stack is its row, and stops no other. */
async function begin(
  { name, isFile, read }: Source,
  config: Config,
  estate: Estate,
): Promise<() => Promise<Checked>> {
  try {
    const { resources, problem } = await read();
    const end = await beginAudit(resources, config, estate.rulesFor(name));
    estate.add({
      name,
      isFile,
      resources: resources.map((each) => ({ ...toDeployed(each, providers), raw: undefined })),
    });
    return async () => {
      const gaps = estate.gapsOf(name);
      const notices = gaps.notices.map((text): Entry => ({ status: "notice", text }));
      return {
        name,
        problem: problem ?? gaps.problem,
        entries: [...(await end()), ...notices, ...(config.forEngine.exceptions ? [NO_EXCEPTIONS] : [])],
      };
    };
  } catch (error) {
    return () => Promise.resolve({ name, problem: explainError(error), entries: [] });
  }
}
