import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fitlens import InputError, workspace
from fitlens.analysis import Analysis, Exclusion, Scenario, Source, example
from fitlens.data import store
from fitlens.data.examples import EXAMPLES
from fitlens.data.table import Reading, Table
from fitlens.export.saved import load, save

FROZEN = Path(__file__).with_name("version1.fitlens")
# Much here would be changed by a reader: trimmed, taken for missing, or set aside as a total.
DATA = pd.DataFrame(
    {
        "y": [0.1 + 0.2, 2.5, np.nan, -np.inf, 4.0, 7.5, 3.25, 9.0],
        "x": [1, 2, 3, 4, 5, 6, 8, 2**60 + 1],
        "이름": pd.array(["007", "NA", " a ", None, "", "=1", "서울", "Total"], "str"),
        "dose": pd.Categorical(["low", "high"] * 3 + ["high", None], ["low", "unused", "high"]),
        "flag": [True, False] * 4,
        "day": pd.to_datetime(["2024-02-29", None] * 4).as_unit("s"),
        "__index_level_0__": pd.array([None] * 8, "str"),
    }
).set_axis(pd.RangeIndex(1, 9))
SETTINGS = {
    "formula": "y ~ x + dose",
    "weights": "x",
    "kinds": {"flag": "category"},
    "bases": {"dose": "high"},
    "label": "이름",
    "colour": "flag",
    "excluded": [Exclusion(rows=[8], reason="합계")],
    "scenarios": {"Plain": Scenario(formula="y ~ x", excluded=[Exclusion(rows=[1, 8])])},
}


def analysis_of(data):
    return Analysis(source=Source(key=store.put_table(Table(data), "a.csv", "ann"), name="a.csv"), **SETTINGS)


def altered(change):
    file = io.BytesIO()
    with zipfile.ZipFile(FROZEN) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        manifest = json.loads(old.read("analysis.json"))
        change(manifest)
        new.writestr("analysis.json", json.dumps(manifest))
        new.writestr("data.parquet", old.read("data.parquet"))
    return io.BytesIO(file.getvalue())


def assert_whole(opened):
    assert opened == Analysis(source=Source(key=opened.source.key, name="a.csv"), **SETTINGS)
    pd.testing.assert_frame_equal(workspace.table(opened.source).data, DATA, check_exact=True)
    assert workspace.scene(opened).fit.n == 5


def test_it_opens_whole_on_another_machine(tmp_path, monkeypatch):
    analysis = analysis_of(DATA)
    content = save(analysis)
    assert analysis.source.key.encode() not in zipfile.ZipFile(io.BytesIO(content)).read("analysis.json")
    monkeypatch.setenv("FITLENS_STORE", str(tmp_path / "elsewhere"))
    opened = load(io.BytesIO(content), "bob")
    assert_whole(opened)
    assert load(io.BytesIO(save(opened)), "bob") == opened
    assert [upload.key for upload in store.uploads("bob")] == [opened.source.key]
    reread = store.table(opened.source.key, "a.csv", Reading(missing=("1",), header_row=2))
    pd.testing.assert_frame_equal(reread.data, DATA)


def test_covariance_matrices_travel_and_no_key_does(tmp_path, monkeypatch):
    def upload(rho, name, labelled):
        matrix = pd.DataFrame(rho ** abs(np.subtract.outer(range(45), range(45))))
        text = matrix.rename(index="r{}".format, columns="r{}".format).to_csv(header=labelled, index=labelled)
        return Source(key=store.put(io.BytesIO(text.encode()), name, "ann"), name=name)

    def estimates(analysis):
        models = [analysis, *(analysis.but(**dict(model)) for model in analysis.scenarios.values())]
        return [workspace.scene(model).fit.coefficients.to_numpy() for model in models]

    bare, labelled = upload(0.5, "bare.csv", False), upload(0.8, "labelled.csv", True)
    sources = {"Same": bare, "Other": labelled, "None": None}
    scenarios = {name: Scenario(formula="prestige ~ income", covariance=v) for name, v in sources.items()}
    before = example("duncan").but(covariance=bare, scenarios=scenarios)
    content, expected = save(before), estimates(before)
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert len(archive.namelist()) == 4
    for secret in ('"key"', bare.key, labelled.key):
        assert not any(secret.encode() in archive.read(member) for member in archive.namelist())
    monkeypatch.setenv("FITLENS_STORE", str(tmp_path / "elsewhere"))
    after = load(io.BytesIO(content), "bob")
    np.testing.assert_equal(estimates(after), expected)
    assert after.scenarios["Other"].covariance.name == "labelled.csv"
    assert load(io.BytesIO(save(after)), "bob") == after


def test_a_version_1_file_opens_whole():
    assert_whole(load(io.BytesIO(FROZEN.read_bytes()), "bob"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples(name):
    before = example(name)
    after = load(io.BytesIO(save(before)), "bob")
    assert after.but(source=before.source) == before
    pd.testing.assert_frame_equal(workspace.data(after), workspace.data(before), check_exact=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(version=2), "newer version"),
        (lambda m: m["analysis"].update(invented_later=1), "newer version"),
        (lambda m: m.update(format="other"), "damaged"),
        (lambda m: m["analysis"].pop("formula"), "damaged"),
        (lambda m: m["analysis"].update(covariance={"name": "v.csv", "key": "duncan"}), "damaged"),
        (lambda m: m["analysis"].update(covariance={"name": "v.csv", "member": "absent"}), "damaged"),
        (lambda m: m["columns"].pop(), "damaged"),
        (lambda m: m["columns"][3]["levels"].pop(), "damaged"),
        (lambda m: m["analysis"].update(excluded=[{"rows": [9]}]), "does not have"),
        (lambda m: m.update(padding=" " * 2_000_000), "unpacks to 2 MB"),
    ],
)
def test_a_file_that_cannot_be_used_stores_nothing(change, message, monkeypatch):
    monkeypatch.setenv("FITLENS_MAX_UNPACKED_MB", "1")
    with pytest.raises(InputError, match=message):
        load(altered(change), "bob")
    assert store.uploads("bob") == []


def test_damage():
    content = FROZEN.read_bytes()
    flipped = content[:1000] + bytes([content[1000] ^ 1]) + content[1001:]
    for damaged in (b"", b"y,x\n1,2\n", content[:-40], flipped):
        with pytest.raises(InputError, match="damaged"):
            load(io.BytesIO(damaged), "bob")


def test_repeated_text_counts_at_its_full_size(monkeypatch):
    content = save(analysis_of(pd.DataFrame({"text": ["a" * 1000] * 3000})))
    monkeypatch.setenv("FITLENS_MAX_UNPACKED_MB", "1")
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        load(io.BytesIO(content), "bob")
