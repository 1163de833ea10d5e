"""`treegen.imitate`."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from numbers import Integral
from typing import Any

from treegen.api.brain import Brain
from treegen.api.prediction import warn
from treegen.cli.progress import ProgressLine
from treegen.learn.imitation import Imitation, Imitator, Pupil
from treegen.learn.options import Options, UsageError
from treegen.learn.trees import Progress


class ImitatingBrain(Brain):
    """`report` has the mean return of each round, of this brain and of the expert. `summary` is its text."""

    def __init__(self, pupil: Pupil, imitation: Imitation) -> None:
        super().__init__(pupil.brain, pupil.form.labels, form=pupil.form)
        self.report, self.summary = asdict(imitation), imitation.text()


def imitate(
    env: Any,
    expert: Callable[[Any], Any],
    names: Sequence[str] | None = None,
    *,
    max_leaves: int | None = 16,
    rounds: int = 8,
    episodes: int = 15,
    max_steps: int = 10_000,
    seed: int = 0,
    name: str = "Imitator",
    pairs: bool = True,
    categorical: Sequence[str] = (),
    derive: Sequence[str] = (),
    progress: Progress | None = None,
) -> ImitatingBrain:
    """Learns a brain that plays as `expert(observation)` does, in an `env` with Gymnasium's reset and step.

    In each round the brain plays some `episodes`, the expert labels what it met, and it is trained again. The
    round that plays best is kept. An episode is stopped after `max_steps`. `names` are those of the values
    in an observation. Progress goes to standard error, unless `progress(stage, share)` is given.
    """
    for keyword, value in (("rounds", rounds), ("episodes", episodes), ("max_steps", max_steps)):
        if not (isinstance(value, Integral) and value >= 1):
            raise UsageError(f"{keyword} must be a whole number of at least 1, not {value!r}")
    options = Options(
        "", max_leaves=max_leaves, seed=seed, name=name, pairs=pairs, categorical=categorical, derive=derive
    )
    with closing(ProgressLine()) as line:
        imitator = Imitator(env, expert, names, max_steps, seed)
        pupil, imitation, notices = imitator.run(options, rounds, episodes, progress or line)
    warn(notices, stacklevel=2)
    return ImitatingBrain(pupil, imitation)
