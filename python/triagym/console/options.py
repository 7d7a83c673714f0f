"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

MAX_SEED = 1_000_000

Seed = Annotated[int, typer.Option(min=0, max=MAX_SEED, help="Fixes everything that is random.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write. Default: a new folder in runs/.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier run in --out.")]
Json = Annotated[bool, typer.Option("--json", help="Print the summary as one JSON object.")]
Steps = Annotated[
    int | None, typer.Option(min=1, max=10**9, help="Steps to train for. Default: the trainer YAML's.")
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on from the last checkpoint of --out, or of the latest run.")
]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="An ML-Agents trainer YAML of your own.")]
NumEnvs = Annotated[int | None, typer.Option(min=1, max=64, help="Player processes to run. Default: 1.")]
UnityEnv = Annotated[
    str | None,
    typer.Option("--env", metavar="editor|BUILD", help="Train against Unity, not the headless player."),
]


def command_group(summary: str) -> typer.Typer:
    return typer.Typer(help=summary, no_args_is_help=True)
