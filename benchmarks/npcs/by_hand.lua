-- Races the generated module against the sentry as a programmer would write it. Prints each side's seconds for a decision.
local folder, rounds = ...
local sentry, rows = dofile(folder .. "/sentry.lua"), {}
for line in io.lines(folder .. "/timeline.txt") do
    local health, ammo, sees, distance, noise, dt = line:match(("(%S+) "):rep(5) .. "(%S+)")
    rows[#rows + 1] = { dt = tonumber(dt), inputs = {
        health = tonumber(health), ammo = tonumber(ammo), sees_player = sees == "1",
        distance = sees == "1" and tonumber(distance) or nil, noise = ({ "quiet", "footsteps", "gunshot" })[noise + 1],
    } }
end

local function decide(npc, senses, dt)
    npc.elapsed, npc.since_alarm = npc.elapsed + dt, npc.since_alarm + dt
    local action = "patrol"
    if senses.health < npc.flee_below or (npc.current == "flee" and senses.health < 45) then action = "flee"
    elseif senses.sees_player then
        if npc.since_alarm > 30 then action, npc.since_alarm = "raise_alarm", 0
        elseif senses.ammo > 0 and senses.distance <= npc.weapon_range then action = "attack"
        else action = "chase" end
    elseif npc.current == "investigate" and npc.elapsed < 3 then action = "investigate"
    elseif senses.noise ~= "quiet" then action, npc.speed = "investigate", 2.5 end
    if action ~= npc.current then npc.current, npc.elapsed = action, 0 end
    return action
end

local memory, params = sentry.new_memory(1), sentry.new_params()
local npc = { flee_below = 25, weapon_range = 12, elapsed = 0, since_alarm = math.huge, speed = 0 }
local sides = {
    function(actions) for at = 1, #rows do actions[at] = sentry.decide(rows[at].inputs, memory, rows[at].dt, params).action end end,
    function(actions) for at = 1, #rows do actions[at] = decide(npc, rows[at].inputs, rows[at].dt) end end,
}
local best, actions, differences = { math.huge, math.huge }, { {}, {} }, 0
for _ = 1, tonumber(rounds) do
    for side = 1, 2 do
        local start = os.clock()
        sides[side](actions[side])
        best[side] = math.min(best[side], (os.clock() - start) / #rows)
    end
end
for at = 1, #rows do differences = differences + (actions[1][at] == actions[2][at] and 0 or 1) end
assert(differences <= #rows / 1000, "the sides disagree")
print(best[1] .. " " .. best[2])
