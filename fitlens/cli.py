"""The command line."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import fitlens
from fitlens.errors import InputError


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
    parser.add_argument("--version", action="version", version=f"fitlens {version('fitlens')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="open the dashboard")
    serve.add_argument("file", nargs="?", type=Path, help="a table to open")
    serve.add_argument("--formula", help='the model to start with, such as "y ~ x + z"')
    serve.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
    )
    serve.add_argument("--port", type=int, help="default: 8050, or the next that is free")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    serve.set_defaults(run=_serve)

    fit = commands.add_parser("fit", help="fit a model and print it")
    fit.add_argument("file", type=Path)
    fit.add_argument("formula", help='such as "y ~ x + z"')
    fit.add_argument("--weights", metavar="COLUMN")
    fit.add_argument("--exclude", type=_rows, default=[], metavar="6,16", help="row numbers, from 1")
    fit.add_argument("--json", action="store_true", help="print every result, at full precision")
    fit.set_defaults(run=_fit)
    return parser


def _rows(text: str) -> list[int]:
    try:
        return [int(row) for row in text.replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError("give row numbers with commas between them, such as 6,16") from None


def _serve(options: argparse.Namespace) -> None:
    from fitlens.serving import serve

    serve(options.file, options.formula, options.host, options.port, not options.no_browser)


def _fit(options: argparse.Namespace) -> None:
    from fitlens.export import summary

    fit = fitlens.fit(fitlens.read(options.file), options.formula, options.weights, options.exclude)
    sys.stdout.buffer.write(summary.as_json(fit) if options.json else f"{summary.as_text(fit)}\n".encode())
