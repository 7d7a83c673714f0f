"""Turns what `--policy` says into a policy."""

from triagym.triage.paper.baselines import Policy, first_come, random_policy
from triagym.triage.paper.learned import SHIPPED, LearnedPolicy
from triagym.triage.paper.scenario import Scenario
from triagym.triage.policies import model_path

RULES = ("random", "first-come", "overflow")
NAMES = (*RULES, "learned", "optimum")


def make_policy(name: str, scenario: Scenario, seed: int) -> Policy:
    """Any policy but `optimum`, which has to be solved for the incidents at hand."""
    if path := model_path(name, NAMES, SHIPPED):
        return LearnedPolicy(path, scenario, name)
    return random_policy(seed) if name == "random" else first_come(scenario, overflow=name == "overflow")


def contender(name: str, scenario: Scenario, seed: int) -> list[Policy] | None:
    return None if name == "optimum" else [make_policy(name, scenario, seed)]
