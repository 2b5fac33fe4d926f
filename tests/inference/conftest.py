import json
from pathlib import Path

import pytest

import fitlens


@pytest.fixture(scope="session")
def r():
    return json.loads((Path(__file__).parents[1] / "reference" / "course.json").read_text())


@pytest.fixture
def textbook(public):
    return lambda name: fitlens.read(public / "textbook" / name)
