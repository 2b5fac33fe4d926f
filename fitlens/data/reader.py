"""Read a data file of any supported format."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from fitlens.data.table import Reading, Table
from fitlens.errors import InputError, ReadWarning


def read(path: str | Path, **options: Any) -> pd.DataFrame:
    table = read_table(Path(path), Reading(**options))
    for note in table.notes:
        warnings.warn(note.text, ReadWarning, stacklevel=2)
    return table.data


def read_table(path: Path, reading: Reading = Reading(), name: str | None = None) -> Table:  # noqa: B008
    name = name or path.name
    try:
        if name.lower().endswith(".xlsx"):
            data = pd.read_excel(path, engine="calamine", sheet_name=reading.sheet or 0)
        else:
            data = pd.read_csv(path, sep="\t" if name.endswith(".tsv") else ",")
    except (OSError, ValueError) as error:
        raise InputError(f"{name} cannot be read. Save it again as CSV.") from error
    data.index = pd.RangeIndex(1, len(data) + 1)
    return Table(data.rename(columns=str), reading)
