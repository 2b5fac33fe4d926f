"""Tells the notebook that opened this dashboard what the analysis now is. See fitlens/notebook.py."""

import os
import threading
from pathlib import Path

import flask

from callbacks.messages import api, received, reply
from fitlens.analysis import Analysis

WRITING = threading.Lock()


@api.post("/watch")
def watch() -> flask.Response:
    """Only work on the notebook's own table is passed on."""
    if not (name := os.environ.get("FITLENS_WATCH")):
        flask.abort(404)
    analysis, start = received(Analysis), Analysis.model_validate_json(os.environ["FITLENS_START"])
    if analysis.source.key == start.source.key:
        with WRITING:
            scratch = Path(name).with_suffix(".new")
            scratch.write_text(analysis.model_dump_json(), "utf-8")
            scratch.replace(name)
    return reply({})
