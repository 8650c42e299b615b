import { Decoder } from "../model/decode";
import { free } from "../model/field";
import { referencedUrn } from "../model/urn";
import { contains, UNKNOWN } from "../model/value";

interface State {
  readonly urn: string;
  readonly id?: string;
  readonly provider?: string;
  readonly inputs?: unknown;
  /** It is the old half of a replacement. */
  readonly delete?: boolean;
  readonly external?: boolean;
  readonly retainOnDelete?: boolean;
}

/** One of the engine's own steps. A replacement takes three. Every secret in it is masked. */
export interface StepEvent {
  readonly op: string;
  readonly urn: string;
  readonly type: string;
  readonly provider?: string;
  readonly keys?: readonly string[] | null;
  readonly old?: State | null;
  readonly new?: State | null;
}

/** All that the engine does to one resource. */
export interface EngineStep {
  readonly op: "create" | "same" | "update" | "replace" | "delete";
  readonly urn: string;
  readonly type: string;
  readonly retains: boolean;
  readonly deletesFirst: boolean;
  /** The inputs that call for a replacement. */
  readonly keys: readonly string[];
  /** An input of it or of its provider is unknown. The engine then shows an update that may turn out a replacement. */
  readonly hasUnknown: boolean;
  /** Of a replacement: what it replaces. */
  readonly old?: State;
}

const OPS = new Map<string, EngineStep["op"]>([
  ["create", "create"],
  ["import", "create"],
  ["same", "same"],
  ["update", "update"],
  ["create-replacement", "replace"],
  ["import-replacement", "replace"],
  ["delete", "delete"],
  ["delete-replaced", "delete"],
]);

const hasUnknownIn = (inputs: unknown): boolean =>
  contains(new Decoder().props({ inputs }, { inputs: free() }), UNKNOWN);

/** What follows an input's name may be a key of the user's own. */
const inputOf = (key: string): string[] => /[A-Za-z]\w*/.exec(key) ?? [];

/** Folds the engine's events, in their order, into one step for each resource. */
export class EngineSteps {
  private readonly byUrn = new Map<string, EngineStep>();
  /** What an earlier, failed replacement left behind, and this run deletes. */
  private readonly oldCopies: EngineStep[] = [];
  /** A dependent is deleted under its old URN, before the program shows whether it has an alias. */
  private readonly deletedEarly = new Map<string, string>();

  get = (urn: string): EngineStep | undefined => this.byUrn.get(urn);
  all = (): EngineStep[] => [...this.byUrn.values(), ...this.oldCopies];

  add(event: StepEvent): void {
    const { urn, type, old, provider } = event;
    const op = OPS.get(event.op);
    const known = this.byUrn.get(urn);
    if (!op || (event.op === "delete-replaced" && known)) return;
    const object = `${type} ${old?.id ?? ""} ${old?.provider ?? ""}`;
    const early = known?.op === "delete" ? urn : this.deletedEarly.get(object);
    const goneAs = op === "replace" && early && this.byUrn.get(early)?.op === "delete" ? early : undefined;
    if (goneAs) this.byUrn.delete(goneAs);
    if (event.op === "delete-replaced" && !old?.delete) this.deletedEarly.set(object, urn);
    const step: EngineStep = {
      op,
      urn,
      type,
      retains: old?.retainOnDelete === true || old?.external === true,
      deletesFirst: goneAs !== undefined,
      keys: [...new Set((event.keys ?? []).flatMap(inputOf))],
      hasUnknown:
        hasUnknownIn(event.new?.inputs) || this.byUrn.get(referencedUrn(provider ?? ""))?.hasUnknown === true,
      old: (op === "replace" && old) || undefined,
    };
    if (event.op === "delete" && old?.delete) this.oldCopies.push(step);
    else this.byUrn.set(urn, step);
  }
}
