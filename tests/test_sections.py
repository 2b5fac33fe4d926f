"""Every section and panel, on awkward models: each gives its content or a plain message, never a traceback."""

import gc
import io

import numpy as np
import pandas as pd
import pytest

from callbacks.drawing import Screen, Shown
from components import shell  # noqa: F401  (registers every section)
from components.page import SECTIONS
from fitlens import Fit, InputError, workspace
from fitlens.analysis import Analysis, Exclusion, Source
from fitlens.data import store
from fitlens.model.design import Design
from fitlens.model.measures import Measures
from fitlens.plots import PANELS

MODELS = [
    {"formula": "y ~ x * g + z", "colour": "day", "label": "name"},
    {"formula": "y ~ 1"},
    {"formula": "y ~ 0 + x"},
    {"formula": "y ~ 0 + g + flag"},
    {"formula": "exact ~ x + z"},
    {"formula": "flag ~ x + one + twice"},
    {"formula": "log(y) ~ poly(x, 2) + day + gaps", "weights": "w", "colour": "gaps"},
    {"formula": "y ~ x + lone", "errors": "hc3", "level": 0.9},
    {"formula": "y ~ wild + z", "weights": "1/fitted^2"},
    {"formula": "y ~ x + g", "ar1": "cochrane-orcutt", "order": "day", "errors": "newey_west"},
    {"formula": "I(y/w) ~ factor(level) + scale(z)", "weights": "1/variance(g)"},
    {"formula": "y ~ x", "excluded": [Exclusion(rows=list(range(4, 41)))]},
    {"formula": "y ~ name"},
]
FIXED = {
    "removal": {"coefficient": "x", "rows": "0,1"},
    "candidate": {"term": "w", "coefficient": "w"},
    "weights": {"method": "mm"},
    "suspect": {"style": "qq", "seed": "1", "place": "2"},
}


@pytest.fixture
def source():
    x, z, e = np.random.default_rng(0).normal(size=(3, 40))
    data = pd.DataFrame(
        {"x": x, "z": z, "y": 9 + x + e, "exact": 2 * x - z, "twice": 2 * x, "one": 1, "flag": e > 0}
    )
    data = data.assign(
        g=list("abcd") * 10, level=np.arange(40) % 3, name=[f"n{k}" for k in range(40)], w=1 + z**2, lone=np.eye(40)[0],
        day=pd.date_range("2020-01-01", periods=40), gaps=np.where(z > 1, np.nan, z),
        wild=np.r_[1e9, x[1:]], empty=np.nan,
    )  # fmt: skip
    return Source(key=store.put(io.BytesIO(data.to_parquet()), "a.parquet", "me"), name="a.parquet")


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model["formula"])
def test_nothing_breaks(model, source):
    analysis = Analysis(source=source, **{"excluded": [Exclusion(rows=[3])], **model})
    panels = {kind: Shown(kind=kind, width=300, height=300, fixed=FIXED.get(kind, {})) for kind in PANELS}
    options = {"preview": "", "estimates.hypothesis": "x = 0", "errors.dose": "9", "robust.method": "mm"}
    screen = Screen(analysis=analysis, selection=[1, 3], options=options, panels=panels)
    for name in SECTIONS.keys() - {"uploads"}:
        html = list(SECTIONS[name].stages(screen))[-1]
        assert ">nan" not in html.lower().replace(" nan", ">nan"), name
    for name in panels:
        try:
            drawing = screen.drawing(name)
        except InputError as error:
            assert str(error).endswith(".")
        else:
            assert np.isfinite([drawing.frame.x, drawing.frame.y]).all(), name
            assert drawing.whole()["data"]


@pytest.mark.parametrize("model", [{"formula": "y ~ x"}, *MODELS], ids=lambda model: model["formula"])
def test_no_cycle_keeps_a_fit_in_memory(model, source):
    """A large fit holds hundreds of megabytes, and the collector counts only objects."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        test_nothing_breaks(model, source)
        for cached in (workspace._scene, workspace._baseline):
            cached.cache_clear()
        gc.collect()
        kept = [thing for thing in gc.garbage if isinstance(thing, Fit | Design | Measures)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert kept == []
