"""The ids of the Dash components that callbacks read or write."""

VIEW = "view"
PICKERS = RESPONSE, PREDICTORS, INTERCEPT, WEIGHTS, LABEL, COLOUR = (
    "response", "predictors", "intercept", "weights", "label", "colour",
)  # fmt: skip
FORMULA = "formula"
GRID, GRID_BOX = "grid", "grid-box"
