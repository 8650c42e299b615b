// How outcomes travel to the `eks-guard` command, in a debug line of the engine's event log. The engine blanks each
// secret config value wherever it finds it there. That is wanted in the values that a message quotes. Anywhere else, a
// secret such as "node" would break the JSON and could be read off the sentence. So all but those values is spelt in
// Braille, which no secret is.
import { randomUUID } from "node:crypto";
import { BLINDED } from "../formats/parsed";
import { printable } from "./message";
import type { Entry, Judged } from "./outcome";

const BRAILLE = 0x2800;
const toBraille = (text: string): string =>
  Array.from(Buffer.from(text), (byte) => String.fromCharCode(BRAILLE + byte)).join("");
const fromBraille = (text: string): string =>
  Buffer.from(Array.from(text, (cell) => cell.charCodeAt(0) - BRAILLE)).toString();

/** No UTF-8 text has these bytes, and `printable` leaves no control character in a value. */
const EDGE = String.fromCharCode(BRAILLE + 0xff);
const BREAK = "\u001f";
const SLOT = "\u0000";
const MARK = `${EDGE}${toBraille("eks-guard-journal-2")}${EDGE}`;

/** The fields of an entry that may hold a quoted value. */
const TEXTS = new Set(["consequence", "cause", "fix", "text", "id"]);

export const quotedBy = (entry: Entry): readonly string[] =>
  ("problem" in entry ? entry.problem.quoted : "id" in entry ? entry.quoted : []) ?? [];

const inJson = (text: string): string => printable(JSON.stringify(text)).slice(1, -1);

/** An entry, with the start of its violation's text as the engine has blanked it, and the copy of the pack that sent it. */
export type Journalled = Entry & { readonly asInEvent?: string; readonly packFolder?: string };

/** Text that is in no event log yet, and that no secret can blank. */
export const newMark = (): string => toBraille(randomUUID());

export const startOfViolation = ({ consequence, cause }: Judged): string =>
  [consequence, `Cause: ${cause}`].map(printable).join("\n");

/** `quoted` has the values that any of these entries may quote. */
export function toJournalLine(entries: readonly Journalled[], quoted: ReadonlySet<string>): string {
  const longestFirst = [...quoted].filter(Boolean).sort((a, b) => b.length - a.length);
  const values: string[] = [];
  const slot = randomUUID();
  const withSlots = (text: string): string => {
    const value = longestFirst.find((each) => text.includes(each));
    if (value === undefined) return text;
    return text
      .split(value)
      .map((piece, at) => (at > 0 && values.push(inJson(value)) ? slot : "") + withSlots(piece))
      .join("");
  };
  const json = JSON.stringify(entries, (key, value: unknown) =>
    key === "quoted" ? undefined : typeof value === "string" && TEXTS.has(key) ? withSlots(value) : value,
  );
  const frame = printable(json).replaceAll(slot, SLOT);
  const starts = entries.map((entry) => ("id" in entry ? startOfViolation(entry) : ""));
  return MARK + [toBraille(frame), ...starts, ...values].join(BREAK) + EDGE;
}

/** None if it is another line. Throws if it is damaged. */
export function fromJournalLine(line: string): Journalled[] {
  const start = line.indexOf(MARK);
  if (start < 0) return [];
  const [braille = "", ...rest] = line.slice(start + MARK.length, line.lastIndexOf(EDGE)).split(BREAK);
  const pieces = fromBraille(braille).split(SLOT);
  const values = rest.splice(rest.length - (pieces.length - 1));
  // What is left of a value would give a short secret away.
  const shown = values.map((value) => (value.includes(BLINDED) ? BLINDED : value));
  const entries = JSON.parse(pieces.map((piece, at) => piece + (shown[at] ?? "")).join("")) as Entry[];
  return entries.map((entry, at) => ({ ...entry, asInEvent: rest[at] }));
}
