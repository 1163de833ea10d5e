// Races the medic and the archer against the same loops by hand. Prints each side's seconds for a decision.
import * as archer from "./archer.mjs";
import * as medic from "./medic.mjs";
import { race, rowsOf } from "./race.mjs";

function nearestHurt(allies, healBelow) {
  let target = 0, nearest = Infinity;
  for (const ally of allies) if (ally.hp < healBelow && ally.distance < nearest) (target = ally.id), (nearest = ally.distance);
  return target;
}

function greatestThreat(foes) {
  let target = 0, highest = -Infinity;
  for (const foe of foes) {
    const score = foe.hp / (1 + foe.distance);
    if (score > highest) (target = foe.id), (highest = score);
  }
  return target;
}

const units = rowsOf("lists", 3).map(([id, hp, distance]) => ({ id: id | 0, hp, distance }));
const lists = Array.from({ length: units.length / 32 }, (_, row) => units.slice(32 * row, 32 * row + 32));
race(lists.length,
  (results) => lists.forEach((allies, row) => (results[row] = medic.decide({ allies }).arguments.target)),
  (results) => lists.forEach((allies, row) => (results[row] = nearestHurt(allies, 0.6))));
race(lists.length,
  (results) => lists.forEach((foes, row) => (results[row] = archer.decide({ foes }).arguments.target)),
  (results) => lists.forEach((foes, row) => (results[row] = greatestThreat(foes))));
