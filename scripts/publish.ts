// `eks-guard publish` for a clone. Here a failure exits 1.
import { Command } from "commander";
import { asPublish } from "../cli/publish";
import { lineFor } from "../cli/refusal";

asPublish(new Command("npm run publish-pack --"))
  .showHelpAfterError()
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parseAsync()
  .catch((error: unknown) => {
    console.error(lineFor(error));
    process.exitCode = 1;
  });
