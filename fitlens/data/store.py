"""Uploads on disk, under keys that cannot be guessed. This folder is all that servers share.

A key is a hash of its owner's secret, then a hash of that secret and the file. So the same person uploading
the same file gets the same key, and knowing a key lets others read the data but not list or delete it.
"""

import contextlib
import dataclasses
import hashlib
import os
import re
import secrets
import shutil
import tempfile
import threading
from pathlib import Path
from typing import IO

import platformdirs
import pyarrow as pa
from pyarrow import feather
from pydantic import TypeAdapter

from fitlens.data.reader import read_table
from fitlens.data.table import Note, Reading, Table
from fitlens.errors import Gone, InputError
from fitlens.limits import enforce, limit

MB = 1 << 20
MANY_CELLS = 1_000_000  # a table this large is fitted while it is being kept
ABOUT = TypeAdapter(tuple[Reading, tuple[str, ...], tuple[Note, ...]])


@dataclasses.dataclass(frozen=True)
class Upload:
    key: str
    name: str
    size: int


def root() -> Path:
    folder = Path(os.environ.get("FITLENS_STORE") or platformdirs.user_data_path("fitlens", False) / "store")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def local_owner() -> str:
    """The secret of whoever starts the server, for files named on the command line."""
    path = root() / "owner"
    with contextlib.suppress(FileExistsError), open(path, "x", opener=_private) as file:
        file.write(secrets.token_hex(16))
    return path.read_text()


def put(stream: IO[bytes], name: str, owner: str) -> str:
    """Store a file and return its key."""
    return _put(stream, name, owner, ready=False)


def put_table(ready: Table, name: str, owner: str) -> str:
    """Store a table that has been read already, and return its key. No Reading changes it."""
    with tempfile.TemporaryFile(dir=root()) as file:
        _write(ready, file, "zstd")
        file.seek(0)
        return _put(file, name, owner, ready=True)


def _put(stream: IO[bytes], name: str, owner: str, ready: bool) -> str:
    content, size = hashlib.sha256(b"ready" * ready + owner.encode()), 0
    with tempfile.TemporaryDirectory(dir=root(), prefix="incoming-") as scratch:
        folder = Path(scratch, "upload")
        folder.mkdir(mode=0o700)
        with open(folder / "file", "wb", opener=_private) as file:
            while chunk := stream.read(MB):
                content.update(chunk)
                size += file.write(chunk)
                check_size(name, size)
        with open(folder / "name", "wb", opener=_private) as file:
            file.write(name.encode())
        if ready:
            (folder / "ready").touch(0o600)
        key = _prefix(owner) + content.hexdigest()[:32]
        with contextlib.suppress(OSError):  # already stored
            folder.rename(root() / key)
    _make_room(locate(key, name))
    return key


def check_size(name: str, size: int) -> None:
    for bound in ("upload_mb", "store_mb"):
        enforce(
            bound,
            size / MB,
            f"{name} is too large, in megabytes",
            "Save fewer rows or columns, or use Parquet.",
        )


def locate(key: str, name: str) -> Path:
    """The upload's folder, marked as just used."""
    folder = root() / key
    if not (re.fullmatch("[0-9a-f]{48}", key) and folder.is_dir()):
        raise Gone(f"{name} is no longer on the server. Upload the same file again to carry on.")
    os.utime(folder)
    return folder


def table(key: str, name: str, reading: Reading) -> Table:
    """The upload as a table. Once read in one way it is kept so, and its rows are never renumbered."""
    folder = locate(key, name)
    path = folder / ("file" if (folder / "ready").exists() else f"{_reading_key(reading)}.feather")
    if path.exists():
        stored = feather.read_table(path, memory_map=False)
        return Table(stored.to_pandas(), *ABOUT.validate_json(stored.schema.metadata[b"fitlens"]))
    read = read_table(folder / "file", reading, name)
    keeping = threading.Thread(target=_keep, args=(read, path))
    keeping.start()
    keeping.join(0 if read.data.size > MANY_CELLS else None)
    return read


def _keep(read: Table, path: Path) -> None:
    with contextlib.suppress(FileNotFoundError):  # deleted meanwhile
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as scratch:
            _write(read, scratch, "uncompressed")
        Path(scratch.name).replace(path)
        _make_room(path.parent)


def digest(key: str, name: str) -> str:
    """The same for the same file, whoever uploaded it."""
    with (locate(key, name) / "file").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def uploads(owner: str) -> list[Upload]:
    folders = sorted(root().glob(f"{_prefix(owner)}*"), key=os.path.getmtime, reverse=True)
    return [Upload(f.name, (f / "name").read_text("utf-8"), (f / "file").stat().st_size) for f in folders]


def delete(key: str, owner: str) -> None:
    if not key.startswith(_prefix(owner)):
        raise InputError("Only the person who uploaded a file can delete it.")
    shutil.rmtree(locate(key, "That file"))


def _write(read: Table, file: IO[bytes], compression: str) -> None:
    columns = pa.Table.from_pandas(read.data)
    about = {**columns.schema.metadata, b"fitlens": ABOUT.dump_json((read.reading, read.sheets, read.notes))}
    feather.write_feather(columns.replace_schema_metadata(about), file, compression=compression)


def _prefix(owner: str) -> str:
    return hashlib.sha256(b"owner" + owner.encode()).hexdigest()[:16]


def _reading_key(reading: Reading) -> str:
    chosen = {name: value for name, value in dataclasses.asdict(reading).items() if value not in (None, ())}
    return hashlib.sha256(repr(sorted(chosen.items())).encode()).hexdigest()[:16]


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _make_room(newest: Path) -> None:
    """Delete the uploads unused for longest until the store is within its budget."""
    with contextlib.suppress(FileNotFoundError):  # another worker is at it too
        folders = sorted(root().glob("[0-9a-f]" * 48), key=os.path.getmtime)
        sizes = {folder: sum(file.stat().st_size for file in folder.iterdir()) for folder in folders}
        excess = sum(sizes.values()) - limit("store_mb") * MB
        for folder in folders:
            if excess > 0 and folder != newest:
                shutil.rmtree(folder)
                excess -= sizes[folder]
