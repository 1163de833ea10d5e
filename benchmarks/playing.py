"""How well learned brains play: mean returns of the generated Python, on episodes that they never saw."""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.box2d.lunar_lander import heuristic

import treegen
from benchmarks.guard import recorded
from benchmarks.measure import Row, fresh_seed

Player = Callable[[Any], Any]
LANDER = ["x", "y", "vx", "vy", "angle", "spin", "left_leg", "right_leg"]


def _swing_up(observation: Any) -> Any:
    cos, sin, spin = observation
    angle, lacking = math.atan2(sin, cos), 15 - 15 * cos - spin * spin / 2
    return np.clip([-12 * angle - 2.5 * spin if abs(angle) < 0.6 else 0.6 * spin * lacking], -2, 2)


def _steps(env: Any, act: Player, seed: int) -> Iterator[tuple[Any, Any, float]]:
    observation, done = env.reset(seed=seed)[0], False
    while not done:
        action = act(observation)
        after, reward, terminated, truncated, _ = env.step(action)
        yield observation, action, reward
        observation, done = after, terminated or truncated


def _played(title: str, seconds: float, env: Any, brain: treegen.Brain, expert: Player, episodes: int) -> Row:
    seeds = [fresh_seed() for _ in range(episodes)]

    def mean_return(act: Player) -> float:
        shaped = (lambda seen: np.atleast_1d(act(seen))) if env.action_space.shape else act
        return sum(reward for seed in seeds for *_, reward in _steps(env, shaped, seed)) / episodes

    ours, theirs = mean_return(brain.policy()), mean_return(expert)
    note = f"{brain.leaves} leaves; mean return {ours:.0f}, against the expert's {theirs:.0f}"
    return Row(title, seconds, note=note)


def _imitated(title: str, env: Any, expert: Player, episodes: int) -> Row:
    start = time.perf_counter()
    brain = treegen.imitate(env, expert, LANDER, seed=fresh_seed(), progress=lambda stage, share: None)
    return _played(f"imitate, {title}", time.perf_counter() - start, env, brain, expert, episodes)


def _recorded(title: str, env: Any, expert: Player, leaves: int | None, episodes: int) -> Row:
    seen, done, _ = zip(*(step for _ in range(30) for step in _steps(env, expert, fresh_seed())), strict=True)
    inputs = {f"x{at}": line for at, line in enumerate(np.transpose(seen))}
    targets = {f"u{at}": line for at, line in enumerate(np.reshape(done, (len(done), -1)).T)}
    start = time.perf_counter()
    brain = treegen.train(inputs | targets, list(targets), max_leaves=leaves)
    return _played(
        f"train on 30 episodes, {title}", time.perf_counter() - start, env, brain, expert, episodes
    )


def _guard() -> Row:
    taught, fresh = recorded(fresh_seed(), runs=20), recorded(fresh_seed(), runs=100)
    start = time.perf_counter()
    brain = treegen.train(taught, "act", memory=True)
    seconds = time.perf_counter() - start
    note = f"{brain.leaves} leaves; {np.mean(brain.predict(fresh) == fresh['act']):.2%} agreement in replay"
    return Row("train --memory, a guard with hysteresis and a cooldown", seconds, note=note)


def run(quick: bool) -> Iterator[Row]:
    episodes = 20 if quick else 100
    with warnings.catch_warnings(action="ignore"):
        yield _guard()
        yield _recorded("Pendulum", gymnasium.make("Pendulum-v1"), _swing_up, 8, episodes)
        yield _recorded(
            "Acrobot",
            gymnasium.make("Acrobot-v1"),
            lambda seen: 2 * int(seen[5] > 4 * seen[4]),
            None,
            episodes,
        )
        if not quick:
            plain, smooth = (gymnasium.make("LunarLander-v3", continuous=each) for each in (False, True))
            yield _imitated("LunarLander", plain, lambda seen: heuristic(plain, seen), episodes)
            yield _imitated("continuous lander", smooth, lambda seen: heuristic(smooth, seen), episodes)
            yield _recorded("continuous lander", smooth, lambda seen: heuristic(smooth, seen), 16, episodes)
