import type { ExecaReturnValue } from "execa";

/** The child gets only the variables that it is given, a failure is a result, and the caller ends it. */
export const QUIETLY = { extendEnv: false, reject: false, cleanup: false, stripFinalNewline: false } as const;

/** `code` is there if the program could not be started. */
export type Ended = ExecaReturnValue & { readonly code?: string; readonly name?: string };

export const printedTooMuch = ({ name }: Ended): boolean => name === "MaxBufferError";
