import { printable } from "../../policies/report/message";

const WIDTH = 110;
const WIDEST_COLUMN = 60;

export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, at) =>
    cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const padded = (cell: string, at: number): string => cell.padEnd(Math.min(widths[at] ?? 0, WIDEST_COLUMN));
  return cells.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}

/** Breaks a line at spaces outside double quotes, so that a URN or a name can still be copied. */
export function wrapped(line: string): string[] {
  const lines: string[] = [];
  for (const word of line.match(/(?:"[^"]{0,2000}"|\S)+/g) ?? []) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
