"""Receiving and deleting files. They stream to disk, where dcc.Upload would hold them as base64."""

from contextlib import suppress

import flask

from callbacks.messages import api, received, reply
from components.page import Page
from fitlens import workspace
from fitlens.analysis import Source
from fitlens.data import store
from fitlens.data.columns import has_numbers
from fitlens.errors import InputError
from fitlens.export import saved
from fitlens.opening import reopened


@api.get("/upload")
def check() -> flask.Response:
    """Refuse a file that is too large before any of it is sent."""
    store.check_size(flask.request.args["name"], flask.request.args.get("size", 0, int))
    return reply({})


@api.post("/upload")
def upload() -> flask.Response:
    """Store the file, and say whether it read so cleanly that it needs no preview."""
    flask.request.max_content_length = 1 << 50  # the store applies the limit, with a better message
    name, clean = flask.request.args["name"][-200:], False
    if name.lower().endswith(".fitlens"):
        return reply({"analysis": saved.load(flask.request.stream, flask.g.owner).model_dump()})
    source = Source(key=store.put(flask.request.stream, name, flask.g.owner), name=name)
    with suppress(InputError):
        table = workspace.table(source)
        clean = has_numbers(table.data) and not table.notes
    wanted = flask.request.args.get("digest")  # of the file that a link was made from
    return reply(
        {
            "source": source.model_dump(),
            "clean": clean,
            "wanted": bool(wanted) and wanted == store.digest(source.key, name),
        }
    )


@api.post("/open")
def open_draft() -> flask.Response:
    page = received(Page)
    return reply(reopened(page.analysis, page.draft or page.analysis.source, workspace.table).model_dump())


@api.delete("/upload/<key>")
def delete(key: str) -> flask.Response:
    store.delete(key, flask.g.owner)
    return reply({})
