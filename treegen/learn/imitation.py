"""Learns to play as an expert does, by DAgger (Ross, Gordon and Bagnell, 2011).

A brain that has seen only the expert's play is lost as soon as a small mistake takes it somewhere new. So in
each round the brain plays, the expert says what it would have done at each step, and the brain is trained
again on everything so far.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import compress
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from treegen import ir
from treegen.batch import load_python
from treegen.diagnostics import Diagnostic, TreegenError, counted, error
from treegen.learn.names import unused_name
from treegen.learn.options import Options, UsageError
from treegen.learn.policies import ActionForm, Generated, Policy, inputs_in, make_policy
from treegen.learn.training import learn_brain
from treegen.learn.trees import FittedTree, Progress
from treegen.tables import Column, ReadOptions, Table, read_table

_ROWS_FROM_AN_EPISODE = 130  # so that a brain that is stuck for a long time does not drown out the rest
_KEPT_IN_A_ROUND = 0.75
_FEWEST_ROWS_IN_A_ROUND = 1000
_MOST_STEPS_IN_A_ROUND = 40_000
_MOST_EXTRA_EPISODES = 10  # times as many as were asked for, where they are very short
_PLAY_OFFS = ((5, 1), (3, 2), (2, 2))  # how many brains play, and for how many rounds' worth of episodes
_EFFORT_ON_LABELS, _EFFORT_ON_NUMBERS = 0.45, 0.15  # formulas take longer to fit, and need less search


Lesson = tuple[Sequence[Any], Any, int]  # the inputs, the expert's action, the episode


@dataclass(frozen=True)
class Round:
    rows: int  # that its brain was trained on
    leaves: int
    mean_return: float


@dataclass(frozen=True)
class Imitation:
    """The last three figures are from episodes that neither taught the brain nor chose it."""

    rounds: list[Round]
    kept: int  # the number of the round whose brain was kept, from 1
    episodes: int
    mean_return: float
    expert_return: float

    def text(self) -> str:
        lines = [
            f"Round {number}: mean return {each.mean_return:.4g}, from {each.rows:,} rows"
            for number, each in enumerate(self.rounds, 1)
        ]
        figures = f"its mean return is {self.mean_return:.4g}, and the expert's is {self.expert_return:.4g}"
        return "\n".join([*lines, f"Kept round {self.kept}. On {self.episodes} fresh episodes {figures}."])


class Pupil(NamedTuple):
    brain: ir.Brain
    form: ActionForm
    generated: Generated
    tree: FittedTree


class Imitator:
    def __init__(
        self, env: Any, expert: Callable[[Any], Any], names: Sequence[str] | None, max_steps: int, seed: int
    ) -> None:
        self._env, self._expert, self._max_steps = env, expert, max_steps
        self._names = None if names is None else [str(name) for name in names]
        if self._names and len(set(self._names)) < len(self._names):
            raise UsageError("each of the names must be different")
        self._random = np.random.default_rng(seed)
        self._lessons: list[Lesson] = []
        self._first_action: Any = None
        self._episodes = self._cut_short = 0

    def run(
        self, options: Options, rounds: int, episodes: int, progress: Progress
    ) -> tuple[Pupil, Imitation, list[Diagnostic]]:
        progress("watching the expert", 0.0)
        self._teach(None, episodes)
        watched = len(self._lessons)
        pupils, history = list[Pupil](), list[Round]()
        for number in range(rounds):
            so_far = f", best mean return {max(each.mean_return for each in history):.4g}" if history else ""
            progress(f"round {number + 1} of {rounds}{so_far}", number / (rounds + 1))
            # Early brains get lost in places that a good one never sees, so their lessons slowly fade.
            stays = self._random.random(len(self._lessons)) < _KEPT_IN_A_ROUND
            self._lessons = list(compress(self._lessons, stays | (np.arange(len(stays)) < watched)))
            rows = len(self._lessons)
            pupils.append(self._trained(options))
            history.append(Round(rows, len(pupils[-1].brain.rules), self._teach(pupils[-1], episodes)))
            if history[-1].mean_return >= max(each.mean_return for each in history):
                options = replace(options, start=pupils[-1].tree)
        progress("choosing the best round", rounds / (rounds + 1))
        best = self._best(pupils, [each.mean_return for each in history], episodes)
        seeds = self._seeds(2 * episodes)
        ours = list(self._returns(pupils[best], seeds))
        theirs = list(self._returns(None, seeds[: len(ours)]))
        notices = []
        if self._cut_short:
            message = f"{counted(self._cut_short, 'episode')} did not end in {self._max_steps:,} steps"
            notices.append(Diagnostic(message, None, "they were stopped there; see max_steps", "warning"))
        imitation = Imitation(history, best + 1, len(ours), float(np.mean(ours)), float(np.mean(theirs)))
        return pupils[best], imitation, notices

    def _best(self, pupils: Sequence[Pupil], means: Sequence[float], episodes: int) -> int:
        """A round's few episodes make the best figure partly luck, so ever fewer finalists play new ones."""
        returns = {at: [mean] * episodes for at, mean in enumerate(means)}

        def leading(count: int) -> list[int]:
            return sorted(returns, key=lambda at: -np.mean(returns[at]))[:count]

        for count, length in _PLAY_OFFS if pupils[1:] else ():
            seeds = self._seeds(length * episodes)
            returns = {at: [*returns[at], *self._returns(pupils[at], seeds)] for at in leading(count)}
        return leading(1)[0]

    def _seeds(self, count: int) -> list[int]:
        seeds: list[int] = self._random.integers(2**31, size=count).tolist()
        return seeds

    def _returns(self, pupil: Pupil | None, seeds: Sequence[int]) -> Iterator[float]:
        steps = 0
        for seed in seeds:
            total, length = self._play(pupil, seed, None)
            yield total
            if (steps := steps + length) > _MOST_STEPS_IN_A_ROUND:
                return

    def _teach(self, pupil: Pupil | None, episodes: int) -> float:
        """Adds lessons from a pupil's play, or else the expert's, and gives its mean return."""
        returns, steps, enough = list[float](), 0, len(self._lessons) + _FEWEST_ROWS_IN_A_ROUND
        for seed in self._seeds(episodes * _MOST_EXTRA_EPISODES):
            met: list[Lesson] = []
            total, length = self._play(pupil, seed, met)
            kept = np.sort(self._random.permutation(length)[:_ROWS_FROM_AN_EPISODE])
            self._lessons += [met[at] for at in kept]
            returns.append(total)
            steps += length
            if steps > _MOST_STEPS_IN_A_ROUND or (len(returns) >= episodes and len(self._lessons) >= enough):
                break
        return float(np.mean(returns))

    def _play(self, pupil: Pupil | None, seed: int, met: list[Lesson] | None) -> tuple[float, int]:
        """One episode's return and length."""
        act: Policy | None = pupil and make_policy(pupil.brain, pupil.generated, pupil.form, seed)
        observation = _unpacked(self._env.reset(seed=seed), 2, "reset must return (observation, info)")[0]
        self._episodes += 1
        total = 0.0
        for step in range(1, self._max_steps + 1):
            inputs = () if met is None else self._inputs(observation)
            advice = self._expert(observation) if act is None or met is not None else None
            if met is not None:
                met.append((inputs, self._checked(advice), self._episodes))
            outcome = self._env.step(advice if act is None else act(observation))
            observation, reward, terminated, truncated, _ = _unpacked(
                outcome, 5, "step must return (observation, reward, terminated, truncated, info)"
            )
            total += float(reward)
            if terminated or truncated:
                return total, step
        self._cut_short += 1
        return total, self._max_steps

    def _inputs(self, observation: Any) -> Sequence[Any]:
        if self._names is None:
            numbered = (f"x{at}" for at in range(len(inputs_in(observation, ()))))
            self._names = list(observation if isinstance(observation, Mapping) else numbered)
        inputs = inputs_in(observation, self._names)
        if len(inputs) != len(self._names):
            raise error(
                f"an observation has {counted(len(inputs), 'value')} for the {len(self._names)} names"
            )
        if not isinstance(observation, np.ndarray) and any(np.ndim(each) for each in inputs):
            hint = "flatten it, as Gymnasium's FlattenObservation does"
            raise error("an observation has an array inside it", hint=hint)
        return inputs

    def _checked(self, action: Any) -> Any:
        """A label or a number as it is, and an array as a copy."""

        def mistake(fault: str) -> TreegenError:
            return error(f"the expert returned {action!r:.60}, {fault}")

        if isinstance(action, list | tuple | np.ndarray):
            is_ragged = not isinstance(action, np.ndarray) and len({np.shape(each) for each in action}) > 1
            action = np.array([*action, None], object)[:-1] if is_ragged else np.array(action)
            if action.dtype.kind not in "biuf" or not action.size or not np.isfinite(action).all():
                raise mistake("but an array must hold finite numbers and nothing else")
            action = action if action.ndim else action[()]
        elif (
            action is None
            or not isinstance(action, Hashable)
            or (isinstance(action, Real) and not math.isfinite(action))
        ):
            raise mistake("but it must return a label, a finite number or an array")
        if self._first_action is None:
            self._first_action = action
            wanted = getattr(getattr(self._env, "action_space", None), "shape", None)
            if wanted not in (None, np.shape(action)) and (np.ndim(action) or math.prod(wanted or ()) > 1):
                raise mistake(f"but the environment's action space has the shape {wanted}")
        if (now := getattr(action, "shape", ())) != (before := getattr(self._first_action, "shape", ())):
            raise mistake(f"of shape {now}, but its first action had the shape {before}")
        return action

    def _trained(self, options: Options) -> Pupil:
        assert self._names is not None
        inputs, actions, episodes = zip(*self._lessons, strict=True)
        table: dict[str, Any] = dict(zip(self._names, map(list, zip(*inputs, strict=True)), strict=True))
        taken = set(self._names)
        target, group = unused_name("action", taken), unused_name("episode", taken)
        options = replace(options, target=target, group=group, keep=self._names, effort=_EFFORT_ON_NUMBERS)
        labels: dict[str, Any] = {}
        like, are_whole = None, all(isinstance(each, Integral) for each in actions)
        if isinstance(actions[0], np.ndarray):
            numbers = np.array(actions)
            like, lines = numbers[0], numbers.reshape(len(actions), -1).T
            targets = [unused_name(f"{target}_{at}", taken) for at in range(len(lines))]
            table |= dict(zip(targets, lines, strict=True))
            options = replace(options, target=targets[0], arguments=targets[1:], task="regress")
        elif all(isinstance(each, Real) for each in actions) and not are_whole:
            table[target], options = np.array(actions, np.float64), replace(options, task="regress")
        else:
            spelled: set[str] = set()
            name_of = {each: unused_name(_label(each), spelled) for each in dict.fromkeys(actions)}
            labels = {name: each for each, name in name_of.items()}
            positions = np.array([*map(list(name_of).index, actions)])
            table[target] = Column(target, "category", positions, tuple(labels))
            options = replace(options, task="classify", effort=_EFFORT_ON_LABELS)
        learned = learn_brain(_as_table(table | {group: np.array(episodes)}, options), options)
        brain = replace(learned.brain, doc="Imitates an expert.")
        values = [labels[name] for name in brain.action_named] if labels else None
        return Pupil(
            brain, ActionForm(values, tuple(brain.arguments), like), load_python(brain), learned.tree
        )


def _as_table(columns: dict[str, Any], options: Options) -> Table:
    """Labels stay as they are spelled, where reading would take `1` and `1.0`, or `A` and `a`, for one."""
    ready = {name: column for name, column in columns.items() if isinstance(column, Column)}
    others = {name: column for name, column in columns.items() if name not in ready}
    table = read_table(others, ReadOptions(match_case=True), categorical=options.categorical)
    return replace(table, columns=table.columns | ready)


def _label(action: Any) -> str:
    return action.name if isinstance(action, Enum) else str(action) or "empty"


def _unpacked(result: Any, count: int, rule: str) -> tuple[Any, ...]:
    if not (isinstance(result, tuple) and len(result) == count):
        raise error(f"the environment's {rule}, as in Gymnasium")
    return result
