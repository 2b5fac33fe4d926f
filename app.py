"""The dashboard, wired together. `python app.py` runs it, and `server` is its WSGI application."""

import mimetypes
import sys

if __name__ == "__main__":
    from fitlens.cli import main

    main(["serve", *sys.argv[1:]])  # imports this file again, once the options are known
    sys.exit()

import dash
import flask
from threadpoolctl import threadpool_limits

from callbacks import controls, downloads, drawing, grid, uploads  # noqa: F401  (each adds its routes to `api`)
from callbacks.guard import guard
from callbacks.messages import api
from components import shell
from fitlens.plots.embedding import PLOTLY

dash._dash_renderer._set_react_version("19.2.4")  # Mantine needs 19, and Dash defaults to 18
mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which modules refuse
threadpool_limits(1, "blas")  # requests run side by side instead

server = flask.Flask(__name__, static_folder=None)
guard(server)
server.register_blueprint(api, url_prefix="/api")
server.add_url_rule("/plotly.js", "plotly", lambda: flask.send_file(PLOTLY))

app = dash.Dash(
    __name__,
    server=server,  # type: ignore[arg-type]
    title="fitlens",
    update_title=None,
    index_string=shell.INDEX,
    assets_path_ignore=["js"],  # modules, which the index loads through main.js
    health_endpoint="health",
    enable_mcp=False,
    suppress_callback_exceptions=True,  # the grid joins the layout later
)
app.layout = shell.layout()
controls.connect(app)
grid.connect(app)
