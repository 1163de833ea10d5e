// The controls. Each shows one value, and reports a change with `onChange(value, isFinished)`. A value is not
// finished while it is being typed or dragged.
"use strict";

const SAMPLES_ALONG_A_SLIDER = 100, MOST_CHOICES_AS_BUTTONS = 8;

/** A box to type a number in. It says so where what is typed is no number of the right kind. */
class NumberField {
  constructor(declared, label, message, onChange) {
    Object.assign(this, { declared, label, message });
    this.input = element("input", { type: "text", className: "number", inputMode: "decimal", autocomplete: "off", ariaLabel: label });
    if (declared.slider.min < 0) this.input.inputMode = "text"; // a phone's number pad may have no minus
    for (const type of ["input", "change"]) {
      this.input.addEventListener(type, () => {
        const value = this.typed();
        this.isBeingTyped = type === "input" || value === undefined;
        onChange(value, type === "change");
      });
    }
    this.input.addEventListener("blur", () => this.isBeingTyped && !this.fault && this.input.dispatchEvent(new Event("change")));
    this.input.addEventListener("keydown", (event) => {
      const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!sign) return;
      event.preventDefault();
      this.input.value = Number(((this.typed() || 0) + sign * declared.slider.step).toPrecision(declared.slider.step === 1 ? 10 : 6));
      this.input.dispatchEvent(new Event("change"));
    });
  }

  typed() {
    try {
      const isUnknown = this.declared.optional && ["", "?"].includes(this.input.value.trim());
      const value = isUnknown ? NaN : parsed(this.declared, this.input.value);
      this.complain("");
      return value;
    } catch (failure) {
      return void this.complain(`${this.label} needs ${failure.message}.`);
    }
  }

  complain(fault) {
    if (fault || this.fault) this.message.textContent = fault;
    this.fault = fault;
    this.input.ariaInvalid = Boolean(fault);
  }

  show(value, overTyping) {
    if (this.isBeingTyped && !overTyping) return;
    this.isBeingTyped = false;
    this.complain("");
    this.input.value = Number.isNaN(value) ? "" : valueText(this.declared, value);
    this.input.placeholder = Number.isNaN(value) ? "unknown" : "";
  }
}

/** The choices of a bool or an enum. Unknown is among them where it is declared, or where a game passed it. */
function choicesOf(declared) {
  const unknown = { number: NaN, text: "unknown", hidden: !declared.optional };
  return [...model.kinds[declared.kind].choices, unknown];
}

class ChoiceList {
  constructor(declared, label, onChange) {
    this.choices = choicesOf(declared);
    this.input = element("select", { ariaLabel: label }, ...this.choices.map(({ text, hidden }) => element("option", { hidden }, text)));
    this.input.addEventListener("change", () => onChange(this.choices[this.input.selectedIndex].number, true));
  }

  show(value) {
    this.input.selectedIndex = this.choices.findIndex(({ number }) => Object.is(number, value));
  }
}

class Control {
  constructor(declared, position, onChange) {
    Object.assign(this, { declared, onChange });
    this.message = element("p", { className: "fault", role: "alert" });
    this.undo = element("button", { type: "button", className: "undo", onclick: () => onChange(this.original, true, true) });
    this.element = element("div", { className: "control", id: `value-${position}` }, element("span", { className: "name" }, declared.text), this.undo);
  }

  finish(...parts) {
    const { doc } = this.declared;
    this.element.append(...parts.filter(Boolean), this.message, ...(doc ? [element("p", { className: "doc" }, doc)] : []));
  }

  /** `original` is what it had before the user changed it. */
  mark(isChanged, original) {
    const { declared } = this, was = original === undefined || declared.fields ? "" : valueText(declared, original);
    this.original = original;
    this.element.classList.toggle("changed", isChanged);
    this.undo.hidden = !isChanged;
    this.undo.textContent = `↺ ${was}`;
    this.undo.title = this.undo.ariaLabel = was ? `Change back to ${was}` : "Change back";
  }

  /** Shows what each of its values would decide. `colourAt` gives that decision's colour. */
  paint() {}
}

class NumberControl extends Control {
  constructor(declared, position, onChange) {
    super(declared, position, onChange);
    this.field = new NumberField(declared, declared.text, this.message, onChange);
    this.slider = element("input", { type: "range", ariaLabel: declared.text, ...declared.slider });
    const slid = () => parsed(declared, this.slider.value);
    for (const type of ["input", "change"]) this.slider.addEventListener(type, () => onChange(slid(), type === "change", true));
    this.unknown = element("input", { type: "checkbox", onchange: () => onChange(this.unknown.checked ? NaN : slid(), true, true) });
    const unknown = declared.optional && element("label", { className: "unknown" }, this.unknown, "unknown");
    this.finish(this.field.input, element("div", { className: "slider" }, this.slider, unknown));
  }

  show(value, overTyping) {
    this.field.show(value, overTyping);
    this.unknown.checked = Number.isNaN(value);
    if (!Number.isNaN(value)) this.slider.value = value;
  }

  paint(colourAt) {
    const [low, high, step] = [this.slider.min, this.slider.max, this.slider.step].map(Number);
    const stops = Array.from({ length: SAMPLES_ALONG_A_SLIDER }, (_, index) => {
      const steps = Math.round((((index + 0.5) / SAMPLES_ALONG_A_SLIDER) * (high - low)) / step);
      return `${colourAt(low + steps * step)} 0 ${((index + 1) * 100) / SAMPLES_ALONG_A_SLIDER}%`;
    });
    this.slider.style.setProperty("--outcomes", `linear-gradient(90deg, ${stops})`);
  }
}

class ButtonsControl extends Control {
  constructor(declared, position, onChange) {
    super(declared, position, onChange);
    this.choices = choicesOf(declared).map((choice) => {
      const radio = element("input", { type: "radio", name: `value-${position}`, onchange: () => onChange(choice.number, true) });
      return { ...choice, radio, label: element("label", {}, radio, choice.text) };
    });
    this.finish(element("div", { className: "choices", role: "radiogroup", ariaLabel: declared.text }, ...this.choices.map(({ label }) => label)));
  }

  show(value) {
    for (const { number, hidden, radio, label } of this.choices) {
      radio.checked = Object.is(number, value);
      label.hidden = Boolean(hidden) && !radio.checked;
    }
  }

  paint(colourAt) {
    for (const { number, label } of this.choices) if (!label.hidden) coloured(label, colourAt(number));
  }
}

class MenuControl extends Control {
  constructor(declared, position, onChange) {
    super(declared, position, onChange);
    this.list = new ChoiceList(declared, declared.text, onChange);
    this.finish(this.list.input);
  }

  show(value) {
    this.list.show(value);
  }
}

/** A table with a row for each item. */
class ListControl extends Control {
  rows = [];

  constructor(declared, position, onChange) {
    super(declared, position, onChange);
    const blank = () => declared.fields.map((field) => parsed(field, field.blank));
    const onclick = () => onChange([...this.items, this.items.at(-1) ?? blank()], true, true);
    this.add = element("button", { type: "button", ariaLabel: `Add an item to ${declared.text}`, onclick }, "Add");
    const headings = declared.fields.map(({ text, doc }) => element("th", { title: doc }, text));
    this.table = element("table", {}, element("tr", {}, element("th"), ...headings));
    this.finish(this.add, element("div", { className: "items" }, this.table));
  }

  show(items, overTyping) {
    this.items = items;
    while (this.rows.length > items.length) this.rows.pop().element.remove();
    while (this.rows.length < items.length) this.rows.push(this.row(this.rows.length));
    items.forEach((item, at) => this.rows[at].cells.forEach((cell, field) => cell.show(item[field], overTyping)));
    this.table.hidden = !items.length;
  }

  row(at) {
    const { declared, onChange } = this, name = `${declared.text}[${at}]`;
    const cells = declared.fields.map((field, position) => {
      const changed = (value, isFinished) =>
        onChange(value === undefined ? value : this.items.with(at, this.items[at].with(position, value)), isFinished);
      const label = `${name}.${field.text}`;
      return field.slider ? new NumberField(field, label, this.message, changed) : new ChoiceList(field, label, changed);
    });
    const onclick = () => (onChange(this.items.toSpliced(at, 1), true, true), this.add.focus());
    const remove = element("button", { type: "button", className: "link", ariaLabel: `Remove ${name}`, onclick }, "×");
    const row = element("tr", {}, element("th", {}, String(at)), ...[...cells.map(({ input }) => input), remove].map((each) => element("td", {}, each)));
    this.table.append(row);
    return { element: row, cells };
  }
}

/** Each action's colour or, where the brain returns numbers, those of its lowest and highest. */
function keyOfColours() {
  const constants = OUTCOMES.filter(({ text }) => Number.isFinite(Number(text))).sort((a, b) => a.text - b.text);
  const spread = constants.filter((_, at) => at % Math.ceil(constants.length / 5) === 0 || at === constants.length - 1);
  const formula = OUTCOMES.find((outcome) => outcome && !constants.includes(outcome));
  const keyed = model.actions.length ? OUTCOMES : [...spread, ...(formula ? [{ ...formula, text: "a formula" }] : [])];
  return keyed.map(({ text, colour }) => element("li", {}, coloured(element("i", { className: "swatch" }), colour), text));
}

/** Makes a control for each value, and puts it in its section. */
function makeControls(onChange) {
  return model.controls.map((declared, position) => {
    const isShort = !declared.fields && model.kinds[declared.kind].choices?.length <= MOST_CHOICES_AS_BUTTONS;
    const Kind = declared.fields ? ListControl : declared.slider ? NumberControl : isShort ? ButtonsControl : MenuControl;
    const control = new Kind(declared, position, (...change) => onChange(position, ...change));
    const section = byId(declared.isRead ? `${declared.role}s` : "unread");
    section.append(control.element);
    section.hidden = false;
    return control;
  });
}
