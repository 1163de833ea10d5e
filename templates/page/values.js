// The page's model, and values as text. A value is a number, with NaN for unknown, or a list of items that
// each have a number for each field.
"use strict";

const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);

/** Makes an element. Children that are strings stay text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function coloured(made, colour) {
  made.style.setProperty("--outcome", colour);
  return made;
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const seconds = (time) => `${Number(time.toFixed(3))} s`;

/** The shortest text that is this 32-bit float. */
function floatText(value) {
  const number = Math.fround(value);
  if (Number.isNaN(number)) return "unknown";
  if (!Number.isFinite(number)) return number < 0 ? "-inf" : "inf";
  if (Object.is(number, -0)) return "-0.0";
  const digits = [6, 7, 8].find((each) => Math.fround(number.toPrecision(each)) === number);
  return String(Number(number.toPrecision(digits || 9)));
}

/** `form` is "text" to show, or "spelled" for a rule file. */
function valueText({ kind }, number, form = "text") {
  const { choices, isWhole } = model.kinds[kind];
  if (choices) return choices.find((choice) => choice.number === number)?.[form] ?? "unknown";
  return isWhole && Number.isFinite(number) ? String(number) : floatText(number);
}

/** The number that some text spells. It throws a RangeError that says what is needed. */
function parsed({ kind }, text) {
  const { choices, isWhole } = model.kinds[kind];
  if (text === "unknown") return NaN;
  const typed = String(text).normalize("NFKC").replace("。", ".").trim();
  const number = choices ? choices.find((choice) => choice.spelled === text)?.number : typed ? Number(typed) : NaN;
  if (isWhole && number !== (number | 0)) throw new RangeError(Number.isInteger(number) ? "a number that fits 32 bits" : "a whole number");
  if (!Number.isFinite(Math.fround(number))) throw new RangeError("a number, such as 20 or 0.5");
  return isWhole ? number | 0 : choices ? number : Math.fround(number);
}

/** A value by names alone, so that an address outlives an edit of the rules. */
function toPlain(control, value) {
  if (!control.fields) return valueText(control, value, "spelled");
  return value.map((item) => control.fields.map((field, at) => [field.name, toPlain(field, item[at])]));
}

function fromPlain(control, plain) {
  if (!control.fields) return parsed(control, plain);
  return plain.map((item) => control.fields.map((field) => parsed(field, new Map(item).get(field.name) ?? field.blank)));
}

/** Values by control, as pairs that JSON can hold. */
const toPairs = (values) => [...values].map(([at, value]) => [model.controls[at].name, toPlain(model.controls[at], value)]);

/** It leaves out what the rules no longer have. */
function fromPairs(pairs) {
  return new Map(pairs.flatMap(([name, plain]) => {
    const at = model.controls.findIndex((control) => control.name === name);
    try {
      return at < 0 ? [] : [[at, fromPlain(model.controls[at], plain)]];
    } catch {
      return [];
    }
  }));
}

function same(a, b) {
  if (!Array.isArray(a)) return Object.is(a, b);
  return a.length === b.length && a.every((each, at) => same(each, b[at]));
}

const positionsOf = (role) => model.controls.flatMap((control, at) => (control.role === role ? [at] : []));
const INPUTS = positionsOf("input"), PARAMS = positionsOf("param"), STATES = positionsOf("state");

/** A value for each control. A state has none unless it is being set, since the memory holds it. */
const valuesAt = (which) => model.controls.map((control) => (control.role === "state" ? undefined : fromPlain(control, control[which])));
const STARTING_VALUES = valuesAt("start"), BLANK_VALUES = valuesAt("blank");
