import type { Text } from "./formats/phrase";
import type { Reads } from "./inventory/reads";
import type { Explanation } from "./model/explanation";
import type { Query } from "./model/query";
import type { Desired, DesiredResource, Resource } from "./model/resource";
import type { Instance, ResourceType } from "./model/resource-type";
import type { Props } from "./model/value";
import type { Plan } from "./plan/plan";
import type { Loss } from "./plan/step";
import type { Connect } from "./run/cluster-connection";
import type { Progress } from "./run/progress";
import type { DeployedState } from "./run/state-reader";

export interface Finding extends Explanation {
  /** Tells it from the policy's other findings on the resource. Waivers name it, so it never changes. */
  readonly id: string;
  readonly resource: Resource;
  readonly consequence: Text;
  /** Someone may mean to do this, so the message offers a waiver to paste. */
  readonly canBeDeliberate?: boolean;
  /** Printed as a warning, whatever the policy's level. */
  readonly onlyWarns?: boolean;
  /** The pack could not tell whether there is harm. That is a warning too. */
  readonly couldNotTell?: boolean;
  /** Added to the fix in a real update, where state cannot show that someone has deleted the object already. */
  readonly ifGone?: string;
  /** What its waiver calls the cause, where the resource's own step does not say. Waivers hold it, so it never changes. */
  readonly reason?: string;
  /** Narrows its waiver, where one id on one resource can stand for several harms. */
  readonly scope?: WaiverScope;
  /** This machine lacks something that the check needs. The `eks-guard` command then exits 2. */
  readonly isSetupProblem?: boolean;

  /** The runner sets this on a finding of `onLost`. */
  readonly lost?: Resource;
  /** The policies whose finding on the same loss it is shown with, under that one's waiver. See `evaluate/groups.ts`. */
  readonly foldsUnder?: readonly string[];
  /** The consequences of the findings that are shown with this one. The runner sets it. */
  readonly also?: readonly Text[];

  /** Those whom it harms, where the finding names them. */
  readonly hits?: readonly Resource[];
  /** What the answers behind it read. A source may have more to say of that. */
  readonly reads?: readonly Reads[];
  /** More lines to show, as they are. */
  readonly details?: readonly string[];
}

export interface WaiverScope {
  /** They go into the waiver's `cause`. */
  readonly names: readonly `${"namespace" | "stack" | "field"} ${string}`[];
  /** A waiver that has none of these names could mean more than one harm, and so covers none. */
  readonly isAmbiguous: boolean;
}

export const narrowed = (scope: WaiverScope | undefined, by: WaiverScope): WaiverScope => ({
  names: [...(scope?.names ?? []), ...by.names],
  isAmbiguous: scope?.isAmbiguous === true || by.isAmbiguous,
});

export const isWarning = ({ onlyWarns, couldNotTell }: Finding): boolean =>
  onlyWarns === true || couldNotTell === true;

export type Findings = Finding | readonly (Finding | undefined)[] | undefined;

export interface Settings {
  /** The names of the rule's own options that the policy config turns on. */
  readonly options: ReadonlySet<string>;
  /** The value of each of the rule's own lists. */
  readonly lists: Readonly<Record<string, readonly string[]>>;
  /** The policy's level is `remediate`. */
  readonly remediating: boolean;
}

/**
 * What may still change a verdict once its resource has come. `evaluate/timing.ts` turns this into when a check runs.
 *
 * - `preview`: the rest of a preview. With no preview, what is known by then must do. So it must in an update whose
 *   preview may not have known the resource's inputs.
 * - `preview or value`: the same, and every update judges it again.
 * - `outputs`: a preview's outputs. An update has none, so it leaves the verdict to its preview, if it has one.
 * - `program`: the rest of the program, so that nothing can be said before it ends.
 */
export type Wait = "preview" | "preview or value" | "outputs" | "program";
type Waits<R extends Resource> = Wait | ((resource: R, plan: Plan) => Wait | undefined);

/** Made by `onDeclared`, `onLost`, `onProgram` or `onAudit`. No types means every type. */
export type Check = {
  readonly waitsFor?: Waits<Resource>;
  /** Another check says the same at the program's end. */
  readonly isOnlyEarly?: boolean;
} & (
  | {
      readonly on: "declared";
      readonly types: readonly ResourceType[];
      readonly run: (resource: DesiredResource, plan: Plan, settings: Settings) => Findings;
    }
  | {
      readonly on: "lost";
      readonly types: readonly ResourceType[];
      readonly run: (loss: Loss, plan: Plan, settings: Settings) => Findings;
    }
  | {
      readonly on: "program" | "audit";
      readonly types: readonly ResourceType[];
      readonly run: (plan: Plan, settings: Settings) => Findings;
    }
);

export const isAbout = ({ types }: Check, resource: Resource | undefined): boolean =>
  resource !== undefined && (types.length === 0 || types.some((type) => type.is(resource)));

export const aboutLoss = ({ prior }: Loss, findings: Findings): Findings =>
  [findings].flat().map((finding) => finding && { ...finding, lost: prior });

type OneOf<Types extends readonly ResourceType[]> = Types extends readonly []
  ? Resource
  : Instance<Types[number]>;

/** Judges each resource of these types that the program declares. */
export const onDeclared = <const Types extends readonly ResourceType[]>(
  types: Types,
  run: (resource: Desired<OneOf<Types>>, plan: Plan, settings: Settings) => Findings,
  waitsFor?: Waits<Desired<OneOf<Types>>>,
): Check => ({ on: "declared", types, run, waitsFor }) as unknown as Check;

/** Judges each deployed resource of these types that is replaced or deleted. A repair is neither. */
export const onLost = <const Types extends readonly ResourceType[]>(
  types: Types,
  run: (loss: Loss<OneOf<Types>>, plan: Plan, settings: Settings) => Findings,
  waitsFor?: Wait,
): Check => ({ on: "lost", types, run, waitsFor }) as unknown as Check;

/** Judges the whole program at its end. In a real update that is after the deletes. `types` are those that it reads. */
export const onProgram = (
  run: (plan: Plan, settings: Settings) => Findings,
  { waitsFor = "program", types = [] }: { waitsFor?: Wait; types?: readonly ResourceType[] } = {},
): Check => ({ on: "program", types, run, waitsFor });

/** Judges what is deployed, in an audit alone. */
export const onAudit = (run: (plan: Plan, settings: Settings) => Findings): Check => ({
  on: "audit",
  types: [],
  run,
});

export interface StateAccess {
  /** The deployed resources, with their secrets decrypted. */
  readonly decrypted: () => Promise<DeployedState>;
  /** Signs in to a cluster. */
  readonly connect: Connect;
  readonly progress?: Progress;
}

/** Objects that the engine does not show: what Helm releases render, what other stacks hold, and what runs on a cluster. */
export interface Source {
  /** What it is doing while it loads, for a line of progress. */
  readonly activity: string;
  /**
   * The plan with its objects that answer these queries, and with what it has read in full as `coverage`. It returns the
   * same plan if it has nothing to add, and is asked until no source adds any more.
   */
  readonly load: (
    plan: Plan,
    queries: readonly Query[],
    settings: Settings,
    state: StateAccess,
  ) => Promise<Plan>;
  /** What it was asked for and could not read, as findings of its own policy. */
  readonly gaps: (plan: Plan) => Finding[];
  /** Brings what state says of one resource up to date, before any check sees it. Undefined if there is no need. */
  readonly observe?: (plan: Plan, resource: DesiredResource, state: StateAccess) => Promise<void> | undefined;
  /** In an update: one resource with its objects, as a plan that can be judged before its step. */
  readonly loadBeforeStep?: (
    plan: Plan,
    resource: DesiredResource,
    state: StateAccess,
  ) => Promise<Plan | undefined>;
  /** A finding on one of its objects, as one on a resource of this stack. */
  readonly relocate: (plan: Plan, finding: Finding) => Finding;
  /** Whether its own policy reports this finding of another: in that one's place, or as well. */
  readonly claims?: (plan: Plan, finding: Finding) => "instead" | "too" | undefined;
  /** The finding as its own policy reports it. */
  readonly adopt?: (plan: Plan, finding: Finding) => Finding;
  /** The types whose steps `loadBeforeStep` is for. */
  readonly types?: readonly ResourceType[];
}

export type Level = "mandatory" | "advisory" | "disabled";

/** The groups of rules in the docs. */
export const PROTECTED = [
  "Access through aws-auth",
  "Access through access entries",
  "The cluster, its key and its network",
  "Nodes and add-ons",
  "Workloads, their data and their roles",
  "The stack's way to the cluster",
  "Other stacks, Helm releases and the live cluster",
  "A preview that can be trusted",
] as const;

/** Pure functions from the plan to findings, with what the Pulumi console shows about them. */
export interface Rule {
  readonly name: string;
  readonly displayName: string;
  readonly description: string;
  readonly remediationSteps: string;
  readonly protects: (typeof PROTECTED)[number];
  /** For the table of rules: what it reports, and whether that also stops `pulumi up --skip-preview`. */
  readonly reports: string;
  readonly stopsWithNoPreview: "yes" | "partly" | "no";
  readonly level: Level;

  readonly severity: "critical" | "high" | "medium" | "low";
  readonly tags: readonly string[];
  /** On/off options and lists of text, besides `allow`, each with its description. */
  readonly options?: Readonly<Record<string, string>>;
  readonly lists?: Readonly<Record<string, string>>;
  /** The options that are on unless the policy config turns them off. */
  readonly defaultOptions?: readonly string[];
  /** Before it judges the root of an update that has no preview, the runner sees to `plan.ownPreview`. */
  readonly previewsFirst?: boolean;
  /** Whether it guards something that is deployed, in a stack with nothing on a cluster. */
  readonly guards?: (plan: Plan, settings: Omit<Settings, "remediating">) => boolean;
  /** With these settings it does nothing. */
  readonly isIdle?: (settings: Omit<Settings, "remediating">) => boolean;
  /** The source that this policy switches on. Every other policy then judges its objects too. */
  readonly source?: Source;
  /** It is about this stack's own resources, so no source adds to what it sees. */
  readonly isOwnStackOnly?: boolean;
  /** Of a user's rule: the resources whose inputs it may read, all of them. */
  readonly watches?: (resource: Pick<Resource, "type">) => boolean;
  /** The page of a rule that is not the pack's own. */
  readonly url?: string;
  /** Someone has named what it guards, so it reports a stack whose state cannot be read, whatever that holds. */
  readonly insistsOnState?: boolean;
  /** It judges a change, so all but its `onAudit` checks are skipped where there is no deployed state to compare with. */
  readonly needsState?: boolean;
  readonly checks: readonly Check[];
  /** The inputs to set on the resource at level `remediate`. */
  readonly remediate?: (resource: DesiredResource, plan: Plan) => Props | undefined;
}
