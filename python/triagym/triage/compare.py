"""`triage compare` as a function."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from triagym.console.output import OnProgress, silent
from triagym.files.runs import REPORT, SUMMARY, claim_folder, new_summary, to_json, write_files
from triagym.files.sheets import to_csv
from triagym.learn.run import Run
from triagym.triage.comparison import (
    RECORDS,
    Comparison,
    Contender,
    incident_count,
    records_table,
    run_comparison,
    summarise_comparison,
)
from triagym.triage.learned import WrongScenarioError
from triagym.triage.policies import NAMES, make_policy
from triagym.triage.report import comparison_page
from triagym.triage.scenario import ScenarioSource, load_scenario, scenario_files, scenario_label

OUTPUTS = (SUMMARY, REPORT, RECORDS)


def compare(
    scenario: ScenarioSource = "paper",
    policies: Sequence[str | Path] = (),
    *,
    overrides: Mapping[str, Any] | None = None,
    incidents: int | None = None,
    seed: int = 0,
    out: Path | None = None,
    force: bool = False,
    on_progress: OnProgress = silent,
) -> dict[str, Any]:
    """Scores `policies` (by default, every built-in one that fits), writes a run, and returns its summary."""
    loaded = load_scenario(scenario, overrides)
    count = incident_count(loaded, incidents)
    chosen: dict[str, Contender] = {}
    notes = []
    for name in map(str, policies or NAMES):
        try:
            chosen[name] = None if name == "optimum" else [make_policy(name, loaded, seed)]
        except WrongScenarioError as error:
            if policies:
                raise
            notes.append(f"Left out {error}")
    with claim_folder(out, "triage-compare", OUTPUTS, inputs=scenario_files(scenario), force=force) as folder:
        comparison = run_comparison(loaded, chosen, count, seed, on_progress)
        comparison.notes.extend(notes)
        settings = {"scenario_name": scenario_label(scenario, overrides), "scenario": loaded.as_data()}
        return write_comparison(folder, "triage compare", comparison, None, seed=seed, settings=settings)


def write_comparison(
    folder: Path, command: str, comparison: Comparison, run: Run | None, **content: Any
) -> dict[str, Any]:
    summary = new_summary(command, folder, **content, **summarise_comparison(comparison))
    page = comparison_page(summary, comparison, run)
    write_files(folder, {RECORDS: to_csv(records_table(comparison)), REPORT: page, SUMMARY: to_json(summary)})
    return summary
