import io

import pytest

from components import cards, choosing, predicting, remedies
from components.page import Page
from fitlens.analysis import Analysis, Source
from fitlens.data import store


@pytest.mark.parametrize(
    "part",
    [choosing.select, choosing.compare, predicting.validation, remedies.robust],
    ids=lambda part: part.name,
)
def test_slow_work_shows_progress_can_be_cancelled_and_is_kept(part, duncan, monkeypatch):
    monkeypatch.setattr(cards, "SLOW_CELLS", 0)
    source = Source(key=store.put(io.BytesIO(duncan.to_parquet()), "a.parquet", "me"), name="a.parquet")
    analysis = Analysis(source=source, formula="prestige ~ income + education")

    def stages(paused):
        return list(part.stages(Page(analysis=analysis, options={f"{part.name}.paused": paused})))

    cancelled = stages("yes")[-1]
    assert "Resume" in cancelled and "data-option" in cancelled and "<table" not in cancelled
    first, *_, last = stages("")
    assert "<progress" in first and "Cancel" in first and "<table" in last
    assert stages("")[-1] == last and "<progress" not in "".join(stages(""))
