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


def test_report_records_both_fits_and_the_reason(examples, tmp_path):
    model = [str(examples / "stars.csv"), "log.light ~ log.Te", "--exclude", "11,20,30,34"]
    main(["report", *model, "--reason", "giants", "-o", str(tmp_path / "r.html")])
    text = (tmp_path / "r.html").read_text("utf-8").split("<script>")[0]
    assert text.count("<td>giants</td>") == 4
    assert "Your exclusions made log.Te significant and reversed the sign of log.Te" in text
    assert "−0.4133" in text
    assert "2.047" in text


def test_reading_options_settle_an_ambiguous_file(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("x;y\n1;1,234\n2;2,468\n4;3,702\n")
    with pytest.raises(SystemExit, match="decimal"):
        main(["fit", str(tmp_path / "a.csv"), "y ~ 1"])
    main(["fit", str(tmp_path / "a.csv"), "y ~ 1", "--decimal", ",", "--json"])
    assert json.loads(capsys.readouterr().out)["coefficients"]["estimate"] == pytest.approx([2.468])
