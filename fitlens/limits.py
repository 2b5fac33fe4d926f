"""The largest inputs accepted. An environment variable, FITLENS_MAX_<NAME>, changes each."""

import os

from fitlens.errors import InputError

DEFAULTS = {
    "upload_mb": 500,
    "unpacked_mb": 1_000,
    "rows": 5_000_000,
    "cells": 100_000_000,
    "model_columns": 500,
    "formula_length": 20_000,
    "store_mb": 10_000,
}


def limit(name: str) -> int:
    return int(os.environ.get(f"FITLENS_MAX_{name.upper()}", DEFAULTS[name]))


def enforce(name: str, amount: float, problem: str, advice: str) -> None:
    """Raise InputError if `amount` is past the limit. `problem` is a clause such as "The file has 9 rows"."""
    if amount > limit(name):
        raise InputError(f"{problem}; the limit is {limit(name):,} (FITLENS_MAX_{name.upper()}). {advice}")
