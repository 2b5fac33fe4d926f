"""Every file that an analysis can be taken away as."""

from collections.abc import Callable
from dataclasses import dataclass

from fitlens.analysis import Analysis
from fitlens.export.report import report
from fitlens.export.saved import save
from fitlens.export.scripts import script_bundle
from fitlens.export.spreadsheet import as_csv, as_xlsx
from fitlens.workspace import scene


@dataclass(frozen=True)
class Download:
    title: str
    ending: str  # of the file's name
    make: Callable[[Analysis], bytes]


DOWNLOADS = {
    "report": Download(
        "Report (HTML)", "-report.html", lambda a: report(scene(a), a.source.name, a.reasons).encode()
    ),
    "csv": Download(
        "Data with diagnostics (CSV)", "-diagnostics.csv", lambda a: as_csv(scene(a).fit, a.reasons)
    ),
    "xlsx": Download(
        "Data with diagnostics (Excel)", "-diagnostics.xlsx", lambda a: as_xlsx(scene(a).fit, a.reasons)
    ),
    "python": Download(
        "Python script, with its data",
        "-python.zip",
        lambda a: script_bundle(scene(a).fit, "python", a.reasons),
    ),
    "r": Download("R script, with its data", "-r.zip", lambda a: script_bundle(scene(a).fit, "r", a.reasons)),
    "analysis": Download("Save the analysis, with its data", ".fitlens", save),
}
