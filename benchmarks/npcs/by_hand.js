// Races the JSON runtime, or a generated module, against the sentry as a programmer would write it. Prints each side's seconds for a decision.
"use strict";
const fs = require("fs");
const [runtime, behaviour, timeline, rounds] = process.argv.slice(2);

class Sentry {
  fleeBelow = 25;
  weaponRange = 12;
  current = null;
  elapsed = 0;
  sinceAlarm = Infinity;
  speed = 0;

  decide({ health, ammo, sees_player, distance, noise }, dt) {
    this.elapsed += dt;
    this.sinceAlarm += dt;
    let action = "patrol";
    if (health < this.fleeBelow || (this.current === "flee" && health < 45)) action = "flee";
    else if (sees_player) {
      if (this.sinceAlarm > 30) (action = "raise_alarm"), (this.sinceAlarm = 0);
      else action = ammo > 0 && distance <= this.weaponRange ? "attack" : "chase";
    } else if (this.current === "investigate" && this.elapsed < 3) action = "investigate";
    else if (noise !== "quiet") (action = "investigate"), (this.speed = 2.5);
    if (action !== this.current) (this.current = action), (this.elapsed = 0);
    return action;
  }
}

const numbers = new Float32Array(new Uint8Array(fs.readFileSync(timeline)).buffer), rows = [], steps = [];
for (let at = 0; at < numbers.length; at += 6) {
  const [health, ammo, sees, distance, noise, dt] = numbers.subarray(at, at + 6);
  rows.push({ health, ammo: ammo | 0, sees_player: sees === 1, distance, noise: ["quiet", "footsteps", "gunshot"][noise] });
  steps.push(dt);
}

(async () => {
const brain = behaviour ? require(runtime).load(fs.readFileSync(behaviour, "utf8")) : await import(require("url").pathToFileURL(runtime));
const npc = new Sentry(), memories = [brain.newMemory(), brain.newMemory()], parameters = { flee_below: 25, weapon_range: 12 };
const sides = [
  function byHand(actions, from, to) {
    for (let row = from; row < to; row++) actions[row] = npc.decide(rows[row], steps[row]);
  },
  function withDefaults(actions, from, to) {
    for (let row = from; row < to; row++) actions[row] = brain.decide(rows[row], { memory: memories[0], dt: steps[row] }).action;
  },
  function withParams(actions, from, to) {
    for (let row = from; row < to; row++) actions[row] = brain.decide(rows[row], { memory: memories[1], dt: steps[row], parameters }).action;
  },
];
// Each stretch is timed apart, since on a busy machine only the fastest side could get through all the rows unbroken.
const STRETCH = 1000, best = sides.map(() => Array(rows.length / STRETCH).fill(Infinity)), actions = sides.map(() => rows.map(() => ""));
for (let round = 0; round < +rounds; round++) {
  sides.forEach((side, index) => best[index].forEach((least, stretch) => {
    const start = performance.now();
    side(actions[index], stretch * STRETCH, (stretch + 1) * STRETCH);
    best[index][stretch] = Math.min(least, performance.now() - start);
  }));
}
if (actions.some((own) => own.filter((action, row) => action !== actions[0][row]).length > rows.length / 1000)) throw new Error("the sides disagree");
console.log(best.map((own) => own.reduce((sum, each) => sum + each) / 1000 / rows.length).join(" "));
})();
