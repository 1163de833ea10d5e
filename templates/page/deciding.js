// The page's one use of the runtime. A moment is `values`, one for each control, and `dt`.
"use strict";

const brain = Treegen.load(byId("behaviour").textContent);
const ACTION_POSITIONS = new Map(model.actions.map(({ name }, at) => [name, at]));
const RULE_NODES = new Map(model.nodes.filter((node) => node.rule).map((node) => [node.rule, node]));

// An outcome is an action or, where the brain returns a number, a rule.
const OUTCOMES = model.actions.length ? model.actions : Object.assign([], Object.fromEntries(RULE_NODES));
const outcomeOf = ({ action, rule }) => (model.actions.length ? ACTION_POSITIONS.get(action) : rule);
const colourOf = (decision) => OUTCOMES[outcomeOf(decision)].colour;

const freshMemory = (seed) => brain.newMemory(seed >>> 0);
const copyOf = (memory) => ({ ...memory });

// A memory holds a member by its name, an unknown as null, and what JSON cannot hold as text.
const ODD_NUMBERS = new Map([["inf", Infinity], ["-inf", -Infinity], ["-0", -0]]);

function numberOf({ kind }, saved) {
  const { choices } = model.kinds[kind];
  if (choices) return choices.find(({ name }) => name === saved)?.number ?? NaN;
  return typeof saved === "number" ? saved : (ODD_NUMBERS.get(saved) ?? NaN);
}

function stateIn(memory, at) {
  const control = model.controls[at], number = numberOf(control, memory[control.slot]);
  return Number.isNaN(number) ? parsed(control, control.blank) : number;
}

/** The arm or step that a statement holds, and its age where the rules need that. */
function heldIn(memory, id, dt = 0) {
  const { slot, ageSlot, partNames } = model.statements[id], part = partNames?.indexOf(memory[slot]) ?? -1;
  return part < 0 ? undefined : { part, age: ageSlot === null ? undefined : memory[ageSlot] + (dt > 0 ? Math.fround(dt) : 0) };
}

const argumentOf = (decision, argument) => numberOf(argument, decision.arguments[argument.name]);

/** Makes one decision, and updates the memory. */
function decide({ values, dt }, memory, path, lets) {
  for (const at of STATES) {
    const { slot, kind } = model.controls[at], { choices } = model.kinds[kind];
    if (values[at] !== undefined) memory[slot] = choices ? choices.find(({ number }) => number === values[at]).name : values[at];
  }
  const inputs = INPUTS.map((at) => {
    const { fields } = model.controls[at];
    return fields ? values[at].map((item) => Object.fromEntries(fields.map(({ name }, field) => [name, item[field]]))) : values[at];
  });
  return brain.decide(inputs, { parameters: PARAMS.map((at) => values[at]), memory, dt, path, values: lets });
}

/** A decision with each statement that it reached and each value that it saw. The memory stays as it is. */
function traced(moment, before) {
  const after = copyOf(before), path = [], lets = new Map(), events = [];
  const decision = decide(moment, after, path, lets);
  for (const { statement, part, scores } of path) {
    if (part < 0) events.push({ id: statement, scores: [...(scores ?? [])] });
    else events.at(-1).entered = part;
  }
  const values = model.controls.map((_, at) => moment.values[at] ?? stateIn(before, at));
  return { decision, events, values, lets, before, after, dt: moment.dt };
}

/** `investigate(speed: 5)`. `form` is as for `valueText`. */
function callText(action, valueOf, form = "text") {
  const listed = action.arguments.map((argument) => `${argument[form]}: ${valueText(argument, valueOf(argument), form)}`);
  return listed.length ? `${action[form]}(${listed.join(", ")})` : action[form];
}

function decisionText(decision) {
  if (!model.actions.length) return floatText(decision.value);
  return callText(model.actions[outcomeOf(decision)], (argument) => argumentOf(decision, argument));
}
