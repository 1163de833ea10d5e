// Races the generated modules against m2cgen's JavaScript and, where it is installed, mistreevous.
import { createRequire } from "node:module";
import * as npc from "./npc.mjs";
import { score } from "./peer.mjs";
import { race, rowsOf } from "./race.mjs";
import * as sentry from "./sentry.mjs";

const table = rowsOf("table", 12);
const named = table.map(([x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11]) => ({ x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11 }));
race(table.length, (results) => {
  for (let row = 0; row < table.length; row++) results[row] = npc.decide(named[row]).number;
}, (results) => {
  for (let row = 0; row < table.length; row++) {
    const scores = score(table[row]);
    let best = 0;
    for (let at = 1; at < scores.length; at++) if (scores[at] > scores[best]) best = at;
    results[row] = best;
  }
});

let mistreevous;
try {
  mistreevous = createRequire(import.meta.url)("mistreevous");
} catch {
  process.exit();
}
const timeline = rowsOf("timeline", 6).slice(0, 10000).map(([health, ammo, sees, distance, noise, dt]) =>
  [{ health, ammo, sees_player: sees === 1, distance, noise: ["quiet", "footsteps", "gunshot"][noise] }, dt]);
const agent = {
  senses: null, current: null, elapsed: 0, sinceAlarm: Infinity,
  Hurt() { return this.senses.health < 25 || (this.current === "flee" && this.senses.health < 45); },
  Sees() { return this.senses.sees_player; },
  MayAlarm() { return this.sinceAlarm > 30; },
  MayShoot() { return this.senses.ammo > 0 && this.senses.distance <= 12; },
  Searching() { return this.current === "investigate" && this.elapsed < 3; },
  Heard() { return this.senses.noise !== "quiet"; },
  Do(action) {
    if (action === "raise_alarm") this.sinceAlarm = 0;
    if (action !== this.current) (this.current = action), (this.elapsed = 0);
    return mistreevous.State.SUCCEEDED;
  },
};
const when = (condition, then) => `sequence { condition [${condition}] ${then} }`, act = (action) => `action [Do, "${action}"]`;
const fight = `selector { ${when("MayAlarm", act("raise_alarm"))} ${when("MayShoot", act("attack"))} ${act("chase")} }`;
const tree = new mistreevous.BehaviourTree(`root { selector { ${when("Hurt", act("flee"))} ${when("Sees", fight)}
  ${when("Searching", act("investigate"))} ${when("Heard", act("investigate"))} ${act("patrol")} } }`, agent);
const memory = sentry.newMemory();
race(timeline.length, (results) => {
  timeline.forEach(([inputs, dt], row) => (results[row] = sentry.decide(inputs, { memory, dt }).action));
}, (results) => {
  timeline.forEach(([inputs, dt], row) => {
    (agent.senses = inputs), (agent.elapsed += dt), (agent.sinceAlarm += dt);
    tree.step();
    results[row] = agent.current;
  });
});
