-- A player walks up to the guard of ../guard.tgen, and attacks.
--   treegen build examples/guard.tgen --to lua -o out && lua examples/loops/game.lua out
package.path = ... .. "/?.lua;" .. package.path
local guard = require("guard")

local memory = guard.new_memory(1)
for second = 0, 4 do
    local decision = guard.decide({ distance = 9 - 2 * second, player_attacking = second == 4 }, memory, 1)
    print(second .. ": " .. decision.action)
end
