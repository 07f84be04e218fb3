"""Run by a packaged Python, compiles every kernel for every level of processor into its folder."""

import gc
import os
import subprocess
import sys
from contextlib import suppress

from neuropad.engine.kernels import cache, processor


class Compiled(Exception):
    """Ends a job before its kernel runs, which this processor may be unable to do."""


def compile_for(level: str) -> None:
    from neuropad.engine.kernels.compiler import machine_code
    from neuropad.engine.training.warm_up import JOBS

    def ship(function, name, arguments):
        cache.store(machine_code(function, arguments), cache.shipped_path(name, level))
        raise Compiled

    gc.disable()
    cache._load = ship
    for name, job in JOBS.items():
        with suppress(Compiled):
            job()
        if not cache.shipped_path(name, level).exists():
            sys.exit(f"The job for {name} did not compile it.")


if __name__ == "__main__" and sys.argv[1:]:
    compile_for(sys.argv[1])
elif __name__ == "__main__":
    for level in processor.LEVELS:  # Numba chooses its target once in each process
        target = {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": "+cx16"}  # Windows drops ""
        subprocess.check_call([sys.executable, "-B", __file__, level], env=os.environ | target)
