"""Compiling the kernels in other processes. In this one it would hold the GIL, and stutter."""

import subprocess
import sys
from threading import Event, Lock, Thread

AT_ONCE = 2  # processes; the window needs two kernels before it can show anything learning


class Compilers:
    """Each missing kernel is compiled once, those that a thread is waiting for first."""

    def __init__(self) -> None:
        self._lock, self._is_started = Lock(), False
        self._queue: list[str] = []
        self._done: dict[str, Event] = {}
        self._awaited: set[str] = set()
        self._workers = 0

    def are_awaited(self) -> bool:
        """The first call starts them."""
        with self._lock:
            if not self._is_started:
                self._start()
            return not all(self._done[kernel].is_set() for kernel in self._awaited)

    def _start(self) -> None:
        from neuropad.engine.kernels import cache
        from neuropad.engine.training import warm_up

        self._is_started = True
        self._queue = [kernel for kernel in warm_up.JOBS if not cache.is_cached(kernel)]
        self._done = {kernel: Event() for kernel in self._queue}
        self._awaited = self._done.keys() & list(warm_up.JOBS)[:AT_ONCE]
        cache.when_missing.append(self._wait_for)
        self._workers = min(len(self._queue), AT_ONCE)
        for _ in range(self._workers):
            Thread(target=self._work, daemon=True).start()

    def _wait_for(self, kernel: str) -> None:
        if kernel in self._done:
            with self._lock:
                self._awaited.add(kernel)
                self._queue.sort(key=lambda each: each not in self._awaited)
            self._done[kernel].wait()

    def _work(self) -> None:
        from neuropad.engine.training import warm_up

        while kernel := self._next():
            command = [sys.executable, "-P", "-m", warm_up.__name__, kernel]
            quiet = subprocess.DEVNULL
            try:
                subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, check=False)
            finally:  # if it has failed, the kernel is compiled here, where the fault will show
                self._done[kernel].set()
            with self._lock:
                self._workers -= (is_spare := self._workers > 1)
            if is_spare:  # its core now goes to the window, which has Numba to load
                warm_up.warm_up(kernel)
                return

    def _next(self) -> str:
        with self._lock:
            return self._queue.pop(0) if self._queue else ""


compilers = Compilers()
