"""An analysis as the end of an address: "1." and then compressed JSON, in URL-safe base 64.

It follows the #, so browsers never send it to a server or put it in a log. Each list of rows holds differences,
which compress far better.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from typing import Any

from fitlens.analysis import Analysis, Value
from fitlens.data import store
from fitlens.errors import InputError

VERSION = "1"
LONGEST = 200_000  # characters; Chrome takes 2 MB, but mail and chat give up long before
LARGEST = 20 << 20  # bytes of JSON


class Link(Value):
    analysis: Analysis
    options: dict[str, str] = {}


def encode(analysis: Analysis, options: dict[str, str]) -> str:
    source = analysis.source
    if source.is_upload:  # so that the file can be recognized if it is ever uploaded again
        source = source.model_copy(update={"digest": store.digest(source.key, source.name)})
    content = Link(analysis=analysis.but(source=source), options=options).model_dump(
        mode="json", exclude_defaults=True
    )
    text = json.dumps(
        _with_rows(content, lambda rows: [b - a for a, b in pairwise([0, *rows])]), separators=(",", ":")
    )
    packed = base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")
    if len(packed) > LONGEST:
        raise InputError(
            "There are too many exclusions for a link. Save the analysis from the Export menu, and send the file."
        )
    return f"{VERSION}.{packed}"


def decode(fragment: str) -> Link:
    version, _, packed = fragment.partition(".")
    if version.isdigit() and version != VERSION:
        raise InputError("This link comes from a newer version of fitlens. Upgrade fitlens to open it.")
    try:
        text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed + "==="), LARGEST)
        return Link.model_validate(_with_rows(json.loads(text), accumulate))
    except (ValueError, zlib.error, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            "This link is incomplete or damaged. Ask for it again, and copy all of it."
        ) from error


def _with_rows(content: dict[str, Any], change: Callable[[list[int]], Iterable[int]]) -> dict[str, Any]:
    analysis = content["analysis"]
    for scenario in (analysis, *analysis.get("scenarios", {}).values()):
        for exclusion in scenario.get("excluded", []):
            exclusion["rows"] = list(change(exclusion["rows"]))
    return content
