"""Many trainings at once. Threads are enough, because the trainer releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from neuropad.engine.base.progress import Cancelled, Report

T = TypeVar("T")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def part_of(report: Report, start: float, end: float) -> Report:
    """The report of one stage of a job, which fills the stretch from `start` to `end`."""
    return lambda share, words: report(start + share * (end - start), words)


def on_all_cores(jobs: Sequence[Callable[[Report], T]], report: Report, words: str) -> list[T]:
    """The jobs' results, in order. Only the caller's thread calls `report`."""
    abandoned, shares = Event(), [0.0] * len(jobs)

    def run(place: int) -> T:
        def note(share: float, _: str) -> None:
            if abandoned.is_set():
                raise Cancelled
            shares[place] = share

        note(0, words)
        result = jobs[place](note)
        shares[place] = 1
        return result

    report(0, words)
    with ThreadPoolExecutor(cores()) as pool:
        try:
            futures = [pool.submit(run, place) for place in range(len(jobs))]
            while True:
                done, waiting = wait(futures, 0.05, FIRST_EXCEPTION)
                for future in done:
                    future.result()  # raises what the job raised
                if not waiting:
                    return [future.result() for future in futures]
                report(sum(shares) / len(jobs), words)
        finally:
            abandoned.set()
