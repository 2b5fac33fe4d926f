import io
import os

import pandas as pd
import pytest

from fitlens import InputError, workspace
from fitlens.analysis import Exclusion, Source
from fitlens.data import store
from fitlens.data.table import Reading
from fitlens.opening import first_look, reopened

TEXT = b"Survey\n\nx,y,when\n1,2,2020-01-31\n2,-99,2020-02-01\n4,3,2020-02-02\n5,9,2020-02-03\n"


def put(content, owner="ann"):
    return store.put(io.BytesIO(content), "a.csv", owner)


def test_a_stored_table_comes_back_as_it_was_read():
    first, again = (store.table(put(TEXT), "a.csv", Reading()) for _ in range(2))
    pd.testing.assert_frame_equal(first.data, again.data)
    assert first.reading == again.reading
    assert [(n.text, Reading(**n.undo)) for n in first.notes] == [
        (n.text, Reading(**n.undo)) for n in again.notes
    ]
    assert list(again.data.index) == [1, 2, 3, 4]


def test_only_the_owner_lists_or_deletes_an_upload():
    key, other = put(TEXT), put(TEXT, "bob")
    assert [upload.key for upload in store.uploads("bob")] == [other] != [key]
    with pytest.raises(InputError, match="Only the person"):
        store.delete(key, "bob")
    source = Source(key=key, name="a.csv")
    workspace.table(source)
    store.delete(key, "ann")
    with pytest.raises(InputError, match="no longer on the server"):
        workspace.table(source)


@pytest.mark.parametrize("key", ["..", "", "owner", "../store"])
def test_a_key_cannot_name_a_path(key):
    with pytest.raises(InputError):
        store.locate(key, "a.csv")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_uploads_are_private():
    store.table(put(TEXT), "a.csv", Reading())
    assert [path for path in [store.root(), *store.root().rglob("*")] if path.stat().st_mode & 0o077] == []


def test_the_least_recently_used_upload_makes_room(monkeypatch):
    monkeypatch.setenv("FITLENS_MAX_STORE_MB", "1")
    keys = [put(bytes([k]) * 400_000) for k in range(2)]
    os.utime(store.root() / keys[1], (0, 0))
    keys.append(put(b"x" * 400_000))
    assert {upload.key for upload in store.uploads("ann")} == {keys[0], keys[2]}
    with pytest.raises(InputError, match="FITLENS_MAX_STORE_MB"):
        put(b"x" * 2_000_000)
    assert len(list(store.root().iterdir())) == 2


def test_rereading_keeps_exclusions_only_while_rows_keep_their_numbers():
    source = Source(key=put(TEXT), name="a.csv")
    work = first_look(source, workspace.table(source).data).but(
        formula="x ~ y", excluded=[Exclusion(rows=[3])]
    )
    recoded = source.model_copy(update={"reading": Reading(missing=("-99",))})
    assert reopened(work, recoded, workspace.table) == work.but(source=recoded)
    shifted = source.model_copy(update={"reading": Reading(header_row=4)})
    assert reopened(work, shifted, workspace.table).excluded == []


def test_a_corrected_file_keeps_the_model_and_the_exclusions_of_unchanged_rows():
    source = Source(key=put(b"x,y\n1,2\n2,850\n3,9\n4,1\n5,7\n"), name="a.csv")
    excluded = [Exclusion(rows=[2, 4], reason="odd"), Exclusion(rows=[5])]
    work = first_look(source, workspace.table(source).data).but(formula="x ~ y", excluded=excluded)
    corrected = Source(key=put(b"x,y\n0,0\n1,2\n2,8.5\n3,9\n4,1\n"), name="b.csv")
    expected = work.but(source=corrected, excluded=[Exclusion(rows=[5], reason="odd")])
    assert reopened(work, corrected, workspace.table) == expected
    other = reopened(work, Source(key=put(b"x,z\n1,2\n2,8.5\n3,9\n4,1\n"), name="a.csv"), workspace.table)
    assert (other.formula, other.excluded) == ("z ~ x", [])
