"""`triagym/FieldTriage-v0`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gymnasium.vector import AutoresetMode

from triagym.envs.single import SingleEnv
from triagym.envs.vector import VectorEnv
from triagym.triage.field.incidents import FieldIncidents
from triagym.triage.field.loading import load_field_scenario
from triagym.triage.field.viewer import VIEWERS
from triagym.triage.scenario import ScenarioSource

ENV_ID = "triagym/FieldTriage-v0"
STATISTICS = {"survivors": "FieldTriage/Survivors", "treated": "FieldTriage/Treated"}
_METADATA = {"render_modes": list(VIEWERS), "render_fps": 4, "statistics": STATISTICS}


class FieldTriageEnv(SingleEnv):
    """Whenever a vehicle is free at the scene, choose who goes and where, or wait. Casualties decline until treated.

    Survival and decline follow the Sacco method; the rest is ours. docs/field.md has the rules and the layout.

    Observation: float32, in minutes, counts and chances. The scene; 27 groups of casualties, by START tag and RPM
        score as seen; then each hospital. `hospital_slots` pads it, and the actions, to that many hospitals.
    Action: 0 waits. 1 + 27 h + g sends to hospital h whoever of group g was found first.
    Reward: the chance that the casualty who was sent survives, by their true state when treatment starts.
    End: terminated when nobody more can be sent, or six hours after the last wave; `info` then holds `survivors`
        and `treated`.
    """

    metadata = _METADATA

    def __init__(
        self,
        scenario: ScenarioSource = "field",
        overrides: Mapping[str, Any] | None = None,
        hospitals: Path | None = None,
        casualties: Path | None = None,
        hospital_slots: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        loaded = load_field_scenario(scenario, overrides, hospitals=hospitals, casualties=casualties)
        super().__init__(FieldIncidents(loaded, 1, hospital_slots), VIEWERS, render_mode)


class FieldTriageVectorEnv(VectorEnv):
    """Many incidents of `FieldTriageEnv` in one batch."""

    metadata = _METADATA

    def __init__(
        self,
        num_envs: int = 1,
        scenario: ScenarioSource = "field",
        overrides: Mapping[str, Any] | None = None,
        hospitals: Path | None = None,
        casualties: Path | None = None,
        hospital_slots: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        loaded = load_field_scenario(scenario, overrides, hospitals=hospitals, casualties=casualties)
        super().__init__(
            FieldIncidents(loaded, num_envs, hospital_slots), num_envs, VIEWERS, render_mode, autoreset_mode
        )
