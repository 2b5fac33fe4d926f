"""A script in Python or R that reproduces a fit, and the data that it reads."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

from fitlens.export.cells import numbers, write_csv
from fitlens.export.recipe import COVARIANCE, recipe
from fitlens.export.script_python import python_script
from fitlens.export.script_r import r_script
from fitlens.model.fit import Fit
from fitlens.words import find

LANGUAGES = {"python": ("analysis.py", python_script), "r": ("analysis.R", r_script)}


def script(
    fit: Fit, language: str, reasons: Mapping[Any, str], *, errors: str = "classical", level: float = 0.95
) -> str:
    """The script alone, for "python" or "r". It reads the data.csv of `script_bundle`."""
    _, write = LANGUAGES[find(language, LANGUAGES, "language")]
    return write(recipe(fit, reasons, errors, level))


def script_bundle(
    fit: Fit, language: str, reasons: Mapping[Any, str], *, errors: str = "classical", level: float = 0.95
) -> bytes:
    """A zip of the script and data.csv, which holds every row, with the covariance matrix if there is one."""
    name, write = LANGUAGES[find(language, LANGUAGES, "language")]
    steps, file = recipe(fit, reasons, errors, level), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr(name, write(steps))
        bundle.writestr("data.csv", write_csv(steps.table, steps.table))
        if (matrix := fit.design.structure.covariance) is not None:
            names = map(str, steps.table[steps.row].to_pylist())
            columns = dict(zip(names, map(numbers, matrix.astype(float).T), strict=True))
            bundle.writestr(COVARIANCE, write_csv(columns, columns))
    return file.getvalue()
