"""NPCs as games have them, each beside the same logic written by hand, and inputs that keep changing."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
ITEMS = 32


def sentry_timeline(rows, seed):
    """Columns of health, ammo, sees_player, distance, noise and dt. Each row is drawn afresh."""
    random = np.random.default_rng(seed)
    sees_player = random.random(rows) < 0.4
    columns = [
        random.uniform(0, 100, rows) ** 0.5 * 10,
        random.integers(0, 6, rows),
        sees_player,
        np.where(sees_player, random.uniform(0, 25, rows), np.nan),
        random.choice(3, rows, p=[0.8, 0.15, 0.05]),
        random.uniform(0.05, 0.15, rows),
    ]
    return np.column_stack(columns).astype(np.float32)


def unit_lists(count, seed):
    """For each list, its items' id, hp and distance."""
    random = np.random.default_rng(seed)
    shape = (count, ITEMS)
    fields = [np.broadcast_to(np.arange(ITEMS), shape), random.random(shape), random.uniform(0, 50, shape)]
    return np.stack(fields, axis=-1).astype(np.float32)
