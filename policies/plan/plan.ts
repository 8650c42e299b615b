import type { Coverage } from "../model/query";
import type {
  Deployed,
  DeployedResource,
  Desired,
  DesiredResource,
  Either,
  Resource,
} from "../model/resource";
import { type FieldsOf, ResourceSet } from "../model/resource-set";
import { type ResourceType, RootStack } from "../model/resource-type";
import { parseUrn } from "../model/urn";
import type { EngineSteps } from "../run/engine-steps";
import type { OwnPreview } from "../run/own-preview";
import type { Run } from "../run/run";
import type { DeployedState } from "../run/state-reader";
import type { Providers } from "./provider-model";
import type { Doubt } from "./step";

/** One resource on both sides of the update. An alias across types is rare, and then leaves the other side's fields absent. */
export interface Pair<R extends Resource = Resource> {
  readonly prior?: Deployed<R>;
  readonly desired?: Desired<R>;
}

/** The deployed state beside the program, paired as the engine pairs them. */
export class Plan {
  /** The program has ended: absences now mean something, and outputs and dependencies are known. */
  complete = false;
  /** The deployed resources that the program no longer declares, and that the engine showed at its end all the same. */
  readonly shownLeavers = new Set<string>();
  /** The first two resources that an update has recreated. A preview knew none of their outputs. */
  readonly created: string[] = [];
  /** In a copy of the plan: the doubt that it takes for a replacement. */
  hypotheses?: Doubt;
  engineSteps?: EngineSteps;
  /** Set in an update that needs a preview and has none. */
  ownPreview?: OwnPreview;
  /** For a resource that only reads something with `.get()`: the URN of the one, in another stack, that owns it. */
  owners?: ReadonlyMap<string, string>;
  /** What the sources that are in this copy have read in full. */
  coverage: readonly Coverage[] = [];
  readonly deployed: ResourceSet<DeployedResource>;
  readonly pendingDeletes: readonly DeployedResource[];

  constructor(
    readonly providers: Providers,
    readonly run: Run,
    public state: DeployedState,
    readonly program = new ResourceSet<DesiredResource>(),
  ) {
    const resources = state.resources ?? [];
    this.deployed = new ResourceSet(resources.filter(({ pendingDelete }) => !pendingDelete));
    this.pendingDeletes = resources.filter(({ pendingDelete }) => pendingDelete);
  }

  /** No preview is known to have passed before this update. */
  get lacksPreview(): boolean {
    return this.run.flags.skipPreview && this.ownPreview?.result !== "passed";
  }

  /** This plan, with one resource as a later export shows it. */
  withLater(later: DeployedResource): Plan {
    const resources = [...(this.state.resources ?? []).filter(({ urn }) => urn !== later.urn), later];
    return this.copy({ resources });
  }

  /** Takes a fresher view of one deployed resource, or one that state lacks. Its step is then predicted again. */
  refresh(resource: DeployedResource): void {
    const others = (this.state.resources ?? []).filter(
      ({ urn, pendingDelete }) => urn !== resource.urn || pendingDelete,
    );
    this.state = { ...this.state, resources: [...others, resource] };
    this.deployed.put(resource);
    const desired = this.successorOf(resource);
    if (desired) this.program.put({ ...desired });
  }

  /** This plan, with each step that has this doubt taken for a replacement. */
  fearing(doubt: Doubt): Plan {
    return Object.assign(this.copy(this.state), { hypotheses: doubt });
  }

  /** This run, with other resources on its two sides. */
  holding(resources: readonly DeployedResource[], program?: readonly DesiredResource[]): Plan {
    return this.copy({ ...this.state, resources }, program && new ResourceSet(program));
  }

  /** The same, as if the program had ended and held no more than these. */
  holdingOnly(resources: readonly DeployedResource[], program: readonly DesiredResource[]): Plan {
    return Object.assign(this.holding(resources, program), { complete: true });
  }

  private copy(state: DeployedState, program = this.program): Plan {
    const { complete, shownLeavers, created, engineSteps, ownPreview, hypotheses, owners, coverage } = this;
    return Object.assign(new Plan(this.providers, this.run, state, program), {
      complete,
      shownLeavers,
      created,
      engineSteps,
      ownPreview,
      hypotheses,
      owners,
      coverage,
    });
  }

  priorOf<R extends DesiredResource>(desired: R): Deployed<R> | undefined;
  priorOf(desired: Pick<DesiredResource, "urn" | "aliases">): DeployedResource | undefined;
  priorOf(desired: Pick<DesiredResource, "urn" | "aliases">): DeployedResource | undefined {
    const prior = [desired.urn, ...desired.aliases].map((urn) => this.deployed.get(urn)).find(Boolean);
    return prior?.external ? undefined : prior;
  }

  successorOf<R extends DeployedResource>(prior: R): Desired<R> | undefined;
  successorOf(prior: DeployedResource): DesiredResource | undefined {
    return (
      this.program.get(prior.urn) ??
      this.program.withAlias(prior.urn).find((desired) => this.priorOf(desired) === prior)
    );
  }

  pairOf<R extends Resource>(resource: R): Pair<R>;
  pairOf(resource: Resource): Pair {
    return resource.side === "desired"
      ? { prior: this.priorOf(resource), desired: resource }
      : { prior: resource, desired: this.successorOf(resource) };
  }

  /** The resource as the program declares it or, failing that, as it is deployed. */
  latest<R extends Resource>(resource: R): Either<R>;
  latest(resource: Resource): Resource {
    return this.pairOf(resource).desired ?? resource;
  }

  /** What the program declares, and what is deployed and has not been declared again. */
  latestOf<Types extends ResourceType[]>(...types: Types): (Resource & FieldsOf<Types[number]>)[] {
    return [
      ...this.program.of(...types),
      ...this.deployed.of(...types).filter((prior) => !this.successorOf(prior)),
    ];
  }

  /** A resource that this one refers to, from the same side if that has it. */
  resolve(from: Resource, urn: string | undefined): Resource | undefined {
    const owner = urn && this.owners?.get(urn);
    return (from.side === "desired" ? this.program.get(urn) : undefined) ?? this.deployed.get(owner ?? urn);
  }

  providerOf(resource: Resource): Resource | undefined {
    return this.resolve(resource, resource.provider);
  }

  parentOf(resource: Resource): Resource | undefined {
    if (resource.parent || resource.side === "deployed") return this.resolve(resource, resource.parent);
    return this.inferParent(resource);
  }

  /** Nearest first. */
  ancestorsOf(resource: Resource): Resource[] {
    const ancestors = new Set<Resource>();
    for (let next = this.parentOf(resource); next && !ancestors.has(next); next = this.parentOf(next))
      ancestors.add(next);
    return [...ancestors];
  }

  /** Older CLIs name no parent until the program ends. The URN gives its type, and children extend its name. */
  private inferParent(resource: DesiredResource): Resource | undefined {
    if (RootStack.is(resource)) return undefined;
    const types = parseUrn(resource.urn)?.qualifiedType.split("$") ?? [];
    if (types.length < 2) return this.program.of(RootStack)[0];
    const deployedParent = this.program.get(this.deployed.get(resource.urn)?.parent);
    if (deployedParent) return deployedParent;
    const candidates = this.program.ofQualifiedType(types.slice(0, -1).join("$"));
    if (candidates.length === 1) return candidates[0];
    return candidates
      .filter(({ name }) => resource.name.startsWith(name))
      .sort((a, b) => b.name.length - a.name.length)[0];
  }
}
