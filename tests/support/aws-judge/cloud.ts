// Stand-ins for AWS's API, on loopback: our own for EKS, and moto for the rest.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { freePorts, listenOnLoopback } from "../process";
import { ACCOUNT } from "../stand-ins/aws";
import { motoFolder } from "../toolchain";
import { editAudiences } from "./audiences";
import { eksStandIn } from "./eks-stand-in";

async function startMoto() {
  const [port] = await freePorts(1);
  const env = {
    MOTO_ACCOUNT_ID: ACCOUNT,
    MOTO_IAM_LOAD_MANAGED_POLICIES: "true",
    MOTO_EC2_LOAD_DEFAULT_AMIS: "false",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  const args = [join(__dirname, "moto-server.py"), "-H", "127.0.0.1", "-p", `${port}`];
  const child = spawn(join(await motoFolder(), "python"), args, {
    env,
    stdio: "ignore",
  });
  const stop = () => child.kill("SIGKILL");
  process.once("exit", stop);
  const answers = () => once(request({ host: "127.0.0.1", port, path: "/moto-api/" }).end(), "response");
  for (let tries = 0; !(await answers().catch(() => false)); tries++) {
    if (tries === 400) throw new Error("moto did not start");
    await sleep(250);
  }
  return { port, stop };
}

async function answerAsEks(eks, region, incoming, outgoing) {
  const url = new URL(incoming.url, "http://127.0.0.1");
  const {
    status = 200,
    error,
    ...reply
  } = eks({
    method: incoming.method,
    path: url.pathname.split("/").slice(1).map(decodeURIComponent),
    query: url.searchParams,
    body: JSON.parse((await text(incoming)) || "{}"),
    region,
  });
  outgoing.writeHead(status, error && { "x-amzn-errortype": error }).end(JSON.stringify(reply));
}

/** Every other address goes to this proxy, which refuses it and notes it. */
function tripwire(strays) {
  const refuse = (incoming, connection) => {
    strays.push(incoming.url);
    connection.destroy();
  };
  return createServer(refuse).on("connect", refuse);
}

export async function startCloud(site) {
  const moto = await startMoto();
  const stored = new Map();
  const eks = eksStandIn(site, stored);
  const front = createServer({ keepAliveTimeout: 0 }, async (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const region = /\/([a-z0-9-]+)\/eks\/aws4_request/.exec(headers.authorization ?? "")?.[1];
    if (region) return void answerAsEks(eks, region, incoming, outgoing);
    const body = await text(incoming);
    const callMoto = async (form) =>
      (
        await fetch(`http://127.0.0.1:${moto.port}`, {
          method,
          headers: { authorization: headers.authorization },
          body: new URLSearchParams(form),
        })
      ).text();
    const answer = await editAudiences(new URLSearchParams(body), callMoto);
    if (answer) return void outgoing.end(answer);
    const onward = request({ host: "127.0.0.1", port: moto.port, method, path, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    onward.on("error", () => outgoing.destroy()).end(body);
  });
  const strays = [];
  const trap = tripwire(strays);
  const proxy = `http://127.0.0.1:${await listenOnLoopback(trap)}`;
  return {
    strays,
    allOfEks: () =>
      structuredClone(
        [...stored.values()].map((each) => ({ ...each, policies: [...(each.policies?.values() ?? [])] })),
      ),
    env: {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${await listenOnLoopback(front)}`,
      AWS_ACCESS_KEY_ID: "made-up",
      AWS_SECRET_ACCESS_KEY: "made-up",
      AWS_REGION: "us-west-2",
      AWS_EC2_METADATA_DISABLED: "true",
      CHECKPOINT_DISABLE: "1",
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,
      NO_PROXY: "127.0.0.1,localhost",
    },
    stop() {
      moto.stop();
      for (const server of [front, trap]) server.close().closeAllConnections();
    },
  };
}
