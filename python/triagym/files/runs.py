"""A run's folder: claimed by one command at a time, and written whole or not at all."""

import json
import platform
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from triagym.files.errors import InputError
from triagym.files.text import read_bytes

FORMAT_VERSION = 1
RUNS = Path("runs")
SUMMARY = "summary.json"
SETTINGS = "settings.json"
REPORT = "report.html"
POLICY = "policy.onnx"
TRAINING = "training"  # checkpoints, logs and TensorBoard events
_PACKAGES = ("triagym", "gymnasium", "numpy", "scipy", "torch", "onnxruntime")


@contextmanager
def claim_folder(
    out: Path | None,
    label: str,
    writes: Collection[str],
    *,
    inputs: Collection[Path] = (),
    force: bool = False,
) -> Iterator[Path]:
    """Yields `out`, or a new dated folder under runs/, once it is sure that `writes` may be written there."""
    folder = _new_folder(label) if out is None else Path(out)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file. Give --out a folder.")
    is_ours = out is None or not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another run is writing here. Give --out another folder.") from None
    try:
        for target in (folder / name for name in writes if (folder / name).exists()):
            if any(Path(each).resolve().is_relative_to(target.resolve()) for each in inputs):
                raise InputError(f"{target}: is an input and would be replaced. Give --out another folder.")
            if earlier_label(folder) != label:
                raise InputError(f"{target}: exists, and no {label} run wrote it. Give --out another folder.")
            if not force:
                raise InputError(f"{target}: exists already. Give --out another folder, or add --force.")
        yield folder
    finally:
        lock.release()
        with suppress(OSError):
            (folder / ".lock").unlink(missing_ok=True)
            if is_ours:
                folder.rmdir()  # only succeeds where nothing was written


def earlier_label(folder: Path) -> str | None:
    """Which command wrote the run in `folder`, as in "triage-train"."""
    for path in (folder / SETTINGS, folder / SUMMARY):
        with suppress(InputError):
            return str(read_json(path).get("command")).replace(" ", "-")
    return None


def _new_folder(label: str) -> Path:
    name = f"{label}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        folder = RUNS / (name if attempt == 1 else f"{name}-{attempt}")
        RUNS.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """No file takes its name until all of them are on disk."""
    drafts = {folder / name: (folder / name).with_name(f".{Path(name).name}.partial") for name in files}
    try:
        for draft, content in zip(drafts.values(), files.values(), strict=True):
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def remove(folder: Path, names: Collection[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def new_summary(command: str, folder: Path, **content: Any) -> dict[str, Any]:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    head = {"format_version": FORMAT_VERSION, "command": command, "versions": versions}
    return head | content | {"report": str(folder / REPORT)}


def to_json(content: Mapping[str, Any]) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def read_json(path: Path) -> dict[str, Any]:
    """Reads a file that a run wrote."""
    return parse_versioned(read_bytes(path, 100), path, "damaged, or not written by triagym. Start a new run.")


def parse_versioned(text: str | bytes, source: Path, if_damaged: str) -> dict[str, Any]:
    """A JSON object with a `format_version` that this release knows."""
    try:
        content = json.loads(text)
        is_newer = content["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{source}: {if_damaged}") from None
    if is_newer:
        raise InputError(f"{source}: made by a newer triagym. Upgrade to open it.")
    return content
