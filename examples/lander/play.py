"""A brain of 16 leaves learns to land by imitating Gymnasium's own pilot.

python examples/lander/play.py [FOLDER]
"""

import sys
from enum import IntEnum
from pathlib import Path

import gymnasium
from gymnasium.envs.box2d.lunar_lander import heuristic

import treegen

NAMES = ["x", "y", "vx", "vy", "angle", "spin", "left_leg", "right_leg"]
FLIGHTS, PANEL = 12, 300


class Engine(IntEnum):
    coast = 0
    left_engine = 1
    main_engine = 2
    right_engine = 3


def fly(env, act, seed):
    """One flight's return, and its path."""
    observation, _ = env.reset(seed=seed)
    total, path, done = 0.0, [], False
    while not done:
        observation, reward, landed, timed_out, _ = env.step(act(observation))
        total, done = total + reward, landed or timed_out
        path.append(observation[:2])
    return total, path


def panel(title, flights):
    """Paths seen from the side. A flight is blue if it scored the 200 that counts as a landing."""
    yield f'<rect width="{PANEL - 20}" height="260" fill="#f4f6f8"/>'
    yield '<path d="M112 222h56" stroke="black" stroke-width="4"/>'
    mean = sum(total for total, _ in flights) / len(flights)
    yield f'<text y="-10">{title}: {mean:.0f}</text>'
    for total, path in flights:
        points = " ".join(
            f"{140 + 140 * x:.0f},{max(220 - 130 * y, 0):.0f}" for x, y in [*path[::8], path[-1]]
        )
        yield f'<polyline points="{points}" fill="none" stroke="{"#0072b2" if total >= 200 else "#d55e00"}"/>'


def main(folder):
    env = gymnasium.make("LunarLander-v3")

    def pilot(observation):
        return Engine(heuristic(env, observation))

    watcher = treegen.imitate(env, pilot, NAMES, rounds=1)
    brain = treegen.imitate(env, pilot, NAMES, name="Lander")
    print(brain.to_source(), brain.summary, sep="\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "lander.tgen").write_text(brain.to_source(), encoding="utf-8")
    treegen.load(folder / "lander.tgen").build(["python", "csharp"], folder)

    players = {
        "The pilot": lambda: pilot,
        "After only watching": watcher.policy,
        "After imitating": brain.policy,
    }
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{3 * PANEL + 20}" height="305"'
        ' font-family="sans-serif">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for at, (title, policy) in enumerate(players.items()):
        flights = [fly(env, policy(), seed) for seed in range(FLIGHTS)]
        lines += [f'<g transform="translate({20 + at * PANEL} 30)">', *panel(title, flights), "</g>"]
    (folder / "paths.svg").write_text("\n".join([*lines, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "out/lander"))
