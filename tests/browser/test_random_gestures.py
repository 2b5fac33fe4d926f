import random

import numpy as np
from playwright.sync_api import Error, expect

import fitlens
from fitlens.words import number

FORMULAS = [
    "prestige ~ income + education",
    "prestige ~ income * type",
    "log(prestige) ~ poly(income, 2)",
    "prestige ~ log(income - 10)",
]
VIEWS = ["Diagnose", "Diagnose", "Diagnose", "Predictors", "Data", "Model", "Sensitivity"]
STATE = "async () => (await import('./assets/js/state.js')).state.analysis"


def test_200_random_gestures_end_with_the_librarys_numbers_on_screen(app, duncan):
    rng, page = random.Random(2), app.page

    def anywhere():
        return rng.uniform(250, 1120), rng.uniform(170, 850)

    def in_a_plot():
        boxes = [plot.bounding_box() for plot in page.locator(".view .plot").filter(visible=True).all()]
        box = rng.choice([box for box in boxes if box and box["y"] + box["height"] < 900] or [None])
        return box and [
            (
                box["x"] + rng.uniform(0.2, 0.9) * box["width"],
                box["y"] + rng.uniform(0.1, 0.8) * box["height"],
            )
            for _ in range(3)
        ]

    def choose():
        menus = page.locator(".panel select").filter(visible=True).all()
        if menus:
            menu = rng.choice(menus)
            menu.select_option(index=rng.randrange(menu.locator("option").count() or 1))

    gestures = [
        lambda: (spots := in_a_plot()) and page.mouse.click(*spots[0]),
        lambda: (spots := in_a_plot()) and app.drag(*spots),
        lambda: (spots := in_a_plot()) and app.drag(*spots),
        lambda: page.mouse.move(*anywhere()),
        lambda: page.keyboard.press("x"),
        lambda: page.keyboard.press("x"),
        lambda: page.keyboard.press(
            rng.choice(["r", "Escape", "Control+z", "Control+Shift+z", "1", "ArrowUp", "+", "0", "e"])
        ),
        lambda: app.view(rng.choice(VIEWS)),
        lambda: (parts := app.parts()) and app.part(rng.choice(parts)),
        lambda: app.formula(rng.choice(FORMULAS)),
        lambda: page.locator(f"[name=tool][value={rng.choice(['box', 'lasso', 'zoom', 'pan'])}]").check(),
        choose,
    ]
    page.set_default_timeout(1000)
    made = 0
    for _ in range(400):
        try:
            rng.choice(gestures)()
            made += 1
        except Error:  # what it aimed at has just gone, or lies under something: a person would miss too
            continue
        if made == 200:
            break
    page.set_default_timeout(30_000)
    assert made == 200

    app.formula(FORMULAS[0])
    app.view("Diagnose")
    app.quiet()
    analysis = page.evaluate(STATE)
    excluded = [row for group in analysis["excluded"] for row in group["rows"]]
    fit = fitlens.fit(duncan, analysis["formula"], analysis["weights"], excluded)
    assert excluded
    app.shows(fit.n)
    for name, label in fit.labels.items():
        expect(app.estimate(label)).to_have_text(number(fit.coefficients.estimate[name]))
    shown = app.trace("qq", "rows")
    measure = page.locator("[name='qq.show']").input_value()
    np.testing.assert_allclose(shown["y"], fit.rows[measure][shown["customdata"]])
    expect(page.locator("#status")).to_be_hidden()
