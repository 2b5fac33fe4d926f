"""Past each default limit comes a plain refusal, from a process capped in memory and processor time."""

import os
import subprocess
import sys
import zipfile

import pytest

pytest.importorskip("resource", reason="Windows has no setrlimit")

# RLIMIT_DATA counts memory that can be written to; RLIMIT_AS would count every library and reservation too.
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (768 << 20, 768 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from fitlens.cli import main
main()
"""
NAMES = [f"x{position}" for position in range(40)]


def refusal(path, formula="y ~ x"):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("FITLENS_MAX_")}
    # Threads and Arrow's own allocator reserve memory by the number of cores.
    environment |= {
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }
    command = [sys.executable, "-c", CAPPED, "fit", path, formula]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    path.unlink()
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert done.stderr.startswith("fitlens: ")
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.csv"


def test_file_size(path):
    with path.open("wb") as file:
        file.truncate(600_000_000)  # sparse, so it takes no disk
    assert "the limit is 500 (FITLENS_MAX_UPLOAD_MB)" in refusal(path)


def test_rows(path):
    path.write_text("y,x\n" + "1,2\n" * 5_100_000)
    assert "the limit is 5,000,000 (FITLENS_MAX_ROWS)" in refusal(path)


def test_cells(path):
    header = ",".join(f"x{position}" for position in range(1000))
    path.write_text(f"{header}\n" + ("1" + "," * 999 + "\n") * 101_000)
    assert "the limit is 100,000,000 (FITLENS_MAX_CELLS)" in refusal(path)


def test_unpacked_size(tmp_path):
    path = tmp_path / "data.xlsx"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(1001):
            member.write(bytes(1_000_000))
    assert "the limit is 1,000 (FITLENS_MAX_UNPACKED_MB)" in refusal(path)


@pytest.mark.parametrize(
    ("formula", "cause", "variable"),
    [
        ("y ~ x0" + " + x0" * 4000, "characters", "FORMULA_LENGTH"),
        ("y ~ " + " * ".join(NAMES), "expands to", "MODEL_COLUMNS"),
        ("y ~ factor(x0):factor(x1):factor(x2):factor(x3)", "columns or more", "MODEL_COLUMNS"),
    ],
    ids=["length", "expansion", "columns"],
)
def test_formulas(path, formula, cause, variable):
    rows = [",".join([str(row % 100)] * 41) for row in range(1000)]
    path.write_text("\n".join([",".join(["y", *NAMES]), *rows]))
    message = refusal(path, formula)
    assert cause in message
    assert f"FITLENS_MAX_{variable}" in message


def test_an_identifier_as_a_predictor(path):
    path.write_text("y,id\n" + "".join(f"{row % 7},p{row // 2}\n" for row in range(100_000)))
    assert "id has 50,000 levels; the limit is 500" in refusal(path, "y ~ id")
