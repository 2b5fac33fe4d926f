"""Links: from the page's state to an address, and back."""

import flask

from callbacks.messages import api, received, reply
from components.page import Page
from fitlens.export import link

PRIVATE = ("predict.", "projector", "fold.", "tool")  # a second upload, or how this screen is set up


@api.post("/link")
def make_link() -> flask.Response:
    page = received(Page)
    options = {name: value for name, value in page.options.items() if not name.startswith(PRIVATE)}
    return reply(link.encode(page.analysis, options))


@api.post("/unlink")
def open_link() -> flask.Response:
    return reply(link.decode(flask.request.get_data(as_text=True).strip('"')).model_dump())
