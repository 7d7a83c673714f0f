"""`triagym reproduce`"""

from pathlib import Path
from typing import Annotated

import typer

from triagym.console.options import Force, Json, Out, Seed
from triagym.console.output import progress_bars, show


def reproduce(
    problems: Annotated[list[str] | None, typer.Argument(help="Such as triage or survey. Default: all five.")] = None,
    full: Annotated[bool, typer.Option("--full/--quick", help="The docs' figures, or a look in two minutes.")] = False,
    ct: Annotated[Path | None, typer.Option(metavar="DIR", help="Chest slices to denoise. Default: phantoms.")] = None,
    seed: Seed = 0,
    out: Out = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Rerun each paper's experiment, beside its figure, the best simple method and the best possible."""
    from triagym.reproduce.run import finding_rows, reproduce

    with progress_bars() as on_progress:
        summary = reproduce(problems or (), full=full, ct=ct, seed=seed, out=out, force=force, on_progress=on_progress)
    show(summary, as_json, *map(finding_rows, summary["papers"].values()))
