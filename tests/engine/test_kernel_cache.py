"""The cache of compiled kernels, tried on a kernel that is quick to compile."""

import os
import subprocess
import sys
from pathlib import Path

import numba.core.event
import pytest

from neuropad.engine.network import cache
from neuropad.engine.network.evaluate import trace
from neuropad.engine.training.settings import Settings
from neuropad.engine.training.trainer import Trainer
from support.graphs import task


def double(number):
    return 2 * number


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Runs `double` as a new process would, and says whether it had to be compiled."""
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(cache, "import_module", lambda _: sys.modules[__name__])
    monkeypatch.setattr(cache, "KERNELS", {"double": cache.Kernel("arrays", ("int",), ())})

    def run():
        monkeypatch.setattr(cache, "_loaded", {})
        with numba.core.event.install_recorder("numba:compile") as recorder:
            assert cache.run_kernel("double", "int", 21) == 42
        cache._loaded.clear()
        return bool(recorder.buffer)

    return run


def test_a_kernel_is_compiled_once(compiles):
    assert not cache.is_warm()
    assert compiles()
    assert cache.is_warm()
    assert not compiles()


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(compiles, tmp_path, ending):
    compiles()
    (path,) = tmp_path.rglob(f"*.{ending}")
    path.write_bytes(path.read_bytes()[:50])
    assert compiles()
    assert not compiles()


def test_a_cache_folder_that_cannot_be_written_is_done_without(compiles, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert compiles()
    assert not cache.is_warm()


def test_code_made_for_one_processor_is_not_run_on_another(compiles, monkeypatch):
    compiles()
    monkeypatch.setattr(numba.config, "CPU_NAME", "generic")
    assert compiles()


def test_only_the_versions_used_last_are_kept(compiles, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "VERSIONS_KEPT", 2)
    compiles()
    (own,) = tmp_path.glob("cache/kernels/*/*")
    for moment, folder in enumerate([own, own.with_name("older"), own.with_name("newer")]):
        folder.mkdir(exist_ok=True)
        os.utime(folder, (moment, moment))
    assert not compiles()
    assert {folder.name for folder in own.parent.iterdir()} == {own.name, "newer"}


def test_after_warming_up_no_network_or_setting_compiles_anything():
    cache.warm_up()
    with numba.core.event.install_recorder("numba:compile") as recorder:
        for hidden, method, batch in [((), "lbfgs", 0), ((3, 2), "sgd", 1), ((30, 30), "adam", 9)]:
            network, weights, rows = task(hidden, skip=True)
            Trainer(network, weights, Settings(method, 0.01, batch), rows, rows, rows).advance(2)
            trace(network, weights, rows, Settings())
    assert not recorder.buffer


def test_the_cache_key_covers_every_file_that_is_compiled():
    engine = Path(cache.__file__).parents[1]
    compiled = {
        ".".join(path.relative_to(engine).with_suffix("").parts)
        for path in engine.rglob("*.py")
        if "@inline" in path.read_text("utf-8")
    }
    kernel = cache.KERNELS["train"]
    assert "training.lbfgs" in compiled
    assert compiled <= {kernel.module, *kernel.calls}


def test_asking_about_the_cache_and_importing_the_trainer_leave_numba_unloaded():
    program = (
        "import sys, neuropad.engine.training.trainer, neuropad.engine.network.evaluate;"
        "from neuropad.engine.network.cache import is_warm; is_warm();"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
