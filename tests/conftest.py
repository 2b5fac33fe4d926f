import json
from pathlib import Path

import pandas as pd
import pytest

import fitlens

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
EXAMPLES = ROOT / "fitlens" / "data" / "examples"
PUBLIC = ROOT.parent / "shared" / "data" / "public"


def load(name):
    """A classic data set, read without the reader under test."""
    path = EXAMPLES / name if (EXAMPLES / name).exists() else REFERENCE / name
    data = pd.read_csv(path)
    return data.set_axis(pd.RangeIndex(1, len(data) + 1))


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    monkeypatch.setenv("FITLENS_STORE", str(tmp_path / "store"))


@pytest.fixture(scope="session")
def classic():
    return load


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def public():
    if not PUBLIC.exists():
        pytest.skip("the public data sets are not beside the checkout, in ../shared/data/public")
    return PUBLIC


@pytest.fixture
def duncan():
    return load("duncan.csv")


@pytest.fixture(params=sorted((REFERENCE / "cases").glob("*.json")), ids=lambda path: path.stem)
def case(request):
    """What R says about one model."""
    return json.loads(request.param.read_text())


@pytest.fixture
def case_fit(case):
    return fitlens.fit(load(case["file"]), case["formula"], case["weights"], case["exclude"])
