/** IAM's wildcards: `*` is any run of characters and `?` is any one. Patterns are users' text, so no RegExp. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return reachable(pattern, text)[text.length] === "end";
}

/** Whether the pattern matches some text that starts with the prefix. */
export function canStartWith(pattern: string, prefix: string): boolean {
  return reachable(pattern, prefix)[prefix.length] !== undefined;
}

/** For each length of `text`: whether the whole pattern ("end") or only a part of it can consume that much. */
function reachable(pattern: string, text: string): ("end" | "part" | undefined)[] {
  let current = Array.from({ length: text.length + 1 }, (_, length) => length === 0);
  const ever = [...current];
  for (const symbol of pattern) {
    const previous = current;
    const shortest = previous.indexOf(true);
    current = previous.map((_, length) =>
      symbol === "*"
        ? shortest >= 0 && length >= shortest
        : previous[length - 1] === true && (symbol === "?" || symbol === text[length - 1]),
    );
    current.forEach((reached, length) => (ever[length] ||= reached));
  }
  return current.map((reached, length) => (reached ? "end" : ever[length] ? "part" : undefined));
}
