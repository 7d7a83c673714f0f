"""Options that mean the same in every command."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

MAX_SEED = 1_000_000

Seed = Annotated[int, typer.Option(min=0, max=MAX_SEED, help="Fixes everything that is random.")]
ResumableSeed = Annotated[
    int | None, typer.Option(min=0, max=MAX_SEED, help="Fixes everything that is random. Default: 0.")
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on from the last checkpoint of --out, or of the latest run.")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. Default: a new folder in runs/.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier run in --out.")]
Json = Annotated[bool, typer.Option("--json", help="Print the summary as one JSON object.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Ray cluster.")]

TRAINERS = ("mlagents", "native")
ALGORITHMS = ("ppo", "a2c", "dqn")


@dataclass(frozen=True)
class Training:
    """The options of every `train` command. None means the default or, on resuming, what the run began with."""

    steps: Annotated[
        int | None, typer.Option(min=1, max=10**9, help="Steps to train for. Default: the trainer YAML's.")
    ] = None
    trainer: Annotated[
        str | None, typer.Option(metavar="mlagents|native", help="Whose PPO: Unity's (the default), or our faster one.")
    ] = None
    algorithm: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="ppo (the default), a2c, dqn, or evolution for the field model. Repeatable."),
    ] = None
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="An ML-Agents trainer YAML of your own.")] = None
    no_mask: Annotated[bool, typer.Option("--no-mask", help="Ignore the action mask: teach by penalties alone.")] = (
        False
    )
    seed: ResumableSeed = None
    seeds: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Train this many, counting up from --seed, on all cores.")
    ] = None
    cluster: Cluster = None
    env: Annotated[
        str | None, typer.Option(metavar="editor|BUILD", help="Train against Unity, not the headless player.")
    ] = None
    num_envs: Annotated[int | None, typer.Option(min=1, max=64, help="Player processes for ML-Agents. Default: 1.")] = (
        None
    )
    device: Annotated[
        str | None, typer.Option(metavar="cpu|cuda|mps", help="Where PyTorch computes. Default: cpu.")
    ] = None
    out: Out = None
    resume: Resume = False
    force: Force = False


def with_options(*groups: type, without: Collection[str] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the fields of these dataclasses as options, and hands them to it as its first arguments."""
    shared = {
        group: [each for each in inspect.signature(group).parameters.values() if each.name not in without]
        for group in groups
    }

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**arguments: Any) -> None:
            filled = [group(**{each.name: arguments.pop(each.name) for each in shared[group]}) for group in groups]
            command(*filled, **arguments)

        parameters = [*list(inspect.signature(command).parameters.values())[len(groups) :], *chain(*shared.values())]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def command_group(summary: str) -> typer.Typer:
    return typer.Typer(help=summary, no_args_is_help=True)
