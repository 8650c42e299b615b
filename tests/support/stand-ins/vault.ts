// A loopback stand-in for Vault's transit keys, which hides nothing. A passphrase costs each command a slow hash.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listenOnLoopback } from "../process";

export const VAULT_KEY = "hashivault://key";

let started;

/** The variables that lead the CLI to this process's one server. */
export function vaultEnv() {
  // A busy test process would close an idle connection just as the CLI uses it again.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { plaintext, ciphertext } = (await json(request)) as any;
    response.end(JSON.stringify({ data: { ciphertext: plaintext, plaintext: ciphertext } }));
  });
  return (started ??= listenOnLoopback(server.unref()).then((port) => ({
    VAULT_SERVER_URL: `http://127.0.0.1:${port}`,
    VAULT_ADDR: `http://127.0.0.1:${port}`,
    VAULT_SERVER_TOKEN: "made-up",
  })));
}
