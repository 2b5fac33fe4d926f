import pytest

from fitlens import InputError, workspace
from fitlens.plots import PANELS
from fitlens.teaching.lesson import BUNDLED, filled, lesson_files, load, staged

OWN = """
title = "Mine"
[[steps]]
data = "mine.csv"
formula = "y ~ x"
question = "Is {estimate[x]} right?"
answer = { exclude = [4] }
explanation = "{all.n} rows became {n}, the slope {estimate[x]}, and {vif[absent]} is unknown."
"""


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.toml")), ids=lambda path: path.stem)
def test_every_blank_of_every_step_is_filled(path):
    lesson = load(path)
    assert lesson.credit
    for k, step in enumerate(lesson.steps):
        assert step.panel is None or step.panel in {*PANELS, "vif"}
        for answered, text in ((False, step.question + step.task), (True, step.explanation)):
            shown = filled(text, workspace.scene(staged(path, lesson, k, answered)[0]))
            assert not set(shown) & set("{}–")


def test_a_teacher_adds_a_lesson_with_its_own_data(tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text(OWN)
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n2,5\n3,6\n4,30\n")
    monkeypatch.setenv("FITLENS_LESSONS", str(tmp_path))
    path = next(iter(lesson_files().values()))
    lesson = load(path)
    scene = workspace.scene(staged(path, lesson, 0, True)[0])
    assert filled(lesson.steps[0].explanation, scene) == "4 rows became 3, the slope 2.00, and – is unknown."


@pytest.mark.parametrize(
    ("text", "message"), [(OWN.replace("question", "qestion"), "steps 1 question"), ("title =", "TOML")]
)
def test_a_faulty_lesson_says_where(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "bad.toml")
