// What the backend tells of its stacks, under the user's own login. Nothing here decrypts, locks or writes.
import picomatch from "picomatch";
import * as v from "valibot";
import type { Problem } from "../model/explanation";
import { askCli, type Cli, type Exported } from "./export-command";

export type Listed<T> = { readonly stacks: T[] } | Extract<Exported, { problem: Problem }>;

const json = <Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<string, v.InferOutput<Schema>> => v.pipe(v.string(), v.parseJson(), schema);

const stackSchema = v.object({ name: v.string(), updateInProgress: v.optional(v.boolean()) });
export type ListedStack = v.InferOutput<typeof stackSchema>;

export async function listStacks(cli: Cli): Promise<Listed<ListedStack>> {
  const answer = await askCli(cli, ["stack", "ls"], ["--all", "--json", "--fully-qualify-stack-names"]);
  if ("problem" in answer) return answer;
  const listed = v.safeParse(json(v.array(stackSchema)), answer.json);
  if (listed.success) return { stacks: listed.output };
  const fix = "run `pulumi stack ls --all --json`, and fix what it reports.";
  return { problem: { cause: "`pulumi stack ls` printed no list of stacks.", fix } };
}

/** A pattern with no slash is matched against the stack's own name, in every project. */
export function stackMatcher(pattern: string): (name: string) => boolean {
  const matches = picomatch(pattern.includes("/") ? pattern : `**/${pattern}`, { dot: true });
  return (name) => matches(name);
}

const readersSchema = v.object({
  referencedStacks: v.nullish(
    v.array(v.object({ organization: v.string(), routingProject: v.string(), name: v.string() })),
    [],
  ),
});

/** Pulumi Cloud's list of the stacks that refer to this one. Undefined if it gives none, or the CLI is before 3.238. */
export async function readersOf(cli: Cli, stack: string): Promise<string[] | undefined> {
  const path = `/api/stacks/${stack.split("/").map(encodeURIComponent).join("/")}/downstreamreferences`;
  const answer = await askCli(cli, ["api"], [path]);
  const listed = v.safeParse(json(readersSchema), "json" in answer && answer.json);
  if (!listed.success) return undefined;
  return listed.output.referencedStacks.map(
    (each) => `${each.organization}/${each.routingProject}/${each.name}`,
  );
}

/** A reference may leave out the organisation, or the project too. */
export function fullNameOf(reference: string, reader: string): string {
  const given = reference.split("/");
  const own = reader.split("/");
  if (given.length > 2 || own.length < 3) return reference;
  // Of two parts, the first is the organisation.
  return [given.length === 2 ? given[0] : own[0], own[1], given.at(-1)].join("/");
}
