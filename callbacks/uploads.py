"""Receiving and deleting files. They stream to disk, where dcc.Upload would hold them as base64."""

from contextlib import suppress

import flask

from callbacks.messages import api, reply
from fitlens import workspace
from fitlens.analysis import Source, first_look
from fitlens.data import store
from fitlens.errors import InputError


@api.get("/upload")
def check() -> flask.Response:
    """Refuse a file that is too large before any of it is sent."""
    store.check_size(flask.request.args["name"], flask.request.args.get("size", 0, int))
    return reply({})


@api.post("/upload")
def upload() -> flask.Response:
    """Store the file. If it reads cleanly, also give an analysis to open; otherwise it needs a preview."""
    flask.request.max_content_length = 1 << 50  # the store applies the limit, with a better message
    name = flask.request.args["name"][-200:]
    source = Source(key=store.put(flask.request.stream, name, flask.g.owner), name=name)
    with suppress(InputError):
        table = workspace.table(source)
        if not table.notes and len(table.sheets) < 2:
            return reply(
                {"source": source.model_dump(), "analysis": first_look(source, table.data).model_dump()}
            )
    return reply({"source": source.model_dump()})


@api.delete("/upload/<key>")
def delete(key: str) -> flask.Response:
    store.delete(key, flask.g.owner)
    return reply({})
