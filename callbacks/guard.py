"""What every request passes through: who is asking, and whether another site put them up to it."""

import hashlib
import os
import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import flask
from werkzeug.utils import redirect

from callbacks.messages import reply
from fitlens.serving import prefix

COOKIE = "fitlens-owner"
# The page may load from and send to this server alone.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; object-src 'none'; form-action 'self'"
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
CATCH_ALL = "/<path:path>"  # Dash answers any address with the page, whose relative addresses then break


def guard(server: flask.Flask) -> None:
    hosts = {_name(host.strip()) for host in os.environ.get("FITLENS_HOSTS", "").split(",") if host.strip()}
    password = os.environ.get("FITLENS_PASSWORD")
    server.config["MAX_CONTENT_LENGTH"] = 100 << 20
    server.wsgi_app = _under(prefix(), server.wsgi_app)  # type: ignore[method-assign, assignment]

    @server.before_request
    def admit() -> flask.Response | None:
        request = flask.request
        if request.path == "/health":  # load balancers know neither the public name nor the password
            return None
        # On loopback, a foreign Host header means a web page is posing as this server (DNS rebinding).
        if hosts and not _is_trusted(_name(request.host), hosts | LOOPBACK):
            return _refusal(400, "This server does not answer to that name. Add it to FITLENS_HOSTS.")
        if request.method not in ("GET", "HEAD") and _is_cross_site(request):
            return _refusal(
                403, "Requests from other sites are refused. A proxy must pass on the Host header."
            )
        if password and not _knows(request, password):
            refusal = _refusal(401, "This server needs its password. Any user name will do.")
            refusal.headers["WWW-Authenticate"] = 'Basic realm="fitlens", charset="UTF-8"'
            return refusal
        if request.url_rule and request.url_rule.rule == CATCH_ALL:
            flask.abort(404)
        flask.g.owner = request.cookies.get(COOKIE) or secrets.token_hex(16)
        return None

    @server.after_request
    def stamp(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        if response.mimetype == "text/html" and "owner" in flask.g:
            response.set_cookie(COOKIE, flask.g.owner, max_age=400 * 86400, httponly=True, samesite="Lax")
        return response


def _under(path: str, application: WSGIApplication) -> WSGIApplication:
    """Strip the prefix, unless a proxy has already."""

    def mounted(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        asked, query = environ.get("PATH_INFO", ""), environ.get("QUERY_STRING")
        if asked + "/" == path:
            return redirect(f"{path}?{query}" if query else path)(environ, start)
        if asked.startswith(path):
            environ["PATH_INFO"] = asked[len(path) - 1 :]
        environ["SCRIPT_NAME"] = path[:-1]
        return application(environ, start)

    return application if path == "/" else mounted


def _name(host: str) -> str:
    """Without its port, and in lower case."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_trusted(name: str, hosts: set[str]) -> bool:
    """A host that starts with a dot stands for its subdomains too."""
    return bool(name) and any(
        f".{name}".endswith(host) if host[:1] == "." else name == host for host in hosts
    )


def _is_cross_site(request: flask.Request) -> bool:
    """Browsers say so outright over https and to localhost. Over plain http they send only the Origin."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def _knows(request: flask.Request, password: str) -> bool:
    """Compares hashes, so that the time taken gives away not even the length."""
    given = request.authorization.password if request.authorization else None
    ours, theirs = (
        hashlib.sha256(text.encode(errors="surrogatepass")).digest() for text in (password, given or "")
    )
    return secrets.compare_digest(ours, theirs)


def _refusal(status: int, reason: str) -> flask.Response:
    if flask.request.path.startswith("/api/"):
        return reply({"error": reason}, status)
    return flask.Response(reason, status, mimetype="text/plain")
