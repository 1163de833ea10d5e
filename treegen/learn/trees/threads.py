"""Shares large jobs between threads. numpy releases the interpreter's lock while it works on an array."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

THREADS = min(os.cpu_count() or 1, 2)  # more would mostly wait for the lock
_WORTH_A_THREAD = 1_000_000


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job], cells: int) -> list[Result]:
    """`cells` is about how many values the jobs read in all."""
    if cells < _WORTH_A_THREAD or len(jobs) < 2 or THREADS < 2:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, jobs))
