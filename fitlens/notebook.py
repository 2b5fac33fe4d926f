"""The dashboard, opened from a script or a notebook.

It runs in a process of its own, with a private store that is deleted when it closes.
"""

import html
import os
import subprocess
import sys
import tempfile
import threading
import weakref
import webbrowser
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import pandas as pd

from fitlens.data.columns import retype, standardized
from fitlens.data.foreign import from_statsmodels
from fitlens.errors import InputError
from fitlens.model.fit import Fit, fit

STATE = "analysis.json"


class Session:
    """A running dashboard. `excluded` and `fit` follow what is done in it."""

    def __init__(self, data: pd.DataFrame, formula: str | None, weights: str | None) -> None:
        from fitlens.analysis import Source
        from fitlens.opening import first_look

        self._data, self._folder = (
            data.set_axis([str(name) for name in data.columns], axis=1),
            tempfile.TemporaryDirectory(),
        )
        table, folder = standardized(self._data), Path(self._folder.name)
        start = first_look(Source(key="", name="Data frame"), table)
        self._start = start.but(formula=formula or start.formula, weights=weights)
        # A mistake is better raised here than shown there, and `.` must not take in the index.
        self._start = self._start.but(formula=str(fit(self._data, self._start.formula, weights).formula))
        table.reset_index(drop=True).to_feather(folder / "data")
        (folder / STATE).write_text(self._start.model_dump_json(), "utf-8")
        environment = {
            name: value
            for name, value in os.environ.items()
            if name not in ("FITLENS_PASSWORD", "FITLENS_PREFIX")
        }
        environment |= {"FITLENS_STORE": str(folder / "store"), "FITLENS_WATCH": str(folder / STATE)}
        command = [sys.executable, "-c", "from fitlens.notebook import _serve; _serve()"]
        # In a session of its own, so that interrupting a notebook's cell leaves it running.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
            start_new_session=True,
        )
        self._close = weakref.finalize(self._process, _stop, self._process, self._folder)
        assert self._process.stdout
        announcement = self._process.stdout.readline()
        if "http" not in announcement:
            self.close()
            raise RuntimeError("The dashboard did not start; its error is above.")
        self.url: str = next(word for word in announcement.split() if word.startswith("http"))

    def __repr__(self) -> str:
        return f"<fitlens at {self.url}>" if self._close.alive else "<fitlens, closed>"

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def excluded(self) -> list[Hashable]:
        """By the data frame's own labels."""
        return self._data.index[[row - 1 for row in self._analysis().excluded_rows]].tolist()

    @property
    def fit(self) -> Fit:
        """The model as it now stands, fitted to the data frame."""
        now = self._analysis()
        if now.covariance:
            raise InputError(
                "That model uses an uploaded covariance matrix. Pass the matrix to fitlens.fit yourself."
            )
        data = retype(standardized(self._data), now.kinds, now.bases).set_axis(self._data.index)
        return fit(data, now.formula, now.weights, self.excluded, ar1=now.ar1, order=now.order)

    def wait(self) -> None:
        """Keep a script alive until Ctrl-C."""
        try:
            self._process.wait()
        except KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        """Stop the dashboard. The exclusions and the fit can still be read."""
        self._analysis()
        self._close()

    def _analysis(self) -> Any:
        if self._close.alive:
            self._start = self._start.model_validate_json(Path(self._folder.name, STATE).read_bytes())
        return self._start


def explore(
    data: Any, formula: str | None = None, weights: str | None = None, *, show: bool = True, height: int = 820
) -> Session:
    """Open the dashboard on a DataFrame, or on a fitted statsmodels OLS or WLS, and return at once.

    It shows below the cell in Jupyter, and otherwise in the browser. It runs until `close()`, or until Python
    ends; a script can call `wait()`.
    """
    if not isinstance(data, pd.DataFrame):
        data, formula, weights = from_statsmodels(data)
    session = Session(data, formula, weights)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if show and hasattr(shell, "kernel"):
        size = f'width="100%" height="{height:d}" style="border:0"'
        frame = f'<iframe src="{html.escape(session.url)}" title="fitlens" {size}></iframe>'
        sys.modules["IPython"].display.display({"text/html": frame, "text/plain": repr(session)}, raw=True)
    elif show:
        webbrowser.open(session.url)
    return session


def _stop(process: subprocess.Popen, folder: tempfile.TemporaryDirectory) -> None:
    process.kill()
    process.communicate()
    folder.cleanup()


def _serve() -> None:
    """The other process. It ends when its input does, which is when its parent has gone."""
    from fitlens.analysis import Analysis, Source
    from fitlens.data import store
    from fitlens.data.table import Table
    from fitlens.serving import serve

    state = Path(os.environ["FITLENS_WATCH"])
    data = pd.read_feather(state.with_name("data"))
    start = Analysis.model_validate_json(state.read_bytes())
    key = store.put_table(
        Table(data.set_axis(pd.RangeIndex(1, len(data) + 1))), start.source.name, store.local_owner()
    )
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    serve(start.but(source=Source(key=key, name=start.source.name)), "127.0.0.1", 0, False)
