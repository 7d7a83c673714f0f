"""`triage plan` as a function: who goes where, and why anyone is left."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from triagym.files.errors import InputError
from triagym.files.runs import REPORT, SUMMARY, claim_folder, new_summary, to_json, write_files
from triagym.files.sheets import beside, to_csv, to_xlsx
from triagym.triage import optimum
from triagym.triage.baselines import Policy
from triagym.triage.casualty_list import CasualtyList, read_casualties
from triagym.triage.comparison import tie_notes
from triagym.triage.incidents import Incidents, View
from triagym.triage.learned import LearnedPolicy
from triagym.triage.policies import make_policy, model_path
from triagym.triage.records import Records, Story, play
from triagym.triage.report import plan_page
from triagym.triage.rules import Outcome
from triagym.triage.scenario import (
    EXAMPLES,
    Kind,
    Scenario,
    ScenarioSource,
    load_scenario,
    scenario_files,
    scenario_label,
)

_BEDS = {Outcome.ICU_BED: "ICU", Outcome.WARD_BED: "ward"}


def plan(
    casualties: Path | None = None,
    scenario: ScenarioSource = "paper",
    *,
    policy: str | Path = "optimum",
    overrides: Mapping[str, Any] | None = None,
    seed: int = 0,
    out: Path | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Plans for a CSV or xlsx list, writes plan.csv, plan.xlsx and a report, and returns the summary."""
    path, name = Path(casualties or EXAMPLES / "casualties.csv"), str(policy)
    loaded = load_scenario(scenario, overrides)
    listed = read_casualties(path, loaded)
    notes = [] if casualties else ["No list was given, so this is the built-in example: synthetic casualties."]
    notes += listed.table.notes
    policies = {"first-come": make_policy("first-come", listed.scenario, seed)}
    if name != "optimum":
        policies[name] = _safe_policy(name, listed, loaded, seed, notes)
    writes = ("plan.csv", "plan.xlsx", SUMMARY, REPORT)
    with claim_folder(out, "triage-plan", writes, inputs=[path, *scenario_files(scenario)], force=force) as folder:
        records, fewest = _play_list(listed, policies, with_optimum=name == "optimum")
        decisions = _decisions(listed.scenario, records[name].story)
        results: dict[str, dict[str, Any]] = {
            each: {measure: values.item() for measure, values in played.scores.items()}
            for each, played in records.items()
        }
        if fewest is not None:
            results["optimum"]["survivors_range"] = [fewest, results["optimum"]["survivors"]]
        summary = new_summary(
            "triage plan",
            folder,
            seed=seed,
            settings={
                "scenario_name": scenario_label(scenario, overrides),
                "scenario": loaded.as_data(),
                "policy": name,
            },
            casualties=len(listed.ids),
            answer=_answer(name, results, len(listed.ids)),
            notes=notes + tie_notes(results),
            results=results,
            plan=str(folder / "plan.csv"),
        )
        sheet = beside(listed.table.cells, decisions)
        page = plan_page(summary, listed, decisions, records)
        files = to_csv(sheet), to_xlsx(sheet), to_json(summary), page
        write_files(folder, dict(zip(writes, files, strict=True)))
    return summary


def _safe_policy(name: str, listed: CasualtyList, loaded: Scenario, seed: int, notes: list[str]) -> Policy:
    """The named policy, kept from sending anyone where they cannot be treated."""
    unknown = [
        row for row, kind in zip(listed.table.cells.index, listed.kinds, strict=True) if kind not in loaded.kinds
    ]
    if unknown and model_path(name):
        raise InputError(
            f"{listed.table.path}, row {unknown[0]}: the scenario has no kind with this severity and blood, "
            "so a trained policy cannot see it. Use --policy optimum."
        )
    policy = make_policy(name, listed.scenario, seed)
    if isinstance(policy, LearnedPolicy):
        policy.masked = True
        notes += policy.notes()
    return policy


def _play_list(
    listed: CasualtyList, policies: dict[str, Policy], *, with_optimum: bool
) -> tuple[dict[str, Records], int | None]:
    fewest = None
    if with_optimum:
        counts = [[listed.kinds.count(name) for name in listed.scenario.kinds]]
        best = optimum.solve(listed.scenario, np.array(counts), spare_icu=True)
        policies, fewest = policies | {"optimum": best.policy()}, int(best.fewest_survivors[0])
    records = {}
    for name, policy in policies.items():
        incident = Incidents(listed.scenario, 1)
        incident.begin(np.arange(1), {"casualties": listed.kinds})
        records[name] = play(incident, policy)
    return records, fewest


def _decisions(scenario: Scenario, story: Story) -> pd.DataFrame:
    left_over = View.of(story.last_observation, scenario)
    reasons = [_why_left(kind, left_over, scenario) for kind in scenario.kinds.values()]
    hospitals = ["", *scenario.hospitals]
    rows = [
        (hospitals[action], _BEDS[outcome], "") if outcome in _BEDS else ("not evacuated", "", reasons[kind])
        for kind, action, outcome in zip(story.kinds, story.actions, story.outcomes, strict=True)
    ]
    return pd.DataFrame(rows, columns=["destination", "bed", "reason"])


def _why_left(kind: Kind, left_over: View, scenario: Scenario) -> str:
    """What is lacking for this casualty once everyone who is sent has been provided for."""
    beds = (left_over.icu_beds if kind.is_severe else left_over.icu_beds + left_over.ward_beds)[0]
    bed, blood = "ICU bed" if kind.is_severe else "bed", np.where(beds > 0, left_over.blood[0], -1)
    lacking = [] if left_over.ambulances[0] else ["no ambulance is left"]
    if not beds.any():
        lacking.append(f"no {bed} is left")
    elif blood.max() < kind.blood:
        lacking.append(
            f"too little blood is left where there is a free {bed}: needs {kind.blood}, at most {blood.max():g}"
        )
    return (
        "; ".join(lacking)
        or f"the policy passed them over, though {list(scenario.hospitals)[blood.argmax()]} could treat them"
    )


def _answer(name: str, results: Mapping[str, Mapping[str, Any]], listed: int) -> str:
    result = results[name]
    text = (
        f"In the {name} plan, {result['survivors']} of {listed} casualties are treated "
        f"({result['severe']} severe, {result['light']} light) and {listed - result['survivors']} are left."
    )
    return (
        text
        if name == "first-come"
        else f"{text} Taking them as they come treats {results['first-come']['survivors']}."
    )
