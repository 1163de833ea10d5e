// Uses the JavaScript runtime as a game would, in a page that forbids eval. See conftest.py for the commands.
const [file, runtime] = process.argv.slice(2);
const { readFileSync } = require("fs");
const page = {};
require("vm").runInNewContext(readFileSync(runtime, "utf8"), page, { contextCodeGeneration: { strings: false } });
const { Treegen } = page;
let brain, memory;

const commands = {
  load(text) {
    try {
      brain = Treegen.load(text);
    } catch (error) {
      if (error instanceof Treegen.LoadError) return `refused: ${error.message}`;
      throw error;
    }
    memory ??= brain.newMemory(1);
  },
  try(text) {
    const refusal = commands.load(text);
    if (refusal) return refusal;
    const { inputs = [], lists = [] } = brain.data, ones = (all) => Object.fromEntries(all.map(({ name }) => [name, 1]));
    const given = { ...ones(inputs), ...Object.fromEntries(lists.map(({ name, fields }) => [name, [ones(fields), ones(fields)]])) };
    memory = brain.newMemory();
    return [0, 1, 2].map(() => brain.decide(given, { memory, dt: 2, path: [] }).rule).join(" ");
  },
  decide(dt, ...inputs) {
    const decision = brain.decide(inputs.map(Number), { memory, dt: +dt });
    return [decision.rule, decision.action, ...Object.values(decision.arguments)].join(" ");
  },
  save: () => JSON.stringify(memory),
  restore: (text) => void (memory = JSON.parse(text)),
  evaluate(code) {
    try {
      return JSON.stringify(eval(code));
    } catch (error) {
      return JSON.stringify(`${error.name}: ${error.message}`);
    }
  },
};

for (const line of readFileSync(file, "utf8").split("\x1e")) {
  const [name, ...values] = line.split("\x1f");
  process.stdout.write(`${commands[name](...values) ?? ""}\x1e`);
}
