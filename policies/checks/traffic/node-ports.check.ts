import { input, phrase } from "../../formats/phrase";
import { valuesAlong } from "../../model/value";
import { Service } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, ofEach, pass } from "../check";

const FIRST_PORT = 30000;
const LAST_PORT = 32767;

/** A dry run does not allocate a port, so the preview passes. It only warns, since a cluster may have another range. */
export const nodePortsAreInRange = defineCheck(
  ofEach([Service], (service) => {
    const isOutside = valuesAlong(service.inputs, "spec.ports.nodePort").some(
      (port) => typeof port === "number" && port !== 0 && (port < FIRST_PORT || port > LAST_PORT),
    );
    if (!isOutside) return { port: pass(service) };
    return {
      port: fail({
        id: "node-port",
        by: [service],
        onlyWarns: true,
        consequence: (_, edit) =>
          `${edit} asks for a node port outside the usual range. The API server will probably refuse that, and the update stop half done.`,
        cause: `its nodePort is not between ${FIRST_PORT} and ${LAST_PORT}.`,
        fix: phrase`choose a port in that range, or leave out ${input("nodePort")}.`,
      }),
    };
  }),
);
