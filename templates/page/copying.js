// The way back to the rules: a moment as a `test`, and tuned params as their lines.
"use strict";

const LONGEST_WHOLE_LIFE = 20, LONGEST_TEST = 256, LONGEST_LINE = 80;

function paramLines(values, isChanged) {
  const lines = PARAMS.filter(isChanged).map((at) => `${model.controls[at].declaration} = ${toPlain(model.controls[at], values[at])}\n`);
  return lines.join("");
}

function givenText(control, value) {
  if (!control.fields) return `${control.spelled} = ${toPlain(control, value)}`;
  const items = value.map((item) => `(${control.fields.map((field, at) => `${field.spelled}: ${toPlain(field, item[at])}`).join(", ")})`);
  return `${control.spelled} = [${items.join(", ")}]`;
}

// A rule file cannot spell an infinity or an unknown param.
function canBeGiven(control, value) {
  if (control.fields) return value.every((item) => control.fields.every((field, at) => canBeGiven(field, item[at])));
  return Number.isFinite(value) || (Number.isNaN(value) && control.role !== "param");
}

function expectedText(decision) {
  const action = model.actions[outcomeOf(decision)], valueOf = (argument) => argumentOf(decision, argument);
  if (!action) return floatText(decision.value);
  return callText({ ...action, arguments: action.arguments.filter((each) => Math.abs(valueOf(each)) !== Infinity) }, valueOf, "spelled");
}

/** The moments from `first` to `last` as a test, which starts with a fresh memory and seed 0. */
function testOver(life, first, last) {
  const lines = [], memory = freshMemory(0);
  let given = BLANK_VALUES, isSpelled = true, decision;
  for (let index = first; index <= last; index++) {
    const moment = life.at(index), values = [...moment.values], dt = index > first ? moment.dt : 0;
    const real = life.memoryBefore(index);
    for (const at of STATES) values[at] ??= stateIn(real, at);
    const changed = model.controls.flatMap((control, at) => {
      const had = control.role === "state" ? stateIn(memory, at) : given[at];
      return control.isRead && !same(values[at], had) ? [givenText(control, values[at])] : [];
    });
    decision = decide({ values, dt }, memory);
    changed.forEach((text, at) => {
      if (at && lines.at(-1).length + text.length < LONGEST_LINE) lines.push(`${lines.pop()}, ${text}`);
      else lines.push(`given ${text}`);
    });
    if (dt > 0) lines.push(`after ${floatText(dt)}`);
    lines.push(`expect ${expectedText(decision)}`);
    isSpelled &&= (model.actions.length > 0 || Number.isFinite(decision.value)) && model.controls.every((control, at) => canBeGiven(control, values[at]));
    given = values;
  }
  return { lines, decision, isSpelled };
}

/** A test that leads to a moment's decision, with as little of what came before as it takes. */
function testText(life, index, decision) {
  const lengths = life instanceof Sandbox && index < LONGEST_WHOLE_LIFE ? [index + 1] : [];
  for (let length = 1; length <= LONGEST_TEST; length = length < 8 ? length + 1 : length * 2) lengths.push(length);
  for (const length of lengths) {
    const test = testOver(life, Math.max(index + 1 - length, 0), index);
    if (!test.isSpelled || test.decision.rule !== decision.rule || decisionText(test.decision) !== decisionText(decision)) continue;
    const name = JSON.stringify(`gives ${decisionText(decision)}`);
    return `test ${name}:\n${test.lines.map((line) => `    ${line}\n`).join("")}`;
  }
  return "";
}

/** Shows the text as well, since a browser may refuse the clipboard. */
async function offerCopy(text, otherwise) {
  const area = byId("copied"), note = byId("copy-note");
  Object.assign(area, { value: text, hidden: !text });
  note.textContent = text ? "Copy this, and paste it into the rule file." : otherwise;
  byId("copy").showModal();
  if (!text) return;
  area.select();
  await navigator.clipboard?.writeText(text).then(() => (note.textContent = "Copied. Paste it into the rule file."), () => {});
}
