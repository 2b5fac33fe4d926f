import flask
import pytest

from callbacks.guard import guard


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setenv("FITLENS_HOSTS", "localhost")
    server = flask.Flask(__name__)
    guard(server)
    server.add_url_rule("/", "root", lambda: "", methods=["GET", "POST"])
    return server.test_client()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "elsewhere.example"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_foreign_hosts_and_cross_site_posts_are_refused(client, headers, status):
    assert client.post("/", headers=headers).status_code == status
