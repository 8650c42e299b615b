// Patterns of URNs and type tokens. As on the command line, `*` stops at a colon and `**` does not.
type Matcher = (text: string) => boolean;

function compile(pattern: string): RegExp {
  const source = pattern.replace(/\*+|[^\w]/g, (part) =>
    part === "*" ? "[^:]*" : part.startsWith("*") ? ".*" : `\\${part}`,
  );
  return new RegExp(`^${source}$`, "s");
}

/** Each pattern is filed under a piece of its own text, so that a long list costs a resource little more than a short one. */
function matcherOf(patterns: readonly string[]): Matcher {
  const exact = new Set(patterns);
  const wild = patterns.filter((pattern) => pattern.includes("*"));
  const piecesOf = (pattern: string): string[] => pattern.match(/[^*:]+/g) ?? [""];
  const uses = new Map<string, number>();
  for (const piece of wild.flatMap(piecesOf)) uses.set(piece, (uses.get(piece) ?? 0) + 1);
  const filed = new Map<string, RegExp[]>();
  for (const pattern of wild) {
    const [rarest = ""] = piecesOf(pattern).sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));
    if (!filed.has(rarest)) filed.set(rarest, []);
    filed.get(rarest)?.push(compile(pattern));
  }
  const lengths = [...new Set([...filed.keys()].map(({ length }) => length))];
  return (text) => {
    if (exact.has(text)) return true;
    for (const length of lengths)
      for (let at = 0; at + length <= text.length; at++)
        if (filed.get(text.slice(at, at + length))?.some((each) => each.test(text))) return true;
    return false;
  };
}

const matchers = new WeakMap<readonly string[], Matcher>();

export function matchesAny(patterns: readonly string[], text: string): boolean {
  if (patterns.length === 0) return false;
  const matcher = matchers.get(patterns) ?? matcherOf(patterns);
  matchers.set(patterns, matcher);
  return matcher(text);
}

const COLONS = { type: 2, urn: 10 };

/** Whether it has the shape of a type token, `<package>:<module>:<name>`, or of a URN. */
export function canMatchAnything(pattern: string): boolean {
  const colons = pattern.split(":").length - 1;
  const [start = ""] = pattern.split("*");
  const mayBeUrn = "urn:pulumi:".startsWith(start) || start.startsWith("urn:pulumi:");
  if (pattern.includes("**")) return mayBeUrn || colons <= COLONS.type;
  return mayBeUrn && colons >= COLONS.urn ? true : colons === COLONS.type && !start.startsWith("urn:");
}
