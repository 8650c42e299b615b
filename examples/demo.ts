// Real `pulumi preview` runs on the projects in this folder. Stand-ins play the provider plugins, so no account is needed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deployExample, openProject } from "../tests/support/example";
import { TestStack } from "../tests/support/stack";
import { standInTier } from "../tests/support/tiers";
import { policiesOf } from "../tests/support/verdict";
import { type Edit, type Step, TOURS } from "./demo-steps";

function diffOf([from, to]: Edit): string[] {
  const old = from.split("\n");
  const now = to.split("\n");
  const only = (lines: string[], others: string[], sign: string): string[] =>
    lines.filter((line) => !others.includes(line)).map((line) => `${sign} ${line}`);
  return [...only(old, now, "-"), ...only(now, old, "+")];
}

async function show(
  stack: TestStack,
  example: string,
  { title, project = "", edits, blockedBy }: Step,
): Promise<boolean> {
  const program = openProject(stack, example, project);
  const source = readFileSync(join(stack.folder, "index.ts"), "utf8");
  const edited = edits.reduce((code, [from, to]) => code.replace(from, to), source);
  stack.write("index.ts", edited);
  const result = await stack.preview(program, {});
  const passed = result.exitCode === 0;
  const asExpected =
    edits.every(([from]) => source.includes(from)) &&
    passed === !blockedBy &&
    policiesOf(result).join() === (blockedBy ?? "");
  // The rest of the CLI's output is progress, and warnings about the stand-in plugins.
  const policies = /^Policies:\n(?:.+\n)+/m.exec(result.output)?.[0];
  const heading = `== ${title}: ${passed ? "passes" : "blocked"}${asExpected ? "" : " (UNEXPECTED)"}`;
  console.log([heading, ...edits.flatMap(diffOf), asExpected ? policies : result.output].join("\n"));
  return asExpected;
}

async function tour(example: string, steps: readonly Step[]): Promise<void> {
  const stack = await TestStack.create(await standInTier());
  try {
    console.log(
      `Deploying examples/${example}, with stand-ins for the AWS and Kubernetes plugins and for helm.`,
    );
    await deployExample(stack, example);
    console.log("Each step edits its index.ts, and runs `pulumi preview --policy-pack`.\n");
    for (const step of steps) if (!(await show(stack, example, step))) process.exitCode = 1;
  } finally {
    stack.remove();
  }
}

async function main(): Promise<void> {
  for (const [example, steps] of Object.entries(TOURS)) await tour(example, steps);
}

void main();
