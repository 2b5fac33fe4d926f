"""Sends the analysis back as a file."""

import flask

from callbacks.messages import api, received
from components.page import Page
from components.predicting import predictions
from fitlens.data.store import MB
from fitlens.export.downloads import DOWNLOADS
from fitlens.export.spreadsheet import joined_csv
from fitlens.words import find


@api.post("/download/<kind>")
def download(kind: str) -> flask.Response:
    chosen = DOWNLOADS[find(kind, DOWNLOADS, "export")]
    return _file(chosen.make(received(Page).analysis), chosen.ending)


@api.post("/download/predictions")
def download_predictions() -> flask.Response:
    return _file(joined_csv(*predictions(received(Page))), "-predictions.csv")


def _file(content: bytes, ending: str) -> flask.Response:
    pieces = (content[at : at + MB] for at in range(0, len(content), MB))  # or the server copies it all first
    headers = {"X-Name-Ending": ending, "Content-Length": str(len(content))}
    return flask.Response(pieces, mimetype="application/octet-stream", headers=headers)
