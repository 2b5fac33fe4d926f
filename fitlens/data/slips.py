"""Slips of data entry that no format rules out: one level in two letter cases, and -999 for no value."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitlens.data.table import Note, Table
from fitlens.words import listing

CODES = (-99, -999, -9999)
HEAD, MOST_LEVELS = 2000, 500


def mend(table: Table) -> Table:
    data, notes, reading = table.data.copy(deep=False), list(table.notes), table.reading
    for name, values in table.data.items():
        if values.dtype.kind in "if" and (code := _missing_code(values.to_numpy())):
            text = f"{code} in {name} was read as a number. If it stands for no value, make it a missing-value code."
            notes.append(Note(text, {"missing": (*reading.missing, str(code))}))
        elif values.dtype == "str" and name not in reading.text and (groups := _spellings(values)):
            pair = listing([f'"{level}"' for level in groups[0]]) + f" in {name}"
            if _are_slips(groups):
                data[name] = values.replace({other: group[0] for group in groups for other in group[1:]})
                notes.append(Note(f"{pair} were read as one level.", {"text": (*reading.text, name)}))
            else:
                notes.append(Note(f"{pair} were kept apart. If they are one level, spell them alike."))
    return replace(table, data=data, notes=tuple(notes))


def _missing_code(numbers: np.ndarray) -> int | None:
    """One of CODES, where no other value is negative."""
    least = np.fmin.reduce(numbers)
    return int(least) if least in CODES and not np.any((numbers < 0) & (numbers != least)) else None


def _spellings(values: pd.Series) -> list[list[str]]:
    """The levels that differ only in letter case: the longest first, each with its commonest spelling first."""
    head = values.head(HEAD).dropna()
    if head.nunique() > min(MOST_LEVELS, len(head) - 1):  # names or remarks rather than levels
        return []
    groups: dict[str, list[str]] = {}
    for level in values.value_counts().index[:MOST_LEVELS]:
        groups.setdefault(level.casefold(), []).append(level)
    return sorted((group for group in groups.values() if len(group) > 1), key=lambda group: -len(group[0]))


def _are_slips(groups: list[list[str]]) -> bool:
    """Words in an ordinary letter case. In a code, such as the genotype Aabb, the case has a meaning."""
    levels = [level for group in groups for level in group]
    is_plain = all(
        level in (level.lower(), level.upper(), level.title(), level.capitalize()) for level in levels
    )
    words = (level for level in levels if level.istitle() and level.replace(" ", "").isalpha())
    return is_plain and any(len(set(word.lower())) > 2 for word in words)
