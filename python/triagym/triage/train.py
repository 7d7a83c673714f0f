"""`triage train` as a function."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from triagym.bridge.agent_model import finish_export
from triagym.bridge.builds import check_unity_target
from triagym.bridge.config import read_config, shipped_config, with_steps
from triagym.bridge.curves import read_curves
from triagym.bridge.training import train_with_mlagents
from triagym.console.output import OnProgress, remark, silent
from triagym.files.resuming import last_checkpoint, training_folder
from triagym.files.runs import POLICY, TRAINING, write_files
from triagym.triage.baselines import Policy
from triagym.triage.behavior import NAME, triage_behavior
from triagym.triage.compare import OUTPUTS, write_comparison
from triagym.triage.comparison import incident_count, run_comparison
from triagym.triage.learned import ENV_ID, LearnedPolicy
from triagym.triage.policies import make_policy
from triagym.triage.scenario import ScenarioSource, load_scenario, scenario_files, scenario_label


def _defaults() -> dict[str, Any]:
    config = read_config(shipped_config("triage"), NAME)
    return {"scenario": load_scenario().as_data(), "config": config, "seed": 0, "masked": True, "num_envs": 1}


def train(
    scenario: ScenarioSource | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    steps: int | None = None,
    seed: int | None = None,
    masked: bool | None = None,
    num_envs: int | None = None,
    env: str | Path | None = None,
    config: Path | None = None,
    incidents: int | None = None,
    out: Path | None = None,
    resume: bool = False,
    force: bool = False,
    on_progress: OnProgress = silent,
) -> dict[str, Any]:
    """Trains a policy, exports it, compares it, writes the run's folder, and returns its summary.

    `env` is "editor" or the path of a Unity build, to train against in place of the headless player.
    A setting left at None takes its default or, with `resume`, the value that the run began with.
    """
    loaded = load_scenario(scenario or "paper", overrides)
    incident_count(loaded, incidents)
    check_unity_target(env, num_envs)
    asked = {
        "scenario": loaded.as_data() if scenario or overrides else None,
        "config": read_config(Path(config), NAME) if config else None,
        "seed": seed,
        "masked": masked,
        "num_envs": num_envs,
    }
    origin = {
        "scenario_name": scenario_label(scenario or "paper", overrides),
        "command_line": _command_line(scenario, overrides, masked, config, seed=seed, num_envs=num_envs),
    }
    with training_folder(
        out,
        "triage train",
        [*OUTPUTS, POLICY],
        asked=asked,
        defaults=_defaults() | origin,
        steps=steps,
        resume=resume,
        force=force,
        inputs=scenario_files(scenario) + ([Path(config)] if config else []),
    ) as (folder, settings):
        try:
            return _train_and_compare(folder, settings, env, incidents, on_progress)
        except KeyboardInterrupt:
            again = shlex.join(
                [
                    "triagym",
                    "triage",
                    "train",
                    "--resume",
                    "--out",
                    str(folder),
                    *(["--env", str(env)] if env else []),
                ]
            )
            remark(f"Stopped, with {last_checkpoint(folder)[0]:,} steps saved. To go on: {again}")
            raise


def _train_and_compare(
    folder: Path,
    settings: dict[str, Any],
    env: str | Path | None,
    incidents: int | None,
    on_progress: OnProgress,
) -> dict[str, Any]:
    scenario, seed = load_scenario(settings["scenario"]), settings["seed"]
    trained = train_with_mlagents(
        triage_behavior(scenario, masked=settings["masked"]),
        with_steps(settings["config"], settings["steps"]),
        folder,
        seed=seed,
        num_envs=settings["num_envs"],
        env=env,
        on_progress=on_progress,
    )
    command = settings["command_line"] + (f" --steps {settings['steps']}" if settings["steps"] else "")
    purpose = {"env": ENV_ID, "scenario": settings["scenario"], "masked": settings["masked"]}
    write_files(
        folder, {POLICY: finish_export(trained.model, purpose | {"steps": trained.steps, "command": command})}
    )

    policies: dict[str, Policy | None] = {
        name: make_policy(name, scenario, seed) for name in ("first-come", "overflow")
    }
    policies |= {"learned": LearnedPolicy(folder / POLICY, scenario, "learned"), "optimum": None}
    return write_comparison(
        folder,
        "triage train",
        run_comparison(scenario, policies, incident_count(scenario, incidents), seed, on_progress),
        read_curves(folder / TRAINING / NAME),
        seed=seed,
        settings=settings,
        training={
            "steps": trained.steps,
            "steps_per_second": trained.steps_per_second,
            "env": env and str(env),
        },
        policy=str(folder / POLICY),
    )


def _command_line(
    scenario: ScenarioSource | None,
    overrides: Mapping[str, Any] | None,
    masked: bool | None,
    config: Path | None,
    **options: Any,
) -> str:
    """Goes into the model, which may be shared, so files are named without their folders."""
    options |= {
        "scenario": scenario and scenario_label(scenario, None),
        "config": config and Path(config).name,
    }
    words = ["triagym", "triage", "train"]
    for name, value in options.items():
        words += [] if value is None else [f"--{name.replace('_', '-')}", str(value)]
    for key, value in (overrides or {}).items():
        words += ["--set", f"{key}={value}"]
    return shlex.join(words + ["--no-mask"] * (masked is False))
