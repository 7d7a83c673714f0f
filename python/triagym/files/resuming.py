"""A training run's folder, which remembers its settings so that `--resume` goes on with the same ones."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from triagym.files.errors import InputError
from triagym.files.runs import FORMAT_VERSION, RUNS, claim_folder, read_json, remove, to_json, write_files

SETTINGS = "settings.json"


@contextmanager
def training_folder(
    out: Path | None,
    label: str,
    writes: Collection[str],
    *,
    asked: Mapping[str, Any],
    defaults: Callable[[], Mapping[str, Any]],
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
    given = {key: value for key, value in asked.items() if value is not None}
    if resume:
        out = out or _latest(label)
        settings = _stored(Path(out), label, given)
    else:
        settings = {"format_version": FORMAT_VERSION, "label": label, "steps": None, **defaults(), **given}
    settings["steps"] = steps or settings["steps"]
    claimed = () if resume else [SETTINGS, *writes]
    with claim_folder(out, label, claimed, inputs=inputs, force=force) as folder:
        remove(folder, claimed)
        write_files(folder, {SETTINGS: to_json(settings)})
        yield folder, settings


def _latest(label: str) -> Path:
    runs = list(RUNS.glob(f"{label}-*/{SETTINGS}"))
    if not runs:
        raise InputError(f"--resume: no run in {RUNS}/ to go on with. Name its folder with --out.")
    return max(runs, key=lambda path: path.stat().st_mtime).parent


def _stored(folder: Path, label: str, given: Mapping[str, Any]) -> dict[str, Any]:
    settings = read_json(folder / SETTINGS) if (folder / SETTINGS).is_file() else {}
    if settings.get("label") != label:
        raise InputError(f"{folder}: holds no {label} run to resume. Check --out, or leave out --resume.")
    for key, value in given.items():
        if settings.get(key) != value:
            raise InputError(
                f"{folder}: was started with another '{key}' setting. Leave it out, or start a new run."
            )
    return settings
