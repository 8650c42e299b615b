import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { Refusal } from "./refusal";

/** Reads no further than the limit, so a pipe that never ends is refused too. A `.gz` file is unpacked. */
export async function readTextFile(path: string, mostMib: number): Promise<string> {
  const limit = mostMib * 2 ** 20;
  const tooLarge = new Refusal({
    cause: `${path} is larger than the limit of ${mostMib} MiB.`,
    fix: "check that it is the right file.",
  });
  const bytes = await buffer(createReadStream(path, { end: limit }))
    .then((read) => (path.endsWith(".gz") ? gunzipSync(read, { maxOutputLength: limit }) : read))
    .catch(({ code = "" }: NodeJS.ErrnoException) => {
      if (code === "ERR_BUFFER_TOO_LARGE") throw tooLarge;
      if (code === "EISDIR")
        throw new Refusal({ cause: `${path} is a folder.`, fix: "name the files in it." });
      if (code.startsWith("Z_"))
        throw new Refusal({ cause: `${path} is not a whole gzip file.`, fix: "copy it again." });
      const cause = code === "ENOENT" ? `${path} does not exist.` : `${path} cannot be read (${code}).`;
      throw new Refusal({ cause, fix: "check its path and permissions." });
    });
  if (bytes.length > limit) throw tooLarge;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal({
      cause: `${path} is not UTF-8 text.`,
      fix: "save it as UTF-8. In Windows PowerShell, > writes UTF-16.",
    });
  }
}
