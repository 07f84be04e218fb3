import errno
import os

import pytest

from neuropad.engine.base.atomic import atomic, require_folder
from neuropad.engine.base.errors import FileError


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path / "old"


def write(path):
    with atomic(path) as file:
        file.write(b"new")


@pytest.mark.parametrize("attempt", [write, require_folder])
def test_a_read_only_file_is_refused(old, attempt):
    old.chmod(0o444)
    with pytest.raises(FileError, match="is read-only"):
        attempt(old)
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_a_file_that_another_program_holds_is_to_be_closed(old, monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(FileError, match="another program has it open, close it"):
        write(old)
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_only_partial_files_that_were_abandoned_are_removed(old):
    others = [old.with_name(name) for name in (".notes.partial", "0123456789ab.partial")]
    for path in (*others, old.with_name(".0123456789ab.partial")):
        path.touch()
    with atomic(old) as file:
        write(old.with_name("second"))
        file.write(b"first")
    assert set(old.parent.iterdir()) == {old, old.with_name("second"), *others}
    assert old.read_text() == "first"
