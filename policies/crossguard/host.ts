import { log } from "@pulumi/pulumi";
import * as v from "valibot";
import type { Host } from "../evaluate/host";
import type { Providers } from "../plan/provider-model";
import { STACK_WAIVERS_KEY, type StackSetting } from "../report/stack-waivers";
import { runOwnPreview } from "../run/own-preview";
import { Progress } from "../run/progress";
import { type Baseline, startReadingState } from "../run/state-reader";
import { engineJournal } from "./journal";
import { patchDeserialiser } from "./sdk-deserialiser";
import { watchLevels } from "./sdk-levels";
import { type StackFacts, watchStackRequest } from "./sdk-stack-request";

const SECONDS_BETWEEN_LINES = 10;

/** The CLI shows such a line as the stack's status on a terminal, and prints it in a log. */
function showStatus(line: string): void {
  if (line) void log.info(line, undefined, undefined, true);
}

/** Call it before the SDK starts to serve. With no `baseline`, state is read when the engine first calls a policy. */
export function realHost(providers: Providers, baseline?: Baseline): Host {
  patchDeserialiser();
  const stack = watchStackRequest();
  return {
    providers,
    readState: () => baseline ?? startReadingState({ ...stack.variables, ...process.env }, providers),
    warn: (message) => void log.warn(message),
    ...(process.env.EKS_GUARD_JOURNAL === "true" && engineJournal(process.env.EKS_GUARD_EVENT_LOG)),
    stackWaivers: () => waiverSetting(stack),
    preview: runOwnPreview,
    progress: new Progress(showStatus, SECONDS_BETWEEN_LINES),
    isMandatory: watchLevels(),
    now: Date.now,
  };
}

const configSchema = v.fallback(v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string())), {});

/** Older engines send no request. They give the config in a variable, and do not say what in it is secret. */
function waiverSetting({ config, secretKeys = [] }: StackFacts): StackSetting | undefined {
  const text = config
    ? config.get(STACK_WAIVERS_KEY)
    : v.parse(configSchema, process.env.PULUMI_CONFIG)[STACK_WAIVERS_KEY];
  return text === undefined ? undefined : { text, isSecret: secretKeys.includes(STACK_WAIVERS_KEY) };
}
