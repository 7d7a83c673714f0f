"""`triagym bridge train`, which lives here because it needs the trainers."""

from typing import Annotated

import typer

from triagym.console.options import Json, Training, with_options
from triagym.console.output import progress_bars, show


@with_options(Training, without=["env"])
def train(
    options: Training,
    env_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="As in CartPole-v1, or my_module:MyEnv-v0.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An argument for the environment. Repeatable."),
    ] = None,
    episodes: Annotated[int, typer.Option(min=2, max=100_000, help="How many to score on.")] = 100,
    as_json: Json = False,
) -> None:
    """Train any registered Gymnasium environment, and export its policy for Unity."""
    from triagym.files.settings import parse_overrides
    from triagym.learn.any_env import train
    from triagym.report.tables import results_rows

    with progress_bars() as on_progress:
        summary = train(
            env_id, options, env_kwargs=parse_overrides(assignments or ()), episodes=episodes, on_progress=on_progress
        )
    show(summary, as_json, results_rows(summary))
