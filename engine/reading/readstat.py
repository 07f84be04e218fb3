"""Reads an SPSS or Stata file with ReadStat, in a process of its own.

That library holds the GIL throughout, and some damaged files crash it.
"""

import io
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from pyreadstat import read_dta, read_sav

from neuropad.engine.base.progress import Report
from neuropad.engine.reading.limits import MAX_ROWS


def read_apart(data: bytes, is_spss: bool, encoding: str | None, report: Report) -> tuple[Any, Any]:
    """The table, and what the file says about it. Raises ChildProcessError if it is unreadable."""
    command = [sys.executable, "-P", "-m", __name__]
    with tempfile.TemporaryFile() as request:
        pickle.dump((data, is_spss, encoding), request)
        request.seek(0)
        with subprocess.Popen(
            command, stdin=request, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as child:
            try:
                answer = None
                while answer is None:
                    report(0.0, "Opening the file")
                    with suppress(subprocess.TimeoutExpired):
                        answer, _ = child.communicate(timeout=0.1)
            finally:
                child.kill()  # if the user has cancelled
    if child.returncode:
        raise ChildProcessError
    frame, about = pickle.loads(answer)
    return frame, about


def _answer() -> None:
    data, is_spss, encoding = pickle.load(sys.stdin.buffer)
    read = read_sav if is_spss else read_dta
    pickle.dump(
        read(io.BytesIO(data), encoding=encoding, row_limit=MAX_ROWS + 1), sys.stdout.buffer
    )


if __name__ == "__main__":
    _answer()
