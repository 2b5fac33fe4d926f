"""Passes the Mantine controls' values to the browser's state; see assets/js/controls.js."""

from dash import ClientsideFunction, Dash, Input

from components import ids


def connect(app: Dash) -> None:
    pickers = {name: Input(name, "checked" if name == ids.INTERCEPT else "value") for name in ids.PICKERS}
    app.clientside_callback(
        ClientsideFunction("fitlens", "picked"), *pickers.values(), prevent_initial_call=True
    )
    app.clientside_callback(
        ClientsideFunction("fitlens", "viewed"), Input(ids.VIEW, "value"), prevent_initial_call=True
    )
