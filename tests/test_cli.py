import json
import socket

import numpy as np
import pytest

from fitlens.cli import main


def test_fit_prints_a_readable_table(examples, capsys):
    main(["fit", str(examples / "duncan.csv"), "prestige ~ income + education", "--exclude", "6,16"])
    text = capsys.readouterr().out
    assert "43 of 45 rows used" in text
    assert [line.split()[1] for line in text.splitlines() if line.startswith("income")] == ["0.8674"]


def test_json_holds_what_r_says(case, classic, tmp_path, capsys):
    classic(case["file"]).to_csv(tmp_path / "data.csv", index=False)
    options = [
        "--exclude",
        ",".join(map(str, case["exclude"])),
        *(["--weights", case["weights"]] * bool(case["weights"])),
    ]
    main(["fit", str(tmp_path / "data.csv"), case["formula"], "--json", *options])
    answer = json.loads(capsys.readouterr().out)
    assert answer["rows"]["row"] == case["rows"]["row"]
    assert [d is None for d in answer["rows"]["cooks_d"]] == [d is None for d in case["rows"]["cooks_d"]]
    np.testing.assert_allclose(
        answer["coefficients"]["estimate"], case["coefficients"]["estimate"], rtol=1e-8
    )


@pytest.mark.parametrize("command", [["fit", "absent.csv", "y ~ x"], ["serve", "absent.csv"]])
def test_bad_input_ends_with_a_message(command):
    with pytest.raises(SystemExit, match=r"fitlens: .*absent\.csv"):
        main(command)


def test_a_busy_port_is_reported(monkeypatch):
    monkeypatch.setenv("FITLENS_START", "")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="is in use"):
        main(["--port", str(taken.getsockname()[1])])
