"""`triagym triage ...`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from triagym.console.options import Force, Json, Out, Seed, Training, command_group, with_training_options
from triagym.console.output import progress_bars, remark, show

app = command_group("Mass-casualty triage: who goes to which hospital.")

ScenarioName = Annotated[
    str | None,
    typer.Option(
        "--scenario",
        metavar="NAME|FILE",
        help="paper (the default), paper-case, most-survivors, or a YAML file.",
    ),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one figure, as in hospitals.A.blood=60. Repeatable."),
]
Incidents = Annotated[int | None, typer.Option(help="How many to score on. Default: 10,000, or fewer large ones.")]
NoMask = Annotated[bool, typer.Option("--no-mask", help="Teach by penalties alone, as the paper did.")]
_POLICIES = "random, first-come, overflow, learned, optimum, or an ONNX file"


def _overrides(assignments: list[str] | None) -> dict[str, Any]:
    from triagym.files.settings import parse_overrides

    return parse_overrides(assignments or ())


def _or_built_in(scenario: str | None) -> str:
    if scenario == "":
        raise typer.BadParameter("it is empty. Give a name or a file.", param_hint="--scenario")
    if scenario is None:
        remark("Using the built-in scenario 'paper'. Give your own with --scenario FILE.")
    return scenario or "paper"


def _show(summary: dict[str, Any], as_json: bool) -> None:
    from triagym.report.tables import difference_rows, results_rows
    from triagym.triage.comparison import SHARES

    show(summary, as_json, results_rows(summary, SHARES), difference_rows(summary))


@app.command()
@with_training_options()
def train(
    options: Training,
    scenario: ScenarioName = None,
    assignments: Assignments = None,
    incidents: Incidents = None,
    as_json: Json = False,
) -> None:
    """Train a policy, export it for Unity, and compare it with the rule and the optimum."""
    from triagym.triage.train import train

    if scenario == "" or not options.resume:
        _or_built_in(scenario)
    with progress_bars() as on_progress:
        summary = train(
            scenario, options, overrides=_overrides(assignments), incidents=incidents, on_progress=on_progress
        )
    _show(summary, as_json)


@app.command()
def compare(
    scenario: ScenarioName = None,
    assignments: Assignments = None,
    policy: Annotated[list[str] | None, typer.Option(help=f"{_POLICIES}. Repeatable. Default: all five.")] = None,
    incidents: Incidents = None,
    seed: Seed = 0,
    out: Out = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Run policies on the same incidents, with intervals and paired differences."""
    from triagym.triage.compare import compare

    with progress_bars() as on_progress:
        summary = compare(
            _or_built_in(scenario),
            policy or (),
            overrides=_overrides(assignments),
            incidents=incidents,
            seed=seed,
            out=out,
            force=force,
            on_progress=on_progress,
        )
    _show(summary, as_json)


@app.command()
def plan(
    file: Annotated[Path | None, typer.Argument(help="CSV or xlsx, with the columns id, severity and blood.")] = None,
    scenario: ScenarioName = None,
    assignments: Assignments = None,
    policy: Annotated[str, typer.Option(help=f"{_POLICIES}.")] = "optimum",
    seed: Seed = 0,
    out: Out = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Say where each casualty on a list should go, and why anyone is left."""
    from triagym.triage.plan import plan

    overrides = _overrides(assignments)
    _show(
        plan(file, _or_built_in(scenario), policy=policy, overrides=overrides, seed=seed, out=out, force=force),
        as_json,
    )


@app.command()
def deploy(
    run: Annotated[str | None, typer.Argument(help="A run's folder, an ONNX file, or 'learned'.")] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Default: the one the model was trained on.")
    ] = None,
    assignments: Assignments = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: UnityProject.")] = None,
    as_json: Json = False,
) -> None:
    """Check a model, and put it and its scenario into the Unity project in place of those there."""
    from triagym.triage.deploy import deploy

    show(deploy(run, scenario, overrides=_overrides(assignments), project=project), as_json)


@app.command("scenario")
def print_scenario(name: Annotated[str, typer.Argument(help="A built-in scenario.")] = "paper") -> None:
    """Print a built-in scenario's YAML, to start your own from."""
    from triagym.triage.scenario import built_in_text

    print(built_in_text(name), end="")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def player(
    context: typer.Context,
    scenario: ScenarioName = None,
    assignments: Assignments = None,
    no_mask: NoMask = False,
    agents: Annotated[int, typer.Option(min=1, max=4096, help="Incidents at once.")] = 64,
) -> None:
    """Stand in for a Unity build, for a trainer that waits on --mlagents-port (default 5004)."""
    from triagym.bridge.behavior import Behavior
    from triagym.bridge.player import run_as_build
    from triagym.triage.behavior import triage_behavior
    from triagym.triage.scenario import load_scenario

    def describe() -> Behavior:
        loaded = load_scenario(scenario or "paper", _overrides(assignments))
        return triage_behavior(loaded, masked=not no_mask, agents=agents)

    raise typer.Exit(run_as_build(describe, context.args))
