import pytest

import fitlens
from fitlens.diagnostics.rules import by_column, by_measure


@pytest.fixture
def fit(duncan):
    return fitlens.fit(duncan, "prestige ~ income + education", exclude=[1])


@pytest.mark.parametrize(("value", "bound"), [("4/n", 4 / 44), ("0.5", 0.5), ("2 p/n", 6 / 44)])
def test_a_measure_rule_agrees_with_the_table_of_rows(fit, value, bound):
    assert list(by_measure(fit, "dffits", "greaterThan", value).rows) == list(
        fit.rows.index[fit.rows.dffits.abs() > bound]
    )


def test_a_level_rule_takes_only_rows_still_in_the_fit(fit, duncan):
    match = by_column(fit, "type", "equals", "prof")
    assert list(match.rows) == list(duncan.index[duncan.type == "prof"][1:])
    assert match.reason == "type is prof"


def test_a_bad_value_is_explained(fit):
    with pytest.raises(fitlens.InputError, match="not a number"):
        by_measure(fit, "cooks_d", "greaterThan", "big")
