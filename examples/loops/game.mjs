// A player walks up to the guard of ../guard.tgen, and attacks.
//   treegen build examples/guard.tgen --to js -o examples/loops && node examples/loops/game.mjs
import * as guard from "./guard.mjs";

const memory = guard.newMemory(1);
for (let second = 0; second < 5; second++) {
    const decision = guard.decide({ distance: 9 - 2 * second, player_attacking: second === 4 }, { memory, dt: 1 });
    console.log(`${second}: ${decision.action}`);
}
