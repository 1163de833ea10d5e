// Joins the parts. The page shows one moment of one life, and decides it again whenever something changes.
"use strict";

const PLAY_INTERVAL = 400, SLICE_OF_TIME = 12, MOMENTS_AT_ONCE = 500, ADDRESS_DELAY = 500, PAINTING_DELAY = 30;

const recorded = JSON.parse(byId("recorded").textContent);
const recording = recorded.length ? new Recording(recorded) : undefined;
const tree = new Tree();
const why = new Why((step) => tree.findStep(step));
const timeline = byId("time") && new Timeline((moment) => (pause(), moveTo(moment)));
const controls = makeControls(change);

let life, index;
let draft; // a value that is being typed or dragged. It is shown, and never enters the life.
let before; // the memory with which the moment starts
let trace, playing, painting, painted, catchingUp, addressing, recentSaves = [];

function moveTo(moment, overTyping = !playing) {
  if (moment === undefined) return;
  index = Math.max(Math.min(moment, life.size - 1), 0);
  before = life.memoryBefore(index);
  draft = undefined;
  update(overTyping);
  catchUp();
  saveAddress();
}

/** `value` is undefined where what was typed is no number, and where a state goes back to what was remembered. */
function change(control, value, isFinished, overTyping = false) {
  if (recording) pause();
  if (value === undefined && !overTyping) return void ((draft = undefined), update(false));
  // While time runs, each place of a slider is meant, but not each digit that is typed.
  if (isFinished || (playing && overTyping)) {
    life.set(index, control, value);
    if (overTyping) controls[control].show(value ?? stateIn(before, control), true);
    moveTo(index, false);
  } else if (!playing) {
    draft = { control, value };
    if (overTyping) controls[control].show(value, true);
    update(false);
  }
}

function update(overTyping) {
  const moment = life.at(index), set = draft ? moment.values.with(draft.control, draft.value) : moment.values;
  trace = traced({ values: set, dt: moment.dt }, before);
  const isChanged = (at) => (STATES.includes(at) ? set[at] !== undefined : !same(set[at], life.original(index, at)));
  controls.forEach((control, at) => {
    control.show(trace.values[at], overTyping);
    control.mark(isChanged(at), life.original(index, at));
  });
  showDecision();
  tree.light(trace);
  why.show(trace);
  const isTuned = PARAMS.some((at) => !same(set[at], STARTING_VALUES[at]));
  byId("copy-params")?.toggleAttribute("disabled", !isTuned);
  document.body.classList.toggle("stale", isTuned && Boolean(byId("report")));
  const colourWith = (values) => colourOf(decide({ values, dt: moment.dt }, copyOf(before)));
  clearTimeout(painting);
  painting = setTimeout(paintControls, recording ? PAINTING_DELAY : 0, colourWith, set, 0);
}

function showDecision() {
  const { decision, events } = trace, { place } = model.statements[events.at(-1).id];
  coloured(byId("decision"), colourOf(decision)).textContent = decisionText(decision);
  byId("place").textContent = `rule ${decision.rule}${place && `, ${place}`}`;
  const fault = [...document.querySelectorAll(".control .fault")].find((each) => each.textContent)?.textContent;
  const { batch, row } = life.rows?.[index] ?? {}, differs = batch?.differs(row, decision);
  byId("remark").textContent = fault ? `${fault} This is the decision for its last value.` : differs ? `Recorded: ${batch.recordedText(row)}` : "";
}

/** It stops for breath now and then, so that a slider stays smooth on a large brain. */
function paintControls(colourWith, values, first) {
  const deadline = performance.now() + SLICE_OF_TIME;
  for (let at = first; at < controls.length; at++) {
    if (performance.now() > deadline) return void (painting = setTimeout(paintControls, 0, colourWith, values, at));
    if (model.controls[at].isRead) controls[at].paint((value) => colourWith(values.with(at, value)));
  }
}

/** Decides the rest of every life in slices of time, the one on show first. */
function catchUp(isFirstSlice = true) {
  clearTimeout(catchingUp);
  const deadline = performance.now() + SLICE_OF_TIME;
  const behind = [life, ...(recording?.lives.values() ?? [])].filter((each) => each.decided < each.size);
  for (const each of behind) while (each.decided < each.size && performance.now() < deadline) each.advance(each.decided + MOMENTS_AT_ONCE);
  const isDone = behind.every((each) => each.decided === each.size);
  if (!isDone) catchingUp = setTimeout(catchUp, 0, false);
  if (isFirstSlice || isDone) timeline?.show(life, index);
  if (painted?.life !== life || painted.revision !== life.revision) timeline?.paint(life);
  painted = { life, revision: life.revision };
  if (recording) showDifferences(isDone);
}

function showDifferences(isDone) {
  const lives = [...recording.lives.values()], isCompared = Boolean(recorded[0].results);
  if (isDone) {
    lives.forEach((each, at) => {
      if (each.differing !== undefined) return;
      each.differing = each.differences.reduce((sum, differs) => sum + differs, 0);
      const option = byId("npc").options[at] ?? byId("npc").appendChild(element("option", { value: each.name }));
      const text = `${each.name || "all rows"} (${count(each.size)}${each.differing ? `, ${count(each.differing)} different` : ""})`;
      if (option.text !== text) option.text = text;
    });
    byId("npc").value = life.name;
  }
  const differing = isDone && life.differing;
  const agreement = differing ? `${counted(differing, "decision")} ${differing === 1 ? "differs" : "differ"}` : "Decides as recorded";
  byId("agreement").textContent = !isCompared ? "No recorded decisions" : isDone ? agreement : "Comparing…";
  byId("differences").classList.toggle("some", Boolean(differing));
}

function step() {
  if (index === life.size - 1 && !recording) life.extend(Number(byId("dt").dataset.value));
  moveTo(index + 1);
}

/** A recording plays at the speed at which it was made. */
function play() {
  let clock = life.times[index], last = performance.now();
  const roll = () => {
    const now = performance.now(), isTimed = life.at(Math.min(index + 1, life.size - 1)).dt > 0;
    [clock, last] = [clock + (now - last) / 1000, now];
    const next = isTimed ? (life.seek(index, 1, (at) => life.times[at] > clock) ?? life.size) - 1 : index + 1;
    if (next !== index) moveTo(next);
    if (index === life.size - 1) pause();
  };
  playing = recording ? setInterval(roll, PLAY_INTERVAL / 8) : setInterval(step, PLAY_INTERVAL);
  byId("play").textContent = "Pause";
}

function pause() {
  playing = clearInterval(playing);
  if (timeline) byId("play").textContent = "Play";
}

function open(opened, moment = 0) {
  pause();
  life = opened;
  if (recording) byId("npc").value = life.name;
  for (const [id, value] of Object.entries({ seed: life.seed, dt: byId("dt")?.dataset.value })) showSetting(byId(id), value);
  moveTo(moment);
}

/** A served page that shows the latest moment goes on showing it as the recording grows. */
function takeRows(batches) {
  const isAtEnd = index === life.size - 1 && !draft && !life.edits.has(index);
  for (const batch of batches) recording.add(batch);
  if (isAtEnd) moveTo(life.size - 1, false);
  else catchUp();
}

function saveAddress() {
  const save = () => {
    const at = recording && byId("problem") && index === life.size - 1 && !life.edits.has(index) ? undefined : index;
    const hash = `#${encodeURIComponent(JSON.stringify({ ...life.saved, at, dt: byId("dt")?.dataset.value }))}`;
    if (hash !== location.hash) history.replaceState(null, "", hash);
  };
  // Safari allows 100 changes of an address in 30 seconds, so a long burst is saved only now and then.
  recentSaves = recentSaves.filter((time) => time > performance.now() - 10_000);
  if (recentSaves.length < 10) (recentSaves.push(performance.now()), save());
  else addressing ??= setTimeout(() => ((addressing = undefined), save()), ADDRESS_DELAY);
}

function openAddress() {
  const start = (saved) => {
    if (saved.dt >= 0 && byId("dt")) byId("dt").dataset.value = saved.dt;
    const opened = recording ? recording.opened(saved) : new Sandbox(saved);
    open(opened, Number.isInteger(saved.at) ? saved.at : byId("problem") ? opened.size - 1 : 0);
  };
  try {
    start(JSON.parse(decodeURIComponent(location.hash.slice(1))));
  } catch {
    start({}); // there is no state in the address, or it was cut short
  }
}

function showSetting(field, value) {
  if (field) Object.assign(field, { value, ariaInvalid: false }).dataset.value = value;
}

/** The seed and the step's length count once they are finished. A wrong one is put back, with the browser's message. */
function onSetting(id, apply) {
  byId(id)?.addEventListener("change", ({ target }) => {
    const fault = target.validationMessage;
    showSetting(target, fault ? target.dataset.value : target.value);
    byId("setting-fault").textContent = fault && `${target.ariaLabel}: ${fault}`;
    apply(Number(target.value));
    moveTo(index);
  });
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

function toggleTheme() {
  const theme = getComputedStyle(document.documentElement).colorScheme === "dark" ? "light" : "dark";
  setTheme(theme);
  stored(() => localStorage.setItem("treegen-theme", theme));
}

/** A browser may refuse storage to a local file or to a frame. */
function stored(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function showTab(shown) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.ariaSelected = tab === shown;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== shown;
  }
  why.show(trace); // it can scroll to its last step only while it shows
}

const jump = (direction, passes) => (pause(), moveTo(life.seek(index, direction, passes)));
const differs = (at) => life.differences?.[at];
const clicks = {
  back: () => (pause(), moveTo(index - 1)),
  step: () => (pause(), step()),
  play: () => (playing ? pause() : play()),
  "last-change": () => jump(-1, life.startsStretch),
  "next-change": () => jump(1, life.startsStretch),
  "last-difference": () => jump(-1, differs),
  "next-difference": () => jump(1, differs),
  restart: () => open(life.restartedAt(index)),
  reset: () => (recording ? open(recording.opened({ npc: life.name }), index) : open(new Sandbox())),
  "copy-params": () => offerCopy(paramLines(trace.values, (at) => !same(trace.values[at], STARTING_VALUES[at]))),
  "copy-test": () => (pause(), offerCopy(
    testText(life, index, trace.decision),
    "No short test reaches this decision. A test starts with a fresh memory and seed 0, so it cannot repeat every draw "
      + "or a long past. Nor can it spell an infinity.",
  )),
  theme: toggleTheme,
  report: ({ target }) => target.closest("[data-rule]") && tree.find(RULE_NODES.get(Number(target.closest("[data-rule]").dataset.rule))),
  tabs: ({ target }) => target.role === "tab" && showTab(target),
  skips: ({ target }) => byId(target.dataset.to)?.focus(),
};
const keys = { ",": "back", ".": "step", "[": "last-change", "]": "next-change", p: "last-difference", n: "next-difference" };

for (const [id, onClick] of Object.entries(clicks)) byId(id)?.addEventListener("click", onClick);
onSetting("seed", (seed) => life.reseed(seed));
onSetting("dt", () => {});
byId("npc")?.addEventListener("change", ({ target }) => open(recording.lives.get(target.value)));
byId("situations")?.addEventListener("change", ({ target }) => {
  if (target.selectedIndex) open(new Sandbox(model.situations[target.selectedIndex - 1], BLANK_VALUES), Infinity);
});
byId("situations")?.addEventListener("blur", ({ target }) => (target.selectedIndex = 0));
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, [type=text], [type=search], [type=number]")) return;
  if (event.key === "/") (event.preventDefault(), byId("search").select());
  else byId(keys[event.key])?.click();
});
addEventListener("hashchange", openAddress);
addEventListener("resize", () => timeline?.paint(life));

byId("situations")?.append(...model.situations.map(({ name }) => element("option", {}, name)));
byId("key").append(...keyOfColours());
openAddress();
setTheme(stored(() => localStorage.getItem("treegen-theme")));
