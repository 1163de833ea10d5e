// A player walks up to the guard of ../guard.tgen, and attacks.
//   treegen build examples/guard.tgen --to cpp -o out && g++ -std=c++17 -Iout examples/loops/game.cpp -o out/game
#include <cstdio>

#include "guard.hpp"

namespace guard = treegen::guard;

int main()
{
    guard::Memory memory(1);
    for (int second = 0; second < 5; second++)
    {
        guard::Inputs inputs;
        inputs.distance = 9.0f - 2.0f * float(second);
        inputs.player_attacking = second == 4;
        guard::Decision decision = guard::decide(inputs, memory, 1.0f);
        std::printf("%d: %s\n", second, guard::label(decision.action));
    }
}
