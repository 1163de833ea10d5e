"""Fits the trees of the held-out estimate in other processes, since threads would wait for each other."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from functools import partial
from multiprocessing.pool import Pool

from treegen.learn.fitting import fit_problem
from treegen.learn.options import Options
from treegen.learn.trees import FittedTree, Problem

_MOST_PROCESSES = 5
_FEWEST_CELLS = {True: 1500, False: 6000}  # by whether a process is forked, which spares it the imports
_MOST_CELLS = 20_000_000  # past which the copies would take too much memory


class Workers:
    """Only for the command. A new process imports the main script again, which a user's may not allow."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def fit(self, problem: Problem, options: Options, jobs: int) -> Callable[[], FittedTree]:
        """Starts one of so many fits where that pays. The function that it gives waits for the tree."""
        processes, cells = (
            min(os.cpu_count() or 1, jobs, _MOST_PROCESSES),
            problem.size * len(problem.features),
        )
        is_worth_it = _FEWEST_CELLS[multiprocessing.get_start_method() == "fork"] <= cells <= _MOST_CELLS
        if not is_worth_it or options.algorithm != "auto" or os.cpu_count() == 1:
            return partial(fit_problem, problem, options)
        self._pool = self._pool or multiprocessing.Pool(
            processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)
        )
        return self._pool.apply_async(fit_problem, (problem, options)).get

    def close(self) -> None:
        if self._pool:
            self._pool.terminate()
