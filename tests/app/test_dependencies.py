"""The tests run beside many libraries that a user's install does not have."""

import ast
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
OPTIONAL = {"app/sklearn.py": {"sklearn"}}


def installed_with(name):
    needs = map(Requirement, requires(name) or ())
    always = [each.name for each in needs if not each.marker or each.marker.evaluate({"extra": ""})]
    return {canonicalize_name(name)}.union(*map(installed_with, always))


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_a_plain_install_has_all_that_the_source_imports():
    plain = installed_with("neuropad")
    present = {"neuropad", *sys.stdlib_module_names} | {
        module
        for module, names in packages_distributions().items()
        if plain.intersection(map(canonicalize_name, names))
    }
    found = {
        path.relative_to(ROOT).as_posix(): set(imported_by(path)) - present
        for folder in ("app", "engine", "gui")
        for path in (ROOT / folder).rglob("*.py")
    }
    assert {name: modules for name, modules in found.items() if modules} == OPTIONAL
