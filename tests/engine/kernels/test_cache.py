"""The cache of compiled kernels, tried on a kernel that is quick to compile."""

import os
import re
import subprocess
import sys

import llvmlite.binding
import pytest

from neuropad.engine.kernels import cache, processor
from neuropad.engine.kernels.compiler import machine_code
from neuropad.engine.kernels.evaluate import EVALUATE, trace
from neuropad.engine.kernels.plan import has_wide_registers
from neuropad.engine.kernels.raster import DRAW
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.buffers import TRAIN
from neuropad.engine.training.trainer import Trainer
from neuropad.engine.training.warm_up import JOBS, warm_up
from support.graphs import task


def double(number):
    return 2 * number


def doubling():
    return cache.Kernel("double", lambda: double)


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Runs `double` as a new process would, and says whether it had to be compiled."""
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")

    def run():
        missing = []
        monkeypatch.setattr(cache, "when_missing", [missing.append])
        assert doubling().run("int", 21) == 42
        return missing == ["double-int"]

    return run


def test_a_kernel_is_compiled_once(compiles):
    assert not cache.is_cached("double-int")
    assert compiles()
    assert cache.is_cached("double-int")
    assert not compiles()


def zeroed(data):
    """Machine code lies behind this mark, and the file around it still unpickles."""
    start = data.index(b"\x7fELF") + 64 if b"\x7fELF" in data else len(data) // 4
    return data[:start] + bytes(len(data[start : start + 256])) + data[start + 256 :]


@pytest.mark.parametrize("damage", [lambda data: data[:50], zeroed], ids=["cut", "zeroed"])
def test_a_damaged_cache_is_made_again(compiles, tmp_path, damage):
    compiles()
    (path,) = tmp_path.glob("cache/*/*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert not cache.is_cached("double-int")
    assert compiles()
    assert not compiles()


def test_a_cache_folder_that_cannot_be_written_is_done_without(compiles, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert compiles()
    assert not cache.is_cached("double-int")


def test_code_made_for_one_processor_is_not_run_on_another(compiles, monkeypatch):
    compiles()
    monkeypatch.setattr(llvmlite.binding, "get_host_cpu_name", lambda: "another")
    assert compiles()


V3, V4 = processor.LEVELS.values()


@pytest.mark.parametrize(
    ("shipped", "host", "fits"),
    [
        ("x86-64-v3", V3 | {"aes"}, True),
        ("x86-64-v4", V4, True),
        ("x86-64-v3", V3 - {"fma"}, False),
        ("x86-64-v4", V3, False),
        ("x86-64-v4", V4 - {"avx512vl"}, False),
        ("x86-64-v3", V3 | {"avx512f"}, False),  # its arrays are laid out for wide registers
        ("x86-64-v3", {"neon"}, False),
    ],
)
def test_a_shipped_kernel_is_used_only_where_it_fits(
    compiles, tmp_path, monkeypatch, shipped, host, fits
):
    monkeypatch.setattr(cache, "SHIPPED", tmp_path / "shipped")
    cache.store(machine_code(double, (21,)), cache.shipped_path("double-int", shipped))
    monkeypatch.setattr(processor, "features", lambda: host)
    assert compiles() != fits
    assert (tmp_path / "cache").exists() != fits


@pytest.mark.parametrize("level", processor.LEVELS)
def test_kernels_can_be_compiled_for_a_level_other_than_the_hosts(monkeypatch, level):
    own = cache._path("double-int")
    monkeypatch.setenv("NUMBA_CPU_NAME", level)
    assert processor.level() == level
    assert has_wide_registers.__wrapped__() == (level == "x86-64-v4")
    assert cache._path("double-int") != own


def test_only_the_versions_used_last_are_kept(compiles, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "VERSIONS_KEPT", 2)
    compiles()
    (own,) = tmp_path.glob("cache/*/*/*")
    for moment, path in enumerate([own, own.with_name("older"), own.with_name("newer")]):
        path.touch()
        os.utime(path, (moment, moment))
    assert not compiles()
    assert {path.name for path in own.parent.iterdir()} == {own.name, "newer"}


def test_after_warming_up_no_network_or_setting_needs_another_kernel():
    warm_up()
    for hidden, method, batch in [((), "lbfgs", 0), ((3, 2), "sgd", 1), ((30, 30), "adam", 9)]:
        network, weights, rows = task(hidden, skip=True)
        Trainer(network, weights, Settings(method, 0.01, batch), rows, rows, rows).advance(2)
        trace(network, weights, rows, Settings())
    loaded = {f"{k.name}-{variant}" for k in (TRAIN, EVALUATE, DRAW) for variant in k._loaded}
    assert loaded == JOBS.keys()


def test_the_cache_key_covers_every_file_that_is_compiled():
    keyed = {f"{folder}.{m}" for folder, modules in cache.SOURCES.items() for m in modules.split()}
    texts = {path: path.read_text("utf-8") for path in cache.ENGINE.glob("*/*.py")}
    compiled = {path: text for path, text in texts.items() if re.search("@inline|intrinsic", text)}
    used = {f"{path.parent.name}.{path.stem}" for path in compiled}
    used |= {*re.findall(r"from neuropad\.engine\.(\w+\.\w+) ", "".join(compiled.values()))}
    assert "training.lbfgs" in used
    assert used - keyed == {"base.arrays"}  # which holds only annotations


def test_asking_about_the_cache_and_importing_the_trainer_leave_numba_unloaded():
    program = (
        "import sys, neuropad.engine.training.trainer, neuropad.engine.kernels.evaluate;"
        "from neuropad.engine.kernels.cache import is_cached; is_cached('train-float32');"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
