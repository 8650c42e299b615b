// A message as data. Each language spells its code in its own way, and a quoted value may have to be blanked.

export type Part =
  | string
  /** An input or an option, by its path in the engine's spelling. */
  | { readonly input: readonly string[] }
  | { readonly setting: string; readonly value: string | number | boolean }
  | { readonly alias: string }
  | { readonly dependsOn: string }
  | { readonly idiom: "toJson" | "requireOutput" }
  /** It comes from an input, or from the CLI. */
  | { readonly quoted: string };

export interface Phrase {
  readonly parts: readonly Part[];
}

export type Text = string | Phrase;

export const partsOf = (text: Text): readonly Part[] => (typeof text === "string" ? [text] : text.parts);

/** The tag for a template that holds a phrase. */
export const phrase = (words: TemplateStringsArray, ...inserts: readonly (Text | number)[]): Phrase => ({
  parts: words.flatMap((word, at) => {
    const insert = inserts[at] ?? "";
    return [word, ...partsOf(typeof insert === "number" ? `${insert}` : insert)];
  }),
});

export const joined = (texts: readonly Text[], separator: string): Phrase => ({
  parts: texts.flatMap((text, at) => [at > 0 ? separator : "", ...partsOf(text)]),
});

/** A path as text has dots between its keys. */
export const input = (path: string | readonly string[]): Phrase => ({
  parts: [{ input: typeof path === "string" ? path.split(".") : path }],
});

export const setting = (name: string, value: string | number | boolean): Phrase => ({
  parts: [{ setting: name, value }],
});
export const alias = (urn: string): Phrase => ({ parts: [{ alias: urn }] });
export const dependsOn = (variable: string): Phrase => ({ parts: [{ dependsOn: variable }] });
export const idiom = (name: "toJson" | "requireOutput"): Phrase => ({ parts: [{ idiom: name }] });
export const quote = (value: string): Phrase => ({ parts: [{ quoted: value }] });
