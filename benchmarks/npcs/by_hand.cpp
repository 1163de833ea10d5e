// Races the generated headers against the NPCs as a programmer would write them, and a learned tree against
// m2cgen's C. Prints each side's seconds for a decision.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <vector>

#include "archer.hpp"
#include "medic.hpp"
#include "npc.hpp"
#include "peer.c"
#include "sentry.hpp"

using treegen::sentry::Action;

struct Senses
{
    float health;
    int ammo;
    bool sees_player;
    float distance;
    int noise;
};

struct Sentry
{
    float flee_below = 25, weapon_range = 12, speed = 0;
    Action current = Action(-1);
    double elapsed = 0, since_alarm = INFINITY;

    Action decide(const Senses& senses, float dt)
    {
        elapsed += dt;
        since_alarm += dt;
        Action action = Action::patrol;
        if (senses.health < flee_below || (current == Action::flee && senses.health < 45)) action = Action::flee;
        else if (senses.sees_player)
        {
            if (since_alarm > 30) action = Action::raise_alarm, since_alarm = 0;
            else action = senses.ammo > 0 && senses.distance <= weapon_range ? Action::attack : Action::chase;
        }
        else if (current == Action::investigate && elapsed < 3) action = Action::investigate;
        else if (senses.noise != 0) action = Action::investigate, speed = 2.5f;
        if (action != current) current = action, elapsed = 0;
        return action;
    }
};

constexpr int ITEMS = 32;

int nearest_hurt(treegen::medic::List<treegen::medic::Unit> allies, float heal_below)
{
    int target = 0;
    float nearest = INFINITY;
    for (int at = 0; at < allies.size; at++)
        if (allies[at].hp < heal_below && allies[at].distance < nearest) target = allies[at].id, nearest = allies[at].distance;
    return target;
}

int greatest_threat(treegen::archer::List<treegen::archer::Unit> foes)
{
    int target = 0;
    float highest = -INFINITY;
    for (int at = 0; at < foes.size; at++)
    {
        float score = foes[at].hp / (1 + foes[at].distance);
        if (score > highest) target = foes[at].id, highest = score;
    }
    return target;
}

std::vector<float> floats(const char* name)
{
    std::ifstream file(name, std::ios::binary | std::ios::ate);
    std::vector<float> numbers(file.tellg() / 4);
    file.seekg(0).read(reinterpret_cast<char*>(numbers.data()), numbers.size() * 4);
    return numbers;
}

template <class Side> [[gnu::noinline]] double timed(Side side, std::vector<int>& results)
{
    auto start = std::chrono::steady_clock::now();
    for (std::size_t row = 0; row < results.size(); row++) results[row] = int(side(row));
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / results.size();
}

template <class Ours, class Theirs> void race(std::size_t rows, int rounds, Ours ours, Theirs theirs)
{
    std::vector<int> first(rows), second(rows);
    double best[] = { INFINITY, INFINITY };
    while (rounds--) best[0] = std::min(best[0], timed(ours, first)), best[1] = std::min(best[1], timed(theirs, second));
    std::size_t differences = 0;
    for (std::size_t row = 0; row < rows; row++) differences += first[row] != second[row];
    if (differences > rows / 1000) std::abort();
    std::printf("%g %g ", best[0], best[1]);
}

// Globals, so that each side keeps its NPC in memory between decisions, as in a game.
treegen::sentry::Memory memory;
treegen::sentry::Params params;
Sentry sentry;
int items = ITEMS; // and so that no loop's length is known

int main(int, char** arguments)
{
    std::vector<float> timeline = floats(arguments[1]), table = floats(arguments[2]);
    std::vector<treegen::sentry::Inputs> inputs;
    std::vector<Senses> senses;
    for (float* row = timeline.data(); row < timeline.data() + timeline.size(); row += 6)
    {
        inputs.push_back({ row[0], int(row[1]), row[2] == 1, row[3], treegen::sentry::Noise(row[4]) });
        senses.push_back({ row[0], int(row[1]), row[2] == 1, row[3], int(row[4]) });
    }
    race(inputs.size(), std::atoi(arguments[3]),
        [&](std::size_t row) { return decide(inputs[row], params, memory, timeline[6 * row + 5]).action; },
        [&](std::size_t row) { return sentry.decide(senses[row], timeline[6 * row + 5]); });

    std::vector<float> lists = floats(arguments[4]);
    std::vector<treegen::medic::Unit> allies;
    std::vector<treegen::archer::Unit> foes;
    for (float* unit = lists.data(); unit < lists.data() + lists.size(); unit += 3)
    {
        allies.push_back({ int(unit[0]), unit[1], unit[2] });
        foes.push_back({ int(unit[0]), unit[1], unit[2] });
    }
    race(allies.size() / ITEMS, std::atoi(arguments[3]),
        [&](std::size_t row) { return treegen::medic::decide({ { &allies[ITEMS * row], items } }).target; },
        [&](std::size_t row) { return nearest_hurt({ &allies[ITEMS * row], items }, 0.6f); });
    race(foes.size() / ITEMS, std::atoi(arguments[3]),
        [&](std::size_t row) { return treegen::archer::decide({ { &foes[ITEMS * row], items } }).target; },
        [&](std::size_t row) { return greatest_threat({ &foes[ITEMS * row], items }); });

    std::vector<treegen::npc::Inputs> learned(table.size() / INPUTS);
    std::memcpy(static_cast<void*>(learned.data()), table.data(), table.size() * 4);
    std::vector<double> wide(table.begin(), table.end());
    race(learned.size(), std::atoi(arguments[3]) / 4, [&](std::size_t row) { return decide(learned[row]).action; },
        [&](std::size_t row)
        {
            double scores[ACTIONS];
            score(&wide[INPUTS * row], scores);
            return std::max_element(scores, scores + ACTIONS) - scores;
        });
}
