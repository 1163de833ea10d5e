"""Fits the trees of the held-out estimate in other processes, since threads would wait for each other."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import Pool

from treegen.learn.fitting import fit_problem
from treegen.learn.options import Options
from treegen.learn.trees import FittedTree, Problem

_MOST_PROCESSES = 5
_FEWEST_CELLS = {True: 400, False: 6000}  # by whether a process is forked, which spares it the imports
_MOST_CELLS = 20_000_000  # past which the copies would take too much memory


class Workers:
    """Only for the command. A new process imports the main script again, which a user's may not allow."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def fit(self, problems: Sequence[Problem], options: Options) -> Callable[[], Iterator[FittedTree]]:
        """Starts the fits where that pays. The function that it gives yields the trees, from the last."""
        processes = min((os.cpu_count() or 1) - 1, len(problems), _MOST_PROCESSES)  # and this one
        cells = problems[0].size * len(problems[0].features)
        is_worth_it = _FEWEST_CELLS[multiprocessing.get_start_method() == "fork"] <= cells <= _MOST_CELLS
        if not (is_worth_it and processes and options.algorithm == "auto"):
            return lambda: (fit_problem(each, options) for each in reversed(problems))
        self._pool = multiprocessing.Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN))
        jobs = [self._pool.apply_async(fit_problem, (each, options)) for each in problems]

        def trees() -> Iterator[FittedTree]:
            for at in reversed(range(len(jobs))):
                has_begun = at < processes or jobs[at - processes].ready()
                yield jobs[at].get() if has_begun else fit_problem(problems[at], options)

        return trees

    def close(self) -> None:
        if self._pool:
            self._pool.terminate()
