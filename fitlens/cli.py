"""The command line."""

import argparse
import dataclasses
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import fitlens
from fitlens.data.table import Reading
from fitlens.errors import InputError
from fitlens.model.correlation import AR1


def main(arguments: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    options = _parser().parse_args(words)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"fitlens: {message}", file=sys.stderr)
            options.run(options)
    except InputError as error:
        sys.exit(f"fitlens: {error}")
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fitlens", description="Linked regression diagnostics. With no command, opens the dashboard."
    )
    parser.add_argument("--version", action="version", version=f"fitlens {fitlens.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="open the dashboard")
    serve.add_argument("file", nargs="?", type=Path, help="a table, or a saved .fitlens analysis")
    serve.add_argument("--formula", help='the model to start with, such as "y ~ x + z"')
    serve.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
    )
    serve.add_argument("--port", type=int, help="default: 8050, or the next that is free")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    serve.set_defaults(run=_serve)
    hosting = serve.add_argument_group("serving a class (or set FITLENS_WORKERS, FITLENS_PASSWORD and so on)")
    hosting.add_argument(
        "--workers",
        type=_workers,
        default=os.environ.get("FITLENS_WORKERS") or "1",
        metavar="N",
        help="processes, at most one for each core (default: 1)",
    )
    hosting.add_argument("--password", help="ask everyone for it; FITLENS_PASSWORD hides it from other users")
    hosting.add_argument("--prefix", metavar="/stats/", help="the path that a reverse proxy serves it under")
    hosting.add_argument("--lessons", type=_folder, metavar="DIR", help="a folder of your own lessons")

    fit = commands.add_parser("fit", help="fit a model and print it")
    fit.set_defaults(run=_fit)
    report = commands.add_parser("report", help="write a report as one HTML file")
    report.set_defaults(run=_report)
    for command in (fit, report):
        command.add_argument("file", type=Path)
        command.add_argument("formula", nargs="?" if command is report else None, help='such as "y ~ x + z"')
        command.add_argument("--weights", metavar="COLUMN", help='or an expression, such as "1/x^2"')
        command.add_argument("--ar1", choices=list(AR1), help="fit AR(1) errors by this method")
        command.add_argument("--order", metavar="COLUMN", help="what puts the rows in order of time")
        command.add_argument(
            "--exclude", type=_rows, action="extend", default=[], metavar="6,16", help="row numbers, from 1"
        )
    fit.add_argument("--json", action="store_true", help="print every result, at full precision")
    report.add_argument("--reason", default="", help="why those rows are excluded")
    report.add_argument("-o", "--output", type=Path, required=True, metavar="report.html")
    for command in (serve, fit, report):
        _add_reading(command)
    return parser


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading the file (each is worked out unless given)")
    for name in ("--sheet", "--encoding", "--separator"):
        group.add_argument(name)
    group.add_argument("--header-row", type=int, metavar="N", help="from 1; 0 for none")
    group.add_argument("--decimal", choices=".,", metavar="MARK")
    group.add_argument("--date-order", choices=["dmy", "mdy"])
    group.add_argument("--missing", action="append", metavar="CODE", help="another code for a missing value")
    group.add_argument(
        "--keep", action="append", choices=["units", "totals", "footnotes"], help="read such rows as data"
    )
    group.add_argument("--text", action="append", metavar="COLUMN", help="leave this column as typed")


def _reading(options: argparse.Namespace) -> dict[str, Any]:
    return {field.name: getattr(options, field.name) for field in dataclasses.fields(Reading)}


def _rows(text: str) -> list[int]:
    try:
        return [int(row) for row in text.replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError("give row numbers with commas between them, such as 6,16") from None


def _workers(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 60):  # Windows can wait for little more at once
        raise argparse.ArgumentTypeError("give a whole number from 1 to 60")
    return int(text)


def _folder(text: str) -> str:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return str(Path(text).resolve())


def _serve(options: argparse.Namespace) -> None:
    from fitlens.serving import loading_meanwhile, opening, serve

    if options.password == "":  # an unset shell variable, most likely
        raise InputError("The password is empty.")
    for name in ("password", "prefix", "lessons"):
        if (value := getattr(options, name)) is not None:
            os.environ[f"FITLENS_{name.upper()}"] = value
    with loading_meanwhile() if options.file and options.workers == 1 else nullcontext():
        analysis = opening(options.file, Reading(**_reading(options)), options.formula)
    serve(analysis, options.host, options.port, not options.no_browser, options.workers)


def _fitted(options: argparse.Namespace) -> fitlens.Fit:
    data = fitlens.read(options.file, **_reading(options))
    return fitlens.fit(
        data, options.formula, options.weights, options.exclude, ar1=options.ar1, order=options.order
    )


def _fit(options: argparse.Namespace) -> None:
    from fitlens.export import summary

    fit = _fitted(options)
    sys.stdout.buffer.write(summary.as_json(fit) if options.json else f"{summary.as_text(fit)}\n".encode())


def _report(options: argparse.Namespace) -> None:
    from fitlens.export.report import report, report_of
    from fitlens.scene import scene_of
    from fitlens.serving import opening

    if options.file.suffix.lower() == ".fitlens":
        if options.formula or options.exclude or options.weights:
            raise InputError("A saved analysis has its own model and exclusions. Give only the file and -o.")
        text = report_of(opening(options.file, Reading(), None))
    else:
        reasons = dict.fromkeys(options.exclude, options.reason)
        text = report(scene_of(_fitted(options)), options.file.name, reasons)
    try:
        if options.output.exists() and options.output.samefile(options.file):
            raise InputError("The report would overwrite the data. Give -o another name.")
        options.output.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {options.output}: {error.strerror}.") from error
