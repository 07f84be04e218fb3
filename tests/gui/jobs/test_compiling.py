"""The first launch compiles each kernel once, in the order of need."""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Semaphore, Thread

from neuropad.engine.kernels import cache
from neuropad.engine.training import warm_up
from neuropad.engine.training.warm_up import JOBS
from neuropad.gui.jobs import compiling


def test_many_askers_start_each_compile_once_and_a_needed_kernel_goes_first(monkeypatch, qtbot):
    begun, may_end = SimpleQueue(), Semaphore(0)

    def run(command, **_):
        begun.put(command[-1])
        may_end.acquire()

    monkeypatch.setattr(compiling.subprocess, "run", run)
    monkeypatch.setattr(cache, "is_cached", lambda _: False)
    monkeypatch.setattr(cache, "when_missing", [])
    monkeypatch.setattr(warm_up, "warm_up", lambda _: None)
    compilers, (*first, _, _, _, last) = compiling.Compilers(), JOBS
    with ThreadPoolExecutor(5) as pool:
        assert all(pool.map(lambda _: compilers.are_awaited(), range(5)))
    assert {begun.get(), begun.get()} == set(first) and begun.empty()

    waiter = Thread(target=cache.when_missing[0], args=(last,))
    waiter.start()
    qtbot.waitUntil(lambda: last in compilers._awaited)
    may_end.release(2)
    assert begun.get() == last
    may_end.release(len(JOBS))
    waiter.join()
    assert len({begun.get() for _ in range(3)} | {*first, last}) == len(JOBS)
    qtbot.waitUntil(lambda: not compilers.are_awaited())
