// Runs the built `eks-guard` command.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Ajv from "ajv";
import { ROOT, run } from "./process";
import { withProgram } from "./program-pool";

const ajv = new Ajv();
const SCHEMAS = ["schema/report.json", "tests/cli/released-report-schema.json"].map((file) =>
  ajv.compile(JSON.parse(readFileSync(join(ROOT, file), "utf8"))),
);

export const eksGuard = (args, options = {}) =>
  run(process.execPath, [join(ROOT, "dist", "cli", "main.js"), ...args], options);

export function reportIn(t, json) {
  const report = JSON.parse(json);
  for (const fits of SCHEMAS) t.true(fits(report), ajv.errorsText(fits.errors));
  return report;
}

/** `eks-guard preview` on a test stack, with the program served as in every other test. */
export function previewThroughCommand(stack, program, { args = [], flags = [], env = {} } = {}) {
  const options = { cwd: stack.folder, env: { ...stack.env, ...env } };
  return withProgram(program, options, (client) =>
    eksGuard(["preview", ...args, "--", "--non-interactive", client, ...flags], options),
  );
}

/** A folder that the test cleans up, with these files in it. */
export function folderWith(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "eks-guard-test-"));
  t.teardown(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files))
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  return folder;
}

export function assertRefused(t, { exitCode, stdout, output }, pattern) {
  t.deepEqual([exitCode, stdout], [2, ""], output);
  t.regex(output, /^eks-guard: .+ Fix: .+\n$/);
  t.regex(output, pattern);
}
