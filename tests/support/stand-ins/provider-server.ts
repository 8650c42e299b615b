import { createServer } from "node:net";
import * as grpc from "@grpc/grpc-js";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as proto from "@pulumi/pulumi/proto/provider_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { listenOnLoopback } from "../process";

export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export const plain = (struct) => struct?.toJavaScript() ?? {};
export const struct = (value) => Struct.fromJavaScript(JSON.parse(JSON.stringify(value)));

function identify(request) {
  const [, , types, name] = request.getUrn().split("::");
  return { type: types.split("$").pop(), name };
}

function diffResponse({ changed, replaces = [], deleteFirst = false }) {
  const { DIFF_SOME, DIFF_NONE } = proto.DiffResponse.DiffChanges;
  return new proto.DiffResponse()
    .setChanges(changed.length > 0 ? DIFF_SOME : DIFF_NONE)
    .setDiffsList(changed)
    .setReplacesList(replaces)
    .setDeletebeforereplace(deleteFirst);
}

export const changedKeys = (olds, news) =>
  Object.keys({ ...olds, ...news }).filter(
    (key) => !key.startsWith("__") && JSON.stringify(olds[key]) !== JSON.stringify(news[key]),
  );

/** The provider protocol over a stand-in's few plain functions. The engine takes care of secrets. */
function methodsOf(provider) {
  return {
    getPluginInfo: () => new PluginInfo().setVersion("999.0.0"),
    checkConfig: (request) => new proto.CheckResponse().setInputs(request.getNews()),
    diffConfig(request) {
      const olds = plain(request.getOlds());
      const news = plain(request.getNews());
      return diffResponse({ changed: changedKeys(olds, news), replaces: provider.diffConfig?.(olds, news) });
    },
    configure(request) {
      provider.configure?.(plain(request.getArgs()));
      return new proto.ConfigureResponse().setSupportspreview(true);
    },
    check(request) {
      const inputs = provider.check(identify(request), plain(request.getOlds()), plain(request.getNews()));
      return new proto.CheckResponse().setInputs(struct(inputs));
    },
    diff(request) {
      const olds = plain(request.getOldInputs());
      const news = plain(request.getNews());
      const changed = changedKeys(olds, news);
      return diffResponse({ changed, ...provider.diff(identify(request), changed) });
    },
    create(request) {
      const { id, outputs } = provider.create(
        identify(request),
        plain(request.getProperties()),
        request.getPreview(),
      );
      return new proto.CreateResponse().setId(request.getPreview() ? "" : id).setProperties(struct(outputs));
    },
    update: (request) =>
      new proto.UpdateResponse().setProperties(
        struct(provider.update(plain(request.getOlds()), plain(request.getNews()))),
      ),
    read(request) {
      const outputs = provider.read(identify(request), request.getId(), plain(request.getProperties()));
      return new proto.ReadResponse()
        .setId(request.getId())
        .setProperties(struct(outputs))
        .setInputs(request.getInputs());
    },
    invoke: (request) =>
      new proto.InvokeResponse().setReturn(
        struct(provider.invoke(request.getTok(), plain(request.getArgs()))),
      ),
    delete: () => new Empty(),
    cancel: () => new Empty(),
  };
}

export function serveGrpc(service, implementation) {
  const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
  server.addService(service, implementation);
  return new Promise<any>((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve({ server, port }),
    ),
  );
}

const unary = (method) => (call, respond) => {
  try {
    respond(null, method(call.request));
  } catch (error) {
    respond(error);
  }
};

/** Starts a provider for each `bin/pulumi-resource-*` that connects, and stops it when the engine ends that script. */
export async function serveStandIns(factories) {
  const control = createServer((socket) => {
    socket.on("error", () => socket.destroy());
    socket.once("data", async (name) => {
      const methods = Object.entries(methodsOf(factories[name.toString().trim()]()));
      const { server, port } = await serveGrpc(
        ResourceProviderService,
        Object.fromEntries(methods.map(([key, method]) => [key, unary(method)])),
      );
      socket.on("close", () => server.forceShutdown()).write(`${port}\n`);
    });
  });
  // A test that fails before it can clean up must still end.
  return { port: await listenOnLoopback(control.unref()), close: () => control.close() };
}
