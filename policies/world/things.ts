// Finds the resources of both sides by the things that they are, refer to and lie in. It grows as the program is shown.
import type { Site } from "../locate/site";
import type { Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import { isOpaque } from "../model/value";
import type { Plan } from "../plan/plan";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { isPatch, KubernetesObject } from "../providers/kubernetes/object";
import { rendersToYaml } from "../providers/kubernetes/provider";
import { NAMESPACE } from "../providers/kubernetes/things";
import { Identities, type Key } from "./identity";

/** What the index is asked for. */
export const HEADINGS = {
  thing: (key: Key): string => `is ${key}`,
  users: (key: Key, { noun }: ResourceType): string => `${noun} uses ${key}`,
  unresolved: (site: Site, { noun }: ResourceType): string => `${noun} at ${site} is unresolved`,
  lists: (key: Key): string => `lists ${key}`,
  at: (site: Site, { noun }: ResourceType): string => `${noun} at ${site}`,
};

export class Things extends Identities {
  private readonly byHeading = new Map<string, Resource[]>();
  private readonly entered = [0, 0];

  constructor(readonly of: Plan) {
    super(of);
  }

  /** Of both sides, whatever becomes of them. */
  under(heading: string): Resource[] {
    const { deployed, program } = this.of;
    return this.everUnder(heading).filter(
      (each) => (each.side === "deployed" ? deployed : program).get(each.urn) === each,
    );
  }

  everUnder(heading: string): readonly Resource[] {
    for (const [at, side] of [this.of.deployed, this.of.program].entries()) {
      const fresh = side.history.slice(this.entered[at]);
      this.entered[at] = side.history.length;
      for (const resource of fresh.filter((each) => side.get(each.urn) === each))
        for (const each of new Set(this.headingsOf(resource))) {
          const listed = this.byHeading.get(each);
          if (listed) listed.push(resource);
          else this.byHeading.set(each, [resource]);
        }
    }
    return this.byHeading.get(heading) ?? [];
  }

  headingsOf(resource: Resource): string[] {
    const { kind } = resource;
    const site = this.siteOf(resource);
    if ((!kind.links && site === undefined) || rendersToYaml(this.of.providerOf(resource))) return [];
    const own = this.keysOf(resource);
    const used = [...new Set(Object.values(kind.links?.refers ?? {}))].flatMap((each) =>
      this.refs(resource, each),
    );
    // A group may name its launch template in many ways, one of them inside a CloudFormation template.
    const launched =
      ScalingGroup.is(resource) || CloudFormationStack.is(resource) ? resource.dependencies : [];
    return [
      ...own.map(HEADINGS.thing),
      ...[...used, ...launched].flatMap((key) => (typeof key === "string" ? HEADINGS.users(key, kind) : [])),
      ...(kind.links?.exclusive ? [...own, ...this.wholesOf(resource)].map(HEADINGS.lists) : []),
      ...(site !== undefined && used.some(isOpaque) ? [HEADINGS.unresolved(site, kind)] : []),
      ...(site === undefined ? [] : [kind, kind.within ?? kind].map((type) => HEADINGS.at(site, type))),
    ];
  }

  /** The things that it goes with. */
  wholesOf(resource: Resource): Key[] {
    if (KubernetesObject.is(resource))
      return isPatch(resource) ? [] : [this.key(NAMESPACE, this.namespaceOf(resource), resource)];
    const whole = resource.kind.links?.partOf;
    return whole ? this.refs(resource, whole).filter((key) => typeof key === "string") : [];
  }
}

const known = new WeakMap<Plan, Things>();

export function thingsOf(plan: Plan): Things {
  const things = known.get(plan) ?? new Things(plan);
  known.set(plan, things);
  return things;
}
