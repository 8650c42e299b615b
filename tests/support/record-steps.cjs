// Preloaded into the pack's process: adds a rule that reports nothing, and writes down the step predicted for each
// resource, both when it comes and when the program has ended. It writes down each outcome too, for its id.
const { appendFileSync, existsSync } = require("node:fs");
const { resolve } = require("node:path");

// A language host that is written in Node loads this too.
if (!existsSync("PulumiPolicy.yaml")) return;

const fromPack = (name) => require(resolve("dist", "policies", name));
const { stepOf } = fromPack("plan/predict");
const { onDeclared, onProgram } = fromPack("rule");

const { Emitter } = fromPack("evaluate/emitter");
const { note } = Emitter.prototype;
Emitter.prototype.note = function (entry) {
  if (entry.id) appendFileSync(process.env.TEST_STEPS, `${JSON.stringify({ outcome: entry })}\n`);
  note.call(this, entry);
};

function write(when, plan, resources) {
  const lines = resources.map((resource) => {
    const { op, why, certain, provisional, deletesFirst, repairs, cause } = stepOf(plan, resource);
    const step = {
      op,
      why,
      certain,
      provisional,
      deletesFirst,
      repairs,
      cause: cause?.kind,
      path: cause?.path,
    };
    return `${JSON.stringify({ when, urn: resource.urn, ...step })}\n`;
  });
  if (plan.state.resources) appendFileSync(process.env.TEST_STEPS, lines.join(""));
}

const everything = (plan) => [
  ...plan.program.all(),
  ...plan.deployed.all().filter((prior) => !plan.successorOf(prior)),
];

fromPack("catalogue").catalogue.push({
  name: "record-steps",
  description: "Records.",
  level: "advisory",
  severity: "low",
  tags: [],
  checks: [
    onDeclared([], (resource, plan) => write("early", plan, [resource])),
    onProgram((plan) => write("end", plan, everything(plan))),
  ],
});
