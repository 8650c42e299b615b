import { delimiter, join } from "node:path";
import { eksGuard } from "./command";
import { readEvents } from "./events";
import { ROOT } from "./process";
import { withProgram } from "./program-pool";

const FOLDERS = [join(__dirname, "stand-ins", "log-keeper"), join(__dirname, "cloud", "language-host")];

export const throughCommand = async (tier) => ({ ...(await tier), isThroughCommand: true });

/** As `stack.preview`. On a tier that asks for it, `eks-guard preview` runs this checkout's pack, and its report has the findings. */
export async function previewOnTier(stack, program, options) {
  const { pack = ROOT, flags = [], env: { NODE_OPTIONS = "", ...given } = {}, seconds } = options;
  if (!stack.tier.isThroughCommand || pack !== ROOT) return stack.preview(program, options);
  const log = join(stack.root, "kept-events.jsonl");
  const env = {
    ...stack.env,
    ...given,
    PATH: [...FOLDERS, stack.env.PATH].join(delimiter),
    TEST_CLI: stack.tier.cli.path,
    TEST_EVENT_LOG: log,
    TEST_NODE_OPTIONS: NODE_OPTIONS,
  };
  const settings = { cwd: stack.folder, env, seconds };
  const result = await withProgram(program, settings, (client) =>
    eksGuard(["preview", "--format=json", "--", "--non-interactive", client, ...flags], settings),
  );
  const findings = JSON.parse(result.stdout)
    .stacks[0].outcomes.filter(({ blocks }) => blocks)
    .map(({ policy, resource, consequence, cause }) => ({
      policy,
      urn: resource.urn,
      message: `${consequence} ${cause}`,
    }));
  return { ...result, ...readEvents(log), findings };
}
