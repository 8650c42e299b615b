import { credentials } from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import type { Host } from "../evaluate/host";
import { newMark, quotedBy, toJournalLine } from "../report/journal-line";
import { stepsBefore } from "../run/engine-events";

/** Pulumi's runner takes the engine's address out of `process.argv`, and Node still has the whole command line. */
function engineAddress(): string {
  const { header } = process.report.getReport() as { header: { commandLine: string[] } };
  return header.commandLine.find((arg) => /^127\.0\.0\.1:\d+$/.test(arg)) ?? "";
}

/**
 * The pack's way to the `eks-guard` command. Outcomes go as debug lines of the engine's event log, so the pack writes no
 * file. The engine logs in order, so once a line of the pack's is in `logFile`, so are all the steps before it.
 */
export function engineJournal(logFile?: string): Pick<Host, "observe" | "readEngineSteps"> {
  let engine: EngineClient | undefined;
  const send = (line: string): Promise<void> =>
    new Promise((resolve) => {
      // The engine is on loopback, which a proxy in the environment cannot reach.
      engine ??= new EngineClient(engineAddress(), credentials.createInsecure(), {
        "grpc.enable_http_proxy": 0,
      });
      engine.log(new LogRequest().setSeverity(LogSeverity.DEBUG).setMessage(line), () => {
        resolve();
      });
    });
  const packFolder = process.cwd();
  const mark = newMark();
  // A notice repeats the problem of an earlier entry.
  const quoted = new Set<string>();
  return {
    observe(entries): Promise<void> {
      for (const value of entries.flatMap(quotedBy)) quoted.add(value);
      return send(
        toJournalLine(
          entries.map((entry) => ({ ...entry, packFolder })),
          quoted,
        ),
      );
    },
    readEngineSteps: logFile
      ? (): ReturnType<typeof stepsBefore> => send(mark).then(() => stepsBefore(logFile, mark))
      : undefined,
  };
}
