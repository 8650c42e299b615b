// Runs a program on the real SDK, in this process, against a stand-in for the engine's resource monitor.
import { Callback } from "@pulumi/pulumi/proto/callback_pb";
import { InvokeResponse } from "@pulumi/pulumi/proto/provider_pb";
import { RegisterResourceResponse } from "@pulumi/pulumi/proto/resource_pb";
import { awaitFeatureSupport, setMockOptions, waitForRPCs } from "@pulumi/pulumi/runtime/settings";
import { runInPulumiStack } from "@pulumi/pulumi/runtime/stack";
import { getStore, withLocalStorage } from "@pulumi/pulumi/runtime/state";
import { plain, struct } from "./provider-server";

// Without structured aliases, the SDK works out those that a child inherits.
const FEATURES = ["secrets", "deletedWith", "replaceWith", "transforms"];

const basicsOf = (request) => ({
  type: request.getType(),
  name: request.getName(),
  parent: request.getParent() || undefined,
  provider: request.getProvider() || undefined,
  version: request.getVersion() || undefined,
  dependencies: request.getDependenciesList(),
});

const goalOf = (request) => ({
  ...basicsOf(request),
  custom: request.getCustom(),
  remote: request.getRemote(),
  props: plain(request.getObject()),
  propertyDependencies: Object.fromEntries(
    request
      .getPropertydependenciesMap()
      .getEntryList()
      .map(([input, [urns = []]]) => [input, urns]),
  ),
  opts: {
    aliases: request.getAliasurnsList(),
    protect: request.getProtect(),
    ignoreChanges: request.getIgnorechangesList(),
    replaceOnChanges: request.getReplaceonchangesList(),
    replaceWith: request.getReplaceWithList(),
    retainOnDelete: request.getRetainondelete(),
    deletedWith: request.getDeletedwith() || undefined,
    deleteBeforeReplace: request.getDeletebeforereplacedefined()
      ? request.getDeletebeforereplace()
      : undefined,
  },
});

const answer = ({ urn, id = "", outputs }) =>
  new RegisterResourceResponse().setUrn(urn).setId(id).setObject(struct(outputs));

function monitorFor(engine, transforms, failures) {
  const inherited = new Map();
  const methods = {
    supportsFeature: (request) => ({ getHassupport: () => FEATURES.includes(request.getId()) }),
    registerResourceOutputs: () => ({}),
    registerResource(request) {
      const goal = goalOf(request);
      const own = request.getTransformsList().map((callback) => transforms[callback.getToken()]);
      const all = [...own, ...(inherited.get(goal.parent) ?? [])];
      for (const transform of all) {
        // As the real SDK does, it turns an unset option into false.
        const opts = { ...goal.opts, deleteBeforeReplace: goal.opts.deleteBeforeReplace ?? false };
        Object.assign(goal, transform({ ...goal, opts }));
      }
      const registered = engine.register(goal);
      inherited.set(registered.urn, all);
      return answer(registered);
    },
    readResource(request) {
      const { urn, outputs } = engine.read({ ...basicsOf(request), id: request.getId() });
      return { getUrn: () => urn, getProperties: () => struct(outputs) };
    },
    invoke: (request) =>
      new InvokeResponse().setReturn(
        struct(engine.invoke(request.getTok(), plain(request.getArgs()), request.getProvider())),
      ),
  };
  const served = (method) => (request, respond) => {
    try {
      const response = method(request);
      setImmediate(respond, null, response);
    } catch (error) {
      failures(error);
    }
  };
  return Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, served(method)]));
}

/** `engine` has `register`, `read` and `invoke`. The first that throws ends the run. */
export const runProgram = (program, isPreview, engine) =>
  new Promise((resolve, reject) =>
    withLocalStorage(async () => {
      const transforms = [];
      setMockOptions(monitorFor(engine, transforms, reject), "infra", "dev", isPreview, "organization");
      (getStore() as any).callbacks = {
        registerTransform: async (transform) => new Callback().setToken(`${transforms.push(transform) - 1}`),
        awaitStackRegistrations: async () => undefined,
      };
      await awaitFeatureSupport();
      await runInPulumiStack(async () => void (await program()));
      // An apply may register more once every call has been answered.
      for (let round = 0; round < 3; round++) await waitForRPCs().then(() => new Promise(setImmediate));
    }).then(resolve, reject),
  );
