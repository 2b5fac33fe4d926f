"""What every request passes through: who is asking, and whether another site put them up to it."""

import os
import secrets

import flask

COOKIE = "fitlens-owner"
# The page may load from and send to this server alone.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; object-src 'none'; form-action 'self'"


def guard(server: flask.Flask) -> None:
    # On loopback, a foreign Host header means a web page is posing as this server (DNS rebinding).
    server.config["TRUSTED_HOSTS"] = (
        os.environ["FITLENS_HOSTS"].split(",") if os.environ.get("FITLENS_HOSTS") else None
    )
    server.config["MAX_CONTENT_LENGTH"] = 100 << 20

    @server.before_request
    def admit() -> None:
        request = flask.request
        host = request.host  # raises unless it is trusted
        if request.method not in ("GET", "HEAD"):
            site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
            if site not in ("same-origin", "none") if site else origin and origin.partition("://")[2] != host:
                flask.abort(403, "Requests from other sites are refused.")
        flask.g.owner = request.cookies.get(COOKIE) or secrets.token_hex(16)

    @server.after_request
    def stamp(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        if response.mimetype == "text/html" and "owner" in flask.g:
            response.set_cookie(COOKIE, flask.g.owner, max_age=400 * 86400, httponly=True, samesite="Lax")
        return response
