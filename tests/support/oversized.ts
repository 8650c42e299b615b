const range = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Texts past each limit, with what the refusal must say. */
export const OVERSIZED = {
  "5 MiB of text": [() => "a: b\n".repeat(2 ** 20), /larger than the limit of 4 MiB/],
  "65 levels of nesting": [() => "[".repeat(66) + "]".repeat(66), /deeper than the limit of 64/],
  "a million levels of nesting": [() => "[".repeat(1e6), /deeper than the limit of 64/],
  "an alias that holds itself": [() => "a: &a [*a]", /deeper than the limit of 64/],
  "an alias bomb": [
    () =>
      `a0: &a0 [x]\n${range(30, (at) => `a${at + 1}: &a${at + 1} [${range(9, () => `*a${at}`).join()}]`).join("\n")}`,
    /aliases expand past/,
  ],
  "a merge bomb": [
    () =>
      `a0: &a0 {k: 1}\n${range(5000, (at) => `a${at + 1}: &a${at + 1} {<<: *a${at}, k${at}: 1}`).join("\n")}`,
    /merge keys exceeded/,
  ],
  "an alias bomb in a key": [
    () => `a: &a [${range(20000, () => "word").join()}]\n${range(20000, () => "? *a\n: 1").join("\n")}`,
    /aliases/,
  ],
};
