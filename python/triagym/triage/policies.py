"""Turns what `--policy` says into a policy."""

from pathlib import Path

from triagym.files.errors import InputError, quote, suggest
from triagym.triage.baselines import Policy, first_come, random_policy
from triagym.triage.learned import SHIPPED, LearnedPolicy
from triagym.triage.scenario import Scenario

RULES = ("random", "first-come", "overflow")
NAMES = (*RULES, "learned", "optimum")


def model_path(name: str) -> Path | None:
    """The ONNX file behind a policy, or None for a rule or the optimum."""
    if name in NAMES:
        return SHIPPED if name == "learned" else None
    if not (Path(name).suffix or Path(name).is_file()):
        raise InputError(f"--policy {quote(name)}: no such policy or ONNX file. {suggest(name, NAMES)}")
    return Path(name)


def make_policy(name: str, scenario: Scenario, seed: int) -> Policy:
    """Any policy but `optimum`, which has to be solved for the incidents at hand."""
    if path := model_path(name):
        return LearnedPolicy(path, scenario, name)
    return random_policy(seed) if name == "random" else first_come(scenario, overflow=name == "overflow")
