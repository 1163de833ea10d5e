"""A guard with hysteresis and a cooldown, and recordings of its play, for learning memory from."""

from typing import Any

import numpy as np

import treegen

GUARD = treegen.parse("""brain Guard
input health: float
input distance: float
action attack, flee, patrol, throw
decide:
    if health < 25 or (current == flee and health < 50): flee
    if distance < 10:
        if since(throw) > 2.95: throw
        attack
    patrol
""")


def recorded(seed: int, runs: int = 10, steps: int = 400, noise: float = 0.0) -> dict[str, Any]:
    """`noise` is added to the inputs after the guard has decided, as a share of their ranges."""
    random = np.random.default_rng(seed)
    walks = (random.normal(size=(2, runs, steps)) * 0.04).cumsum(axis=2) + random.random((2, runs, 1))
    health, distance = np.abs(walks % 2 - 1).reshape(2, -1) * [[100], [25]]
    log = {"health": health, "distance": distance, "_run": np.arange(runs).repeat(steps)}
    log["_dt"] = np.full(runs * steps, 0.1)
    log["act"] = GUARD.predict(log)
    for name, top in (("health", 100), ("distance", 25)):
        log[name] = log[name] + random.normal(size=runs * steps) * noise * top
    return log
