"""`triage train` as a function."""

from collections.abc import Mapping
from typing import Any

from triagym.bridge.config import shipped_config
from triagym.console.options import Training
from triagym.console.output import OnProgress, silent
from triagym.learn.run import Task, training_run
from triagym.triage.behavior import NAME, triage_behavior
from triagym.triage.compare import OUTPUTS, write_comparison
from triagym.triage.comparison import Contender, incident_count, run_comparison
from triagym.triage.learned import LearnedPolicy
from triagym.triage.policies import make_policy
from triagym.triage.scenario import ScenarioSource, load_scenario, scenario_files, scenario_label


def train(
    scenario: ScenarioSource | None = None,
    options: Training = Training(),
    *,
    overrides: Mapping[str, Any] | None = None,
    incidents: int | None = None,
    on_progress: OnProgress = silent,
) -> dict[str, Any]:
    """Trains, exports and compares policies, writes the run's folder, and returns its summary.

    A setting left at None takes its default or, on resuming, the value that the run began with.
    """
    loaded = load_scenario(scenario or "paper", overrides)
    incident_count(loaded, incidents)
    words = ["triage", "train", *(["--scenario", scenario_label(scenario, None)] if scenario else [])]
    task = Task(
        words=words + [word for key, value in (overrides or {}).items() for word in ("--set", f"{key}={value}")],
        behavior_name=NAME,
        default_config=shipped_config("triage"),
        asked={"scenario": loaded.as_data() if scenario or overrides else None},
        defaults={"scenario": loaded.as_data(), "scenario_name": scenario_label(scenario or "paper", overrides)},
        behavior=lambda settings: triage_behavior(load_scenario(settings["scenario"])),
        writes=OUTPUTS,
        inputs=scenario_files(scenario),
    )
    with training_run(task, options, on_progress) as run:
        loaded, seed = load_scenario(run.settings["scenario"]), run.settings["seed"]
        contenders: dict[str, Contender] = {
            name: [make_policy(name, loaded, seed)] for name in ("first-come", "overflow")
        }
        for name, policies in run.policies.items():
            contenders[name] = [LearnedPolicy(each.path, loaded, name) for each in policies]
        count = incident_count(loaded, incidents)
        comparison = run_comparison(loaded, contenders | {"optimum": None}, count, seed, on_progress)
        return write_comparison(run.folder, "triage train", comparison, run, **run.facts())
