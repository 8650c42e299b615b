import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stage } from "./stage";

const TEN_MINUTES = 600_000;

function publish(organisation: string): number {
  const folder = mkdtempSync(join(tmpdir(), "eks-guard-publish-"));
  try {
    stage(join(__dirname, "..", ".."), folder);
    const { status, error } = spawnSync("pulumi", ["policy", "publish", organisation], {
      cwd: folder,
      stdio: "inherit",
      timeout: TEN_MINUTES,
    });
    if (error)
      throw new Error(`pulumi did not run to its end (${error.message}). Is the Pulumi CLI on PATH?`);
    return status ?? 1;
  } catch (error) {
    console.error(`Not published: ${(error as Error).message}`);
    return 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const [organisation, ...extra] = process.argv.slice(2);
if (organisation && !organisation.startsWith("-") && extra.length === 0) {
  process.exitCode = publish(organisation);
} else {
  console.error("Usage: npm run publish-pack -- <organisation>");
  process.exitCode = 2;
}
