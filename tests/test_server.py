import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import flask
import psutil
import pytest
import waitress

import fitlens
from callbacks.guard import guard
from fitlens.cli import main
from fitlens.errors import InputError
from fitlens.jobs import Abandoned, checkpoint, side_by_side
from fitlens.turns import in_turn, take_turns

ROOT = Path(__file__).parents[1]
unix = pytest.mark.skipif(os.name == "nt", reason="sends Unix signals")


@pytest.fixture
def guarded(monkeypatch):
    def client(**settings):
        for name in ("hosts", "password", "prefix"):
            monkeypatch.setenv(f"FITLENS_{name.upper()}", settings.get(name, ""))
        server = flask.Flask(__name__)
        guard(server)
        for path in ("/", "/health", "/api/draw", "/<path:path>"):
            server.add_url_rule(path, path, lambda: flask.request.path, methods=["GET", "POST"])
        return server.test_client()

    return client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8050"}, 200),
        ({"Host": "a.school.example"}, 200),
        ({"Host": "notschool.example"}, 400),
        ({"Host": "elsewhere.example"}, 400),
        ({"Host": "localhost.elsewhere.example"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "stats.example:81", "Origin": "http://stats.example:81"}, 200),
        ({"Host": "stats.example", "Origin": "https://stats.example"}, 200),
        ({"Host": "stats.example:81", "Origin": "http://stats.example:82"}, 403),
    ],
)
def test_foreign_hosts_and_cross_site_posts_are_refused(guarded, headers, status):
    client = guarded(hosts="Stats.example, .school.example")
    assert client.post("/", headers=headers).status_code == status


@pytest.mark.parametrize("path", ["/", "/api/draw", "/absent"])
def test_the_password_guards_everything_but_health(guarded, path):
    client = guarded(password="pä:ss 암호", hosts="stats.example")
    wrong = [{}, {"auth": ("a", "")}, {"auth": ("pä:ss 암호", "pä")}]
    wrong += [{"headers": {"Authorization": text}} for text in ("Basic !", "Bearer x", "Digest a=b")]
    for attempt in wrong:
        refusal = client.get(path, **attempt)
        assert (refusal.status_code, refusal.www_authenticate.type) == (401, "basic")
        assert "Set-Cookie" not in refusal.headers
    assert client.get(path, auth=("anyone", "pä:ss 암호")).status_code == (404 if path == "/absent" else 200)
    assert client.get("/health", headers={"Host": "balancer.example"}).status_code == 200


@pytest.mark.parametrize("prefix", ["/class/stats/", "class/stats"])
def test_a_prefix_works_whether_or_not_it_is_stripped(guarded, prefix):
    client = guarded(prefix=prefix)
    for path in ("/", "/api/draw", "/health"):
        assert client.get(path).text == client.get(f"/class/stats{path}").text == path
    assert client.get("/class/stats?a=1").location == "/class/stats/?a=1"
    assert client.get("/class/stats/deep/er").status_code == client.get("/class/statsx").status_code == 404


@pytest.mark.parametrize("prefix", ["/a b/", "/../", "https://stats.example/", '/"/', "/api/"])
def test_a_prefix_that_cannot_work_is_refused(guarded, prefix):
    with pytest.raises(InputError, match="prefix"):
        guarded(prefix=prefix)


@pytest.mark.parametrize("flag", ["--workers=0", "--workers=two", "--lessons=absent", "--password="])
def test_a_bad_flag_is_named(flag, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["serve", flag])
    assert flag[2:].partition("=")[0] in f"{stop.value} {capsys.readouterr().err.splitlines()[-1:]}"


def test_flags_become_the_environment(monkeypatch, tmp_path):
    calls = []
    monkeypatch.setattr(os, "environ", {**os.environ, "FITLENS_WORKERS": "3", "FITLENS_PASSWORD": "old"})
    monkeypatch.setattr("fitlens.serving.serve", lambda *arguments: calls.append(arguments))
    main(["--password", "new", "--lessons", str(tmp_path)])
    assert (os.environ["FITLENS_PASSWORD"], calls[0][-1]) == ("new", 3)
    assert tmp_path.samefile(os.environ["FITLENS_LESSONS"])


@pytest.mark.parametrize(
    ("bound", "password", "lines"), [("0.0.0.0", "", 2), ("0.0.0.0", "x", 1), ("127.0.0.1", "", 1)]
)
def test_an_open_server_says_who_can_reach_it(monkeypatch, capsys, bound, password, lines):
    class Listener:
        def getsockname(self):
            return bound, 8050

    monkeypatch.setattr(os, "environ", {**os.environ, "FITLENS_PASSWORD": password})
    monkeypatch.setattr("fitlens.serving._listen", lambda *_: Listener())
    monkeypatch.setattr("fitlens.workers.run", lambda work, count, ready: ready())
    main(["--host", bound, "--no-browser"])
    starts = ["fitlens is at http://127.0.0.1:8050/", "Anyone who can reach"][:lines]
    assert all(
        line.startswith(a) for line, a in zip(capsys.readouterr().out.splitlines(), starts, strict=True)
    )


def test_two_people_can_be_inside_one_cached_property():
    take_turns()
    both = threading.Barrier(2, timeout=10)

    class Job:
        @cached_property
        def place(self):
            return both.wait()

    jobs = [Job(), Job()]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda job: job.place, jobs)) == sorted(job.place for job in jobs) == [0, 1]


def test_posts_run_one_by_one_but_a_long_one_is_overtaken():
    post, events = {"REQUEST_METHOD": "POST"}, []

    def application(environ, start):
        events.append("begin")
        yield b""
        time.sleep(0.01)
        events.append("end")

    patient = in_turn(application, turn=600)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: list(patient(post, None)), range(4)))
    assert events == ["begin", "end"] * 4

    hasty = in_turn(application, turn=0.01)
    next(unfinished := hasty(post, None))
    assert list(hasty(post, None)) == [b""]
    unfinished.close()


@contextlib.contextmanager
def started(*arguments):
    command = [sys.executable, *arguments, "--no-browser", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, cwd=ROOT, start_new_session=True, **pipes) as server:
        try:
            yield server, server.stdout.readline().split()[3]
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                server.kill()


def workers(server):
    found = []
    for child in server.children():
        with contextlib.suppress(psutil.Error):
            found += [child] * ("--multiprocessing-fork" in child.cmdline())
    return found


def healthy(url):
    with urllib.request.urlopen(url + "health", timeout=60) as response:
        return response.status == 200


@unix
@pytest.mark.parametrize(("count", "stop"), [(1, signal.SIGINT), (1, signal.SIGTERM), (2, signal.SIGTERM)])
def test_a_signal_stops_everything_quietly(count, stop):
    with started("app.py", "--workers", str(count)) as (server, url):
        assert healthy(url)
        assert len(workers(server)) == (count > 1) * count
        server.send_signal(stop)
        assert server.communicate(timeout=30) == ("", "")  # the pipes close when the last worker has gone
        assert server.returncode == 0


@unix
def test_dead_workers_are_replaced_and_ctrl_c_is_quiet_even_then():
    with started("-m", "fitlens", "--workers", "2") as (server, url):
        for worker in workers(server):
            worker.kill()
        for _ in range(2):
            assert "starting another" in server.stderr.readline()
        assert healthy(url)
        workers(server)[0].kill()
        assert "starting another" in server.stderr.readline()
        time.sleep(0.2)  # the newest is now in its imports
        os.killpg(server.pid, signal.SIGINT)
        assert server.communicate(timeout=30) == ("", "")


def test_workers_end_when_their_parent_is_killed():
    with started("-m", "fitlens", "--workers", "2") as (server, _):
        server.kill()
        assert server.communicate(timeout=30) == ("", "")


def test_a_slow_section_waits_for_a_lull():
    order = []

    def application(environ, start):
        order.append(environ["PATH_INFO"])
        yield b""

    served = in_turn(application, turn=600)
    next(running := served({"REQUEST_METHOD": "POST", "PATH_INFO": "first"}, None))
    with ThreadPoolExecutor(2) as pool:
        for path in ("/api/section/findings", "/api/draw"):
            pool.submit(list, served({"REQUEST_METHOD": "POST", "PATH_INFO": path}, None))
            time.sleep(0.2)
        running.close()
    assert order == ["first", "/api/draw", "/api/section/findings"]


def test_hanging_up_stops_the_work_and_nothing_keeps_the_interruption(duncan, caplog):
    begun, ended, outcomes = threading.Event(), threading.Event(), []

    def endless(environ, start):
        begun.set()
        try:
            for _ in range(100_000):
                list(side_by_side(lambda _: fitlens.fit(duncan, "prestige ~ income"), range(2)))
        except BaseException as error:
            outcomes.append(type(error))
            raise
        finally:
            ended.set()

    server = waitress.create_server(in_turn(endless), listen="127.0.0.1:0", channel_request_lookahead=1)
    threading.Thread(target=server.run, daemon=True).start()
    with socket.create_connection(("127.0.0.1", int(server.effective_port))) as browser:
        browser.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n")
        assert begun.wait(20) and not ended.is_set()
    assert ended.wait(20)
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(server.close)
    assert outcomes == [Abandoned] and not issubclass(Abandoned, Exception)
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


def test_a_slow_section_pauses_for_a_gesture(monkeypatch):
    monkeypatch.setattr("fitlens.turns.GIVEN_WAY", 20)
    begun, drawing, steps = threading.Event(), threading.Event(), []

    def application(environ, start):
        if environ["PATH_INFO"] == "/api/draw":
            drawing.set()
            time.sleep(0.2)
        else:
            begun.set()
            assert drawing.wait(20)
            checkpoint()
        steps.append(environ["PATH_INFO"])
        return []

    def post(path):
        return list(posts({"REQUEST_METHOD": "POST", "PATH_INFO": path}, None))

    posts = in_turn(application, 0.01)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(post, "/api/section/findings")
        assert begun.wait(20)
        post("/api/draw")
    assert steps == ["/api/draw", "/api/section/findings"]
