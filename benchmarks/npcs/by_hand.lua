-- Races the generated modules against the NPCs as a programmer would write them. Prints each side's seconds for a decision.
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

local function nearest_hurt(allies, heal_below)
    local target, nearest = 0, math.huge
    for at = 1, #allies do
        local ally = allies[at]
        if ally.hp < heal_below and ally.distance < nearest then target, nearest = ally.id, ally.distance end
    end
    return target
end

local function greatest_threat(foes)
    local target, highest = 0, -math.huge
    for at = 1, #foes do
        local foe = foes[at]
        local score = foe.hp / (1 + foe.distance)
        if score > highest then target, highest = foe.id, score end
    end
    return target
end

local function race(count, ...)
    local sides, best, results, differences = { ... }, { math.huge, math.huge }, { {}, {} }, 0
    for _ = 1, tonumber(rounds) do
        for side = 1, 2 do
            local start = os.clock()
            sides[side](results[side])
            best[side] = math.min(best[side], (os.clock() - start) / count)
        end
    end
    for at = 1, count do differences = differences + (results[1][at] == results[2][at] and 0 or 1) end
    assert(differences <= count / 1000, "the sides disagree")
    print(best[1] .. " " .. best[2])
end

local memory, params = sentry.new_memory(1), sentry.new_params()
local npc = { flee_below = 25, weapon_range = 12, elapsed = 0, since_alarm = math.huge, speed = 0 }
race(#rows,
    function(actions) for at = 1, #rows do actions[at] = sentry.decide(rows[at].inputs, memory, rows[at].dt, params).action end end,
    function(actions) for at = 1, #rows do actions[at] = decide(npc, rows[at].inputs, rows[at].dt) end end)

local medic, archer, lists = dofile(folder .. "/medic.lua"), dofile(folder .. "/archer.lua"), {}
for line in io.lines(folder .. "/lists.txt") do
    local units = {}
    for id, hp, distance in line:gmatch("(%S+) (%S+) (%S+)") do
        units[#units + 1] = { id = tonumber(id), hp = tonumber(hp), distance = tonumber(distance) }
    end
    lists[#lists + 1] = units
end
race(#lists,
    function(targets) for at = 1, #lists do targets[at] = medic.decide({ allies = lists[at] }).target end end,
    function(targets) for at = 1, #lists do targets[at] = nearest_hurt(lists[at], 0.6) end end)
race(#lists,
    function(targets) for at = 1, #lists do targets[at] = archer.decide({ foes = lists[at] }).target end end,
    function(targets) for at = 1, #lists do targets[at] = greatest_threat(lists[at]) end end)
