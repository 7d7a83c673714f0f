"""A training run's folder, which remembers its settings so that `--resume` goes on with the same ones."""

import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from triagym.files.errors import InputError, TriagymError
from triagym.files.runs import (
    FORMAT_VERSION,
    RUNS,
    SETTINGS,
    TRAINING,
    claim_folder,
    read_json,
    remove,
    to_json,
    write_files,
)


def last_checkpoint(folder: Path) -> tuple[int, Path | None]:
    """The step and file of the run's last whole checkpoint, which is named NAME-STEP.pt."""
    whole = [path for path in (folder / TRAINING).glob("*/*-[0-9]*.pt") if zipfile.is_zipfile(path)]
    return max(((int(path.stem.rpartition("-")[2]), path) for path in whole), default=(0, None))


@contextmanager
def training_folder(
    out: Path | None,
    command: str,
    writes: Collection[str],
    *,
    asked: Mapping[str, Any],
    defaults: Mapping[str, Any],
    steps: int | None,
    resume: bool,
    force: bool,
    inputs: Collection[Path] = (),
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields the folder and the run's settings. In `asked`, None stands for an option that was not given.

    Of all the settings, only `steps` may change when a run is resumed.
    """
    if resume and force:
        raise InputError("--resume keeps the earlier run and --force replaces it. Give one of them.")
    label = command.replace(" ", "-")
    given = {key: value for key, value in asked.items() if value is not None}
    settings = {"format_version": FORMAT_VERSION, "command": command, "steps": steps, **defaults, **given}
    if resume:
        out = Path(out or _latest(label))
        settings = _stored(out, settings, given, steps)
    claimed = () if resume else [SETTINGS, TRAINING, *writes]
    with claim_folder(out, label, claimed, inputs=inputs, force=force) as folder, _replacing(folder, claimed):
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
            if last_checkpoint(folder)[0]:
                raise
            remove(folder, names)
            for name in earlier:
                Path(aside, name).rename(folder / name)
            if isinstance(error, TriagymError):
                raise TriagymError(error.args[0], "The earlier run is unchanged.") from None
            raise


def _latest(label: str) -> Path:
    runs = list(RUNS.glob(f"{label}-*/{SETTINGS}"))
    if not runs:
        raise InputError(f"--resume: no run in {RUNS}/ to go on with. Name its folder with --out.")
    return max(runs, key=lambda path: path.stat().st_mtime).parent


def _stored(
    folder: Path, fresh: Mapping[str, Any], given: Mapping[str, Any], steps: int | None
) -> dict[str, Any]:
    settings = read_json(folder / SETTINGS) if (folder / SETTINGS).is_file() else {}
    if settings.get("command") != fresh["command"]:
        raise InputError(f"{folder}: holds no '{fresh['command']}' run. Check --out, or leave out --resume.")
    if missing := fresh.keys() - settings.keys():
        raise InputError(f"{folder / SETTINGS}: '{min(missing)}' is missing. Restore it, or start a new run.")
    for key, value in given.items():
        if settings[key] != value:
            raise InputError(
                f"{folder}: began with another '{key}' setting. Leave it out, or start a new run."
            )
    if steps in (None, settings["steps"]):
        return settings
    if steps and steps <= (saved := last_checkpoint(folder)[0]):
        raise InputError(f"--steps {steps}: {folder} has {saved:,} already. Ask for more, or leave it out.")
    return settings | {"steps": steps}
