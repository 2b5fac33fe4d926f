import numpy as np
import pytest

from fitlens import InputError
from fitlens.analysis import Exclusion, Scenario, example
from fitlens.export.link import decode, encode


def test_thousands_of_exclusions_fit_in_a_link_and_keep_their_order():
    rows = np.random.default_rng(0).choice(100_000, 5000, replace=False) + 1
    groups = [
        Exclusion(rows=sorted(rows[3:].tolist()), reason="lasso"),
        Exclusion(rows=rows[:3].tolist(), reason="키"),
    ]
    analysis = example("duncan").but(
        excluded=groups, errors="hc3", scenarios={"a": Scenario(formula="y ~ 1", excluded=groups[1:])}
    )
    fragment = encode(analysis, {"view": "model"})
    assert len(fragment) < 8000
    assert (decode(fragment).analysis, decode(fragment).options) == (analysis, {"view": "model"})


def test_a_link_of_version_1_opens():
    link = decode(
        "1.eNo9jU0KwjAQha8S3tYgunGRqxQX42SUYJqUpKMtJZ7dFMHl-97fBkoU1xoq3IZ7LqNGgsNUpM7hIeZjQuI8ijkY"
        "8co0h5xgIQtH9eLhhg0lv3t9uNjz6WpRhGrPOGjSqhTROqxZC8v-8ZS1e14T0z6UaJS_PnJ9oVlEuknsNDPr9Lts7Q"
        "vRiTqZ"
    )
    assert (link.analysis.source.key, link.analysis.formula) == ("duncan", "prestige ~ income + education")
    assert link.analysis.reasons == {6: "unusual", 16: "unusual"}


@pytest.mark.parametrize("fragment", ["", "1.", "1.abc", "é", encode(example("duncan"), {})[:-20], "2.abc"])
def test_a_damaged_link_is_explained(fragment):
    with pytest.raises(InputError, match="link"):
        decode(fragment)
