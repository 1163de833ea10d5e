// Why the decision came out as it did: the steps that `treegen explain` gives, each let, and the memory.
// `stepsOf` mirrors treegen/reference/paths.py.
"use strict";

const MOST_STEPS_SHOWN = 60, FIRST_STEPS_SHOWN = 8;

/** `items` has the item that each pick has entered. */
function readingOf(position, { values, lets }, items) {
  const reading = model.readings[position], item = items?.get(reading.pick);
  let number = reading.let === undefined ? values[reading.control] : lets.get(reading.let);
  if (item !== undefined) number = reading.field === null ? item : values[model.statements[reading.pick].list][item][reading.field];
  return { position, name: reading.text, value: valueText(reading, number, "spelled") };
}

function standings(scores, isDrawn) {
  const total = scores.reduce((sum, score) => sum + (score || 0), 0);
  return scores.map((score) => {
    if (Number.isNaN(score)) return "left out";
    return isDrawn ? `chance ${Number(((100 * score) / total).toPrecision(3))}%` : `score ${floatText(score)}`;
  });
}

function stepsOf(trace) {
  const steps = [], items = new Map(), indents = new Map([["", 0]]);
  trace.events.forEach(({ id, entered, scores }, position) => {
    const statement = model.statements[id], { op, parts } = statement;
    const depth = indents.get(statement.tree) + statement.depth;
    const step = ({ text, place, reads }, more) =>
      ({ id, part: -1, text, place, depth, remark: "", values: reads.map((each) => readingOf(each, trace, items)), ...more });
    const part = (at, more) => step(parts[at], { part: at, depth: depth + (op === "if" ? 0 : 1), held: at === entered, ...more });
    const upToEntered = (list) => list.slice(0, entered === undefined ? undefined : entered + 1);
    const enteredLast = (candidates) => candidates.sort((a, b) => a.held - b.held)
      .map((each) => (each.held || ["", "left out"].includes(each.remark) ? each : { ...each, held: undefined }));
    const add = (list) => list.forEach((each) => steps.push(each));
    if (statement.calls !== undefined) indents.set(statement.calls, depth + 1);

    if (op === "simple" || op === "keep") {
      steps.push(step(statement, op === "keep" && position < trace.events.length - 1 ? { held: false } : {}));
    } else if (op === "if" || op === "match") {
      if (op === "match") steps.push(step(statement));
      add(upToEntered(parts).map(({ text }, at) => part(at, text === "else" ? { held: undefined } : {})));
    } else if (op === "choose" || op === "best") {
      const remarks = standings(scores, op === "choose"), held = heldIn(trace.before, id, trace.dt);
      const isHeld = held && held.part === entered && heldIn(trace.after, id)?.age === held.age;
      steps.push(step(statement, { remark: !isHeld ? "" : held.age === undefined ? "drawn earlier" : `drawn ${seconds(held.age)} ago` }));
      add(enteredLast(parts.map((_, at) => part(at, { remark: remarks[at] }))));
    } else if (op === "pick") {
      const isFirst = statement.order === "first", list = trace.values[statement.list];
      const remarks = isFirst ? [] : standings(scores, statement.order === "weighted");
      steps.push(step({ ...statement, reads: [] }, { remark: list.length ? "" : "the list is empty" }));
      add(enteredLast((isFirst ? upToEntered(list) : list).map((_, at) => {
        const text = `${model.controls[statement.list].spelled}[${at}]`;
        items.set(id, at);
        return step(statement, { text, part: at, depth: depth + 1, held: at === entered, remark: remarks[at] ?? "" });
      })));
      items.set(id, entered);
    } else {
      const held = heldIn(trace.before, id, trace.dt), age = held?.age === undefined ? "" : ` for ${seconds(held.age)}`;
      const running = held && held.part === entered ? `running${age}` : "starts";
      steps.push(step(statement));
      add(upToEntered(parts).map((_, at) => part(at, { held: undefined, remark: at === entered ? running : "ended" })).slice(held?.part));
    }
  });
  return steps;
}

class Why {
  constructor(onFind) {
    this.onFind = onFind;
    this.formulas = new Map(model.lets.map(({ reading, formula }) => [reading, formula]));
  }

  show(trace) {
    const steps = stepsOf(trace), skipped = steps.length - MOST_STEPS_SHOWN;
    const isCut = skipped > 1 && !this.showsAll;
    const shown = isCut ? [...steps.slice(0, FIRST_STEPS_SHOWN), ...steps.slice(FIRST_STEPS_SHOWN + skipped)] : steps;
    const rows = shown.map((step) => this.row(step));
    if (isCut) {
      const onclick = () => ((this.showsAll = true), this.show(trace));
      rows.splice(FIRST_STEPS_SHOWN, 0, element("li", {}, element("button", { className: "link", onclick }, `Show ${counted(skipped, "more step")}`)));
    }
    coloured(rows.at(-1), colourOf(trace.decision)).classList.add("decides");
    byId("steps").replaceChildren(...rows);
    byId("steps").scrollTop = byId("steps").scrollHeight;
    const read = new Set(steps.flatMap(({ values }) => values.map(({ position }) => position)));
    byId("lets")?.replaceChildren(...model.lets.map(({ text, formula, doc, reading }) =>
      this.entry(text, reading === null ? "" : readingOf(reading, trace).value, read.has(reading), formula, doc)));
    byId("memory")?.replaceChildren(...this.memory(trace, read));
  }

  row(step) {
    const verdict = step.held === undefined ? "" : step.held ? "yes" : "no";
    const values = step.values.map(({ position, name, value }) =>
      element("span", { className: "reading", title: this.formulas.get(position) ?? "" }, `${name} = `, element("b", {}, value)));
    const row = element("li", { className: verdict, title: step.place, onclick: () => getSelection().isCollapsed && this.onFind(step) },
      element("code", {}, step.text),
      verdict && element("span", { className: "verdict" }, verdict),
      (step.remark || values.length) && element("div", { className: "readings" }, step.remark && element("i", {}, step.remark), ...values));
    row.style.setProperty("--depth", Math.min(step.depth, 8));
    return row;
  }

  memory(trace, read) {
    const states = STATES.map((at) => {
      const control = model.controls[at], [before, after] = [trace.values[at], stateIn(trace.after, at)].map((each) => valueText(control, each));
      return this.entry(control.text, before === after ? before : `${before} → ${after}`, true);
    });
    return [...model.memory.map((each) => this.entry(model.readings[each].text, readingOf(each, trace).value, read.has(each))), ...states];
  }

  entry(name, value, isRead, formula, doc) {
    return element("li", { className: isRead ? "" : "unread", title: doc ?? "" },
      element("code", {}, name), element("b", {}, value), formula && element("code", { className: "formula" }, formula));
  }
}
