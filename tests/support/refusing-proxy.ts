// Recorded stacks name real hosts. Whatever is not on loopback comes here, and goes no further.
import { createServer } from "node:http";
import { listenOnLoopback } from "./process";

/** Each `<host>:<port>` that something has tried to reach. */
export const refusedHosts: string[] = [];

let started;

export const refusingProxy = (): Promise<string> =>
  (started ??= (async () => {
    const server = createServer((_, response) => response.writeHead(403).end()).unref();
    server.on("connect", ({ url }, socket) => {
      refusedHosts.push(url);
      socket.on("error", () => undefined).end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    return `http://127.0.0.1:${await listenOnLoopback(server)}`;
  })());
