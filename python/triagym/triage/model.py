"""What the triage commands need from a model of triage. There are two: the paper's, and the field model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from triagym.bridge.agent_model import WrongPurposeError
from triagym.bridge.behavior import Behavior
from triagym.console.output import OnProgress
from triagym.files.tables import Table
from triagym.learn.run import OwnAlgorithm, Run
from triagym.report.page import Page

MAX_ROWS_SHOWN = 2000
SHARES = {"share_of_optimum": "of best", "share_of_bound": "of bound"}


@dataclass(frozen=True)
class ListPlan:
    table: Table
    decisions: pd.DataFrame
    """A row for each of the table's."""
    policy: str
    results: dict[str, dict[str, Any]]
    answer: str
    notes: list[str]
    page: Callable[[Mapping[str, Any]], Page]


@dataclass(frozen=True)
class Model:
    """Scenarios, policies and comparisons are of the model's own types. A comparison has `scores` and `notes`."""

    policies: tuple[str, ...]
    """All that are built in. The last is the best possible."""
    rules: tuple[str, ...]
    """Those that a newly trained policy stands beside."""
    config: str
    example_list: str
    beds: tuple[str, ...]
    """A hospital's keys that are 0 once it is closed."""
    contender: Callable[[str, Any, int], Sequence[Any] | None]
    """From a policy's name, the scenario and a seed."""
    trained_policy: Callable[[Path, Any, str], Any]
    incident_count: Callable[[Any, int | None], int]
    compare: Callable[[Any, Mapping[str, Any], int, int, OnProgress], Any]
    summarise: Callable[[Any], dict[str, Any]]
    page: Callable[[Mapping[str, Any], Any, Run | None], Page]
    plan: Callable[[Path, Any, str | None, int], ListPlan]
    behavior: Callable[[Any], Behavior]
    additions: Callable[[Any], dict[str, dict[str, Any]]]
    """Small additions to the scenario's resources, each with the overrides that make it."""
    algorithms: Mapping[str, OwnAlgorithm] = field(default_factory=dict)

    def contenders(self, names: Sequence[str | Path], scenario: Any, seed: int) -> tuple[dict[str, Any], list[str]]:
        """The named policies; or every built-in one that fits, with a note on any that does not."""
        chosen, notes = {}, []
        for name in map(str, names or self.policies):
            try:
                chosen[name] = self.contender(name, scenario, seed)
            except WrongPurposeError as error:
                if names:
                    raise
                notes.append(f"Left out {error}")
        return chosen, notes
