"""The dashboard, wired together. `python app.py` runs it, and `server` is its WSGI application."""

import mimetypes
import runpy
import sys

if __name__ == "__main__":
    # Becomes `python -m fitlens serve`, whose workers each import this file once the options are known.
    sys.argv.insert(1, "serve")
    runpy.run_module("fitlens", run_name="__main__", alter_sys=True)
    sys.exit()

import dash
import flask

from callbacks import controls, downloads, drawing, grid, sharing, uploads, watching  # noqa: F401  (each adds its routes to `api`)
from callbacks.guard import guard
from callbacks.messages import api
from components import shell
from fitlens.plots.embedding import PLOTLY
from fitlens.serving import prefix
from fitlens.turns import in_turn, take_turns

dash._dash_renderer._set_react_version("19.2.4")  # Mantine needs 19, and Dash defaults to 18
mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which modules refuse
take_turns()

server = flask.Flask(__name__, static_folder=None)
server.wsgi_app = in_turn(server.wsgi_app)  # type: ignore[method-assign, assignment]
guard(server)
server.register_blueprint(api, url_prefix="/api")
server.add_url_rule("/plotly.js", "plotly", lambda: flask.send_file(PLOTLY))

# The page's addresses are relative, and a proxy that strips /stats/ may also answer at /stats.
base = f'<base href="{prefix()}">' if prefix() != "/" else ""
app = dash.Dash(
    __name__,
    server=server,  # type: ignore[arg-type]
    title="fitlens",
    update_title=None,
    index_string=shell.INDEX.replace("<head>", f"<head>{base}", 1),
    requests_pathname_prefix=prefix(),
    routes_pathname_prefix="/",
    assets_path_ignore=["js"],  # modules, which the index loads through main.js
    health_endpoint="health",
    enable_mcp=False,
    suppress_callback_exceptions=True,  # the grid joins the layout later
)
app.layout = shell.layout()
controls.connect(app)
grid.connect(app)

# Dash finishes setting up during its first request, and fails any other that arrives meanwhile.
server.test_client().get("/health")
