const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** A Kubernetes quantity such as `10Gi`, `500M` or `1e9`, as a number. */
export function parseQuantity(quantity: unknown): number | undefined {
  if (typeof quantity === "number") return quantity;
  const [, digits, suffix = ""] =
    /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/.exec(
      typeof quantity === "string" ? quantity : "",
    ) ?? [];
  if (digits === undefined) return undefined;
  if (BINARY.includes(suffix)) return Number(digits) * 1024 ** BINARY.indexOf(suffix);
  return DECIMAL.includes(suffix) ? Number(digits) * 1000 ** (DECIMAL.indexOf(suffix) - 3) : undefined;
}
