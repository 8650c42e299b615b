// Finds the stacks that may stand on this one, and reads them as they are stored.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Problem } from "../model/explanation";
import type { DeployedResource } from "../model/resource";
import { type ResourceTypes, StackReference } from "../model/resource-type";
import { fullNameOf, type ListedStack, listStacks, readersOf, stackMatcher } from "./backend-stacks";
import { checkpointsOf, readCheckpoint } from "./checkpoints";
import { parseExport, toDeployed, versionProblem } from "./deployment";
import { type Cli, exportStack } from "./export-command";
import type { Progress } from "./progress";

export const MOST_STACKS = 500;
export const MOST_SECONDS = 300;

export interface Stack {
  readonly name: string;
  /** Its name is the path of an export. */
  readonly isFile?: boolean;
  readonly resources: readonly DeployedResource[];
}

export interface Gap extends Problem {
  /** Absent where it is not known which stacks were missed. */
  readonly stack?: string;
}

export interface OtherStacks {
  readonly stacks: readonly Stack[];
  readonly gaps: readonly Gap[];
}

const NAME_FEWER = 'list the stacks that matter under "stacks" in the config of this policy.';
const TOO_MANY = { cause: `the pack reads at most ${MOST_STACKS} stacks.`, fix: NAME_FEWER };
const TOO_SLOW = { cause: `the pack reads other stacks for at most ${MOST_SECONDS} s.`, fix: NAME_FEWER };
const NO_READER = {
  cause:
    "Pulumi Cloud lists no stack that refers to this one. That leaves out any that reads it through ESC, or has its ids as text.",
  fix: `${NAME_FEWER} If no other stack uses this one, list only this one.`,
};
const MID_UPDATE = {
  cause: "it is in the middle of an update, or one was cut off, so its state may be out of date.",
  fix: "wait for that update, or run `pulumi refresh` there.",
};
const UNREADABLE = {
  cause: "`pulumi stack export` failed for it, or printed no deployment.",
  fix: "run that by hand with --stack, and fix what it reports or ask for the right to read it.",
};

const referencesOf = ({ name, resources }: Stack): string[] =>
  resources.filter(StackReference.is).map(({ id }) => fullNameOf(id, name));

class Reader {
  readonly stacks: Stack[] = [];
  readonly gaps: Gap[] = [];
  private readonly seen: Set<string>;
  private readonly inTurn = pLimit(Math.min(2 * availableParallelism(), 8));
  private readonly cli: Cli;
  private checkpoints?: ReadonlyMap<string, string | undefined>;

  constructor(
    cli: Cli,
    private readonly types: ResourceTypes,
    private readonly own: Stack,
    private readonly progress?: Progress,
  ) {
    const limit = AbortSignal.timeout(MOST_SECONDS * 1000);
    this.cli = { ...cli, signal: cli.signal ? AbortSignal.any([cli.signal, limit]) : limit };
    this.seen = new Set([own.name]);
  }

  /** False if the backend does not list this stack's readers. */
  async followReferences(): Promise<boolean> {
    const readers = await readersOf(this.cli, this.own.name);
    if (!readers) return false;
    if (readers.length === 0) this.gaps.push(NO_READER);
    const follow = async (name: string): Promise<void> => {
      const stack = await this.read({ name });
      if (!stack) return;
      const more = await this.inTurn(readersOf, this.cli, name);
      if (!more)
        this.gaps.push({ stack: name, cause: "the backend did not list its readers.", fix: NAME_FEWER });
      await Promise.all([...referencesOf(stack), ...(more ?? [])].map(follow));
    };
    await Promise.all([...referencesOf(this.own), ...readers].map(follow));
    return true;
  }

  async readListed(patterns: readonly string[]): Promise<void> {
    this.checkpoints = await checkpointsOf(this.cli, this.own.name);
    const listed = this.checkpoints
      ? { stacks: [...this.checkpoints.keys()].map((name) => ({ name })) }
      : await listStacks(this.cli);
    if ("problem" in listed) return void this.gaps.push(listed.problem);
    const matchers = patterns.map(stackMatcher);
    for (const [at, matches] of matchers.entries())
      if (!listed.stacks.some(({ name }) => matches(name)))
        this.gaps.push({
          cause: `no stack that this login can see matches ${JSON.stringify(patterns[at])}.`,
          fix: "give <organisation>/<project>/<stack>, with * for any part, as `pulumi stack ls --all -Q` lists them.",
        });
    // The oldest self-managed backends list a stack by its bare name.
    const wanted = listed.stacks
      .filter(({ name }) => name !== this.own.name.split("/").at(-1))
      .filter(({ name }) => matchers.length === 0 || matchers.some((matches) => matches(name)));
    await Promise.all(wanted.map((stack) => this.read(stack)));
  }

  private async read({ name, updateInProgress }: ListedStack): Promise<Stack | undefined> {
    if (this.seen.size === this.seen.add(name).size) return undefined;
    const miss = (problem: Problem): undefined => void this.gaps.push({ stack: name, ...problem });
    if (this.seen.size > MOST_STACKS + 1) return miss(TOO_MANY);
    return this.inTurn(async () => {
      this.progress?.set(`reading other stacks, ${this.stacks.length} of ${this.seen.size - 1} so far`);
      const parsed = this.cli.signal?.aborted ? undefined : await this.deploymentOf(name);
      if (!parsed) return miss(this.cli.signal?.aborted ? TOO_SLOW : UNREADABLE);
      const problem = versionProblem(parsed.version);
      if (problem) return miss(problem);
      const { resources = [], pending_operations: pending = [] } = parsed.deployment ?? {};
      if (updateInProgress || pending.length > 0) miss(MID_UPDATE);
      const stack = { name, resources: resources.map((each) => toDeployed(each, this.types)) };
      this.stacks.push(stack);
      return stack;
    });
  }

  private async deploymentOf(name: string): Promise<ReturnType<typeof parseExport>> {
    const file = this.checkpoints?.get(name);
    const stored = file && parseExport((await readCheckpoint(file)) ?? "");
    // Only the CLI may say that a stack is empty: the file could be in a form that the pack does not know.
    if (stored && stored.deployment?.resources.length) return stored;
    const exported = await exportStack(this.cli, false, name);
    return "json" in exported ? parseExport(exported.json) : undefined;
  }
}

/** With no `patterns`: those that Pulumi Cloud links to this one or, where it does not, every stack of the backend. */
export async function readOtherStacks(
  cli: Cli,
  types: ResourceTypes,
  own: Stack,
  patterns: readonly string[],
  progress?: Progress,
): Promise<OtherStacks> {
  const reader = new Reader(cli, types, own, progress);
  const isByReference =
    patterns.length === 0 && !own.name.startsWith("organization/") && (await reader.followReferences());
  if (!isByReference) await reader.readListed(patterns);
  return {
    stacks: reader.stacks.sort((a, b) => a.name.localeCompare(b.name)),
    gaps: reader.gaps.sort((a, b) => (a.stack ?? "").localeCompare(b.stack ?? "")),
  };
}
