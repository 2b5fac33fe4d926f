"""Sends the analysis back as a file."""

import io

import flask

from callbacks.messages import api, received
from components.page import Page
from fitlens.export.downloads import DOWNLOADS
from fitlens.words import find


@api.post("/download/<kind>")
def download(kind: str) -> flask.Response:
    chosen = DOWNLOADS[find(kind, DOWNLOADS, "export")]
    response = flask.send_file(io.BytesIO(chosen.make(received(Page).analysis)), "application/octet-stream")
    response.headers["X-Name-Ending"] = chosen.ending
    return response
