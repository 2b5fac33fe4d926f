import ast
from pathlib import Path

import pytest

LIBRARY = Path(__file__).parents[1] / "fitlens"


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


@pytest.mark.parametrize("forbidden", ["dash", "flask", "components", "callbacks"])
def test_the_library_never_imports_the_dashboard(forbidden):
    assert [
        path for path in LIBRARY.rglob("*.py") if any(name.startswith(forbidden) for name in imported(path))
    ] == []


def test_only_plots_import_plotly():
    assert {path.parent.name for path in LIBRARY.rglob("*.py") if "plotly" in imported(path)} <= {"plots"}
