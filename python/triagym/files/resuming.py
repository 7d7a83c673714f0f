"""A training run's folder, which remembers its settings so that `--resume` goes on with the same ones."""

import re
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from triagym.files.errors import InputError, TriagymError
from triagym.files.runs import (
    FORMAT_VERSION,
    POLICY,
    RUNS,
    SETTINGS,
    TRAINING,
    claim_folder,
    read_json,
    remove,
    to_json,
    write_files,
)


def checkpoints(folder: Path) -> list[tuple[int, Path]]:
    """The step and file of each whole checkpoint, which is named NAME-STEP.pt, earliest first."""
    whole = [
        path
        for path in (folder / TRAINING).glob("*/*.pt")
        if re.search(r"-\d+$", path.stem) and zipfile.is_zipfile(path)
    ]
    return sorted((int(path.stem.rpartition("-")[2]), path) for path in whole)


def last_checkpoint(folder: Path) -> tuple[int, Path | None]:
    return max(checkpoints(folder), default=(0, None))


def began_with(out: Path | None, command: str) -> bool:
    """Whether `out` holds a run of this training command."""
    return bool(out and Path(out, SETTINGS).is_file() and read_json(Path(out, SETTINGS)).get("command") == command)


def stored_settings(out: Path | None, command: str) -> dict[str, Any]:
    """The settings of the run that `--resume` would go on with."""
    folder = Path(out or _latest(command))
    if not began_with(folder, command):
        raise InputError(f"{folder}: holds no '{command}' run. Check --out, or leave out --resume.")
    return read_json(folder / SETTINGS)


@contextmanager
def training_folder(
    out: Path | None,
    command: str,
    writes: Collection[str],
    *,
    asked: Mapping[str, Any],
    defaults: Mapping[str, Any],
    growing: Mapping[str, int | None],
    resume: bool,
    force: bool,
    inputs: Collection[Path] = (),
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields the folder and the run's settings. None stands for an option that was not given.

    Only the settings in `growing` may change when a run is resumed.
    """
    if resume and force:
        raise InputError("--resume keeps the earlier run and --force replaces it. Give one of them.")
    given = {key: value for key, value in asked.items() if value is not None or key in growing}
    settings = {"format_version": FORMAT_VERSION, "command": command, **growing, **defaults, **given}
    if resume:
        out = Path(out or _latest(command))
        settings = _continued(out, settings, given, growing)
    claimed = () if resume else [SETTINGS, TRAINING, *writes]
    with (
        claim_folder(out, command.replace(" ", "-"), claimed, inputs=inputs, force=force) as folder,
        _replacing(folder, claimed),
    ):
        write_files(folder, {SETTINGS: to_json(settings)})
        yield folder, settings


@contextmanager
def _replacing(folder: Path, names: Collection[str]) -> Iterator[None]:
    """Sets an earlier run aside, and puts it back if the new one ends with nothing to show."""
    earlier = [name for name in names if (folder / name).exists()]
    if not earlier:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="replaced-", dir=folder) as aside:
        for name in earlier:
            (folder / name).rename(Path(aside, name))
        try:
            yield
        except BaseException as error:
            if checkpoints(folder) or _finished_jobs(folder):
                raise
            remove(folder, names)
            for name in earlier:
                Path(aside, name).rename(folder / name)
            if isinstance(error, TriagymError):
                raise TriagymError(error.args[0], "The earlier run is unchanged.") from None
            raise


def _latest(command: str) -> Path:
    runs = list(RUNS.glob(f"{command.replace(' ', '-')}-*/{SETTINGS}"))
    if not runs:
        raise InputError(f"--resume: no run in {RUNS}/ to go on with. Name its folder with --out.")
    return max(runs, key=lambda path: path.stat().st_mtime).parent


def _continued(
    folder: Path, fresh: Mapping[str, Any], given: Mapping[str, Any], growing: Mapping[str, int | None]
) -> dict[str, Any]:
    settings = stored_settings(folder, fresh["command"])
    if missing := fresh.keys() - settings.keys():
        raise InputError(f"{folder / SETTINGS}: '{min(missing)}' is missing. Restore it, or start a new run.")
    grown = {key: value for key, value in growing.items() if value not in (None, settings[key])}
    # Finished jobs cannot be trained further, and a single run cannot become one of many.
    fixed = "steps" if _finished_jobs(folder) else "seeds" if checkpoints(folder) else None
    for key, value in {**given, **{key: grown[key] for key in grown if key == fixed}}.items():
        if settings[key] != value:
            raise InputError(f"{folder}: began with another '{key}' setting. Leave it out, or start a new run.")
    for key, reached in (("steps", last_checkpoint(folder)[0]), ("seeds", settings.get("seeds") or 1)):
        if (wanted := grown.get(key)) and wanted <= reached:
            raise InputError(f"--{key} {wanted}: {folder} has {reached:,} already. Ask for more, or leave it out.")
    return settings | grown


def _finished_jobs(folder: Path) -> bool:
    return any((folder / TRAINING).glob(f"*/{POLICY}"))
