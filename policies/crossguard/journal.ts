import { credentials } from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { toJournalLine } from "../findings/journal-line";
import type { Entry } from "../findings/outcome";

/** Pulumi's runner takes the engine's address out of `process.argv`, and Node still has the whole command line. */
function engineAddress(): string {
  const { header } = process.report.getReport() as { header: { commandLine: string[] } };
  return header.commandLine.find((arg) => /^127\.0\.0\.1:\d+$/.test(arg)) ?? "";
}

/**
 * Sends outcomes to the `eks-guard` command as debug lines of the engine's event log. So the pack writes no file.
 */
export function engineJournal(): (entries: readonly Entry[]) => Promise<void> {
  let engine: EngineClient | undefined;
  return (entries) =>
    new Promise((resolve) => {
      engine ??= new EngineClient(engineAddress(), credentials.createInsecure());
      const line = toJournalLine(entries);
      engine.log(new LogRequest().setSeverity(LogSeverity.DEBUG).setMessage(line), () => {
        resolve();
      });
    });
}
