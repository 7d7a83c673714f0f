"""The paper's A3C classifier, and its supervised peers."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from torch import nn

from triagym.console.output import OnProgress
from triagym.learn.a3c import Outcome, train_a3c
from triagym.learn.a3c_worker import A3C
from triagym.survey.env import labelling_env
from triagym.survey.network import ActorCritic
from triagym.survey.verdicts import is_safe

BEHAVIOR = "Survey"
MAX_STEPS = 300_000
_SOLVED_AT = 100
_UPDATES, _BATCH, _RATE = 1500, 64, 3e-3
_TUNING_FOLDS = 5


def _network(values: np.ndarray) -> partial[ActorCritic]:
    return partial(ActorCritic, values.shape[1], float(values.mean()), float(values.std()))


def says_safe(network: nn.Module, values: np.ndarray) -> np.ndarray:
    with torch.no_grad():
        return network(torch.from_numpy(values).float())[0].argmax(dim=1).numpy() == 1


def fit_a3c(values: np.ndarray, cut: float, steps: int, seed: int, folder: Path, on_progress: OnProgress) -> Outcome:
    settings = A3C(BEHAVIOR, partial(labelling_env, values, cut), _network(values), steps, _SOLVED_AT)
    return train_a3c(settings, folder, seed, on_progress)


def fit_cnn(values: np.ndarray, cut: float, seed: int) -> nn.Module:
    """The same network, taught the labels directly."""
    answers, labels = torch.from_numpy(values).float(), torch.from_numpy(is_safe(values, cut)).long()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = _network(values)()
        optimizer = torch.optim.Adam(network.parameters(), fused=True)
        for update, batch in enumerate(torch.randint(len(values), (_UPDATES, _BATCH))):
            optimizer.param_groups[0]["lr"] = _RATE * (1 - update / _UPDATES)
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(answers[batch])[0], labels[batch]).backward()
            optimizer.step()
    return network


def fit_logistic(values: np.ndarray, cut: float) -> GridSearchCV:
    """Its penalty is chosen by cross-validation among the same respondents."""
    grid = {"C": np.geomspace(0.01, 1000, 11)}
    return GridSearchCV(LogisticRegression(max_iter=1000), grid, cv=_TUNING_FOLDS).fit(values, is_safe(values, cut))
