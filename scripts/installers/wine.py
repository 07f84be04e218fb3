"""A Wine prefix in which the Windows build runs. Nothing made here is shipped."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, call, check_call, check_output, run

MINGW = "x86_64-w64-mingw32"
# No dialogs; no WMI, which crashes Wine 8; and Python's own C library, which NumPy needs.
OVERRIDES = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,_wmi.pyd=d;ucrtbase,mscms=n,b"
RANDOM_BYTES = """
unsigned char SystemFunction036(void *, unsigned long);
int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }
"""


@contextmanager
def wine(prefix: Path, packages: Path | None, outer: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """The environment for `wine`. Every process of the prefix ends with the block."""
    environment = {**outer, "WINEPREFIX": str(prefix), "WINEDLLOVERRIDES": OVERRIDES}
    environment |= {"WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    prefix.mkdir(parents=True, exist_ok=True)
    try:
        # Started now, Wine's own processes hold no later command's pipes open.
        for command in ("wineserver -p", "wineboot -i", "wine winecfg -v win10"):
            check_call(command.split(), env=environment, stdout=DEVNULL, stderr=DEVNULL)
        if packages:
            add_missing_libraries(prefix, packages)
        yield environment
    finally:
        call(["wineserver", "-k"], env=environment)


def add_missing_libraries(prefix: Path, packages: Path) -> None:
    """Stand-ins for three libraries that Windows 10 has, and Wine 8 lacks in whole or in part."""
    sources = {
        "bcryptprimitives.dll": RANDOM_BYTES,
        "icuuc.dll": _empty_functions(packages / "PySide6/Qt6Core.dll", "icuuc.dll"),
        "mscms.dll": _empty_functions(
            packages / "PySide6/plugins/platforms/qwindows.dll", "mscms.dll"
        ),
    }
    for name, source in sources.items():
        library = prefix / "drive_c/windows/system32" / name
        library.unlink(missing_ok=True)
        command = [f"{MINGW}-gcc", "-shared", "-xc", "-", "-o", library, "-ladvapi32"]
        run(command, input=source, text=True, check=True)


def _empty_functions(user: Path, library: str) -> str:
    headers = check_output([f"{MINGW}-objdump", "-p", user], text=True)
    imports = headers.split(f"DLL Name: {library}")[1].split("\n\n")[0]
    names = re.findall(r"^\s+[0-9a-f]+\s.*\s([A-Za-z_]\w+)$", imports, re.MULTILINE)
    return "".join(f"void *{name}(void) {{ return 0; }}\n" for name in names)
