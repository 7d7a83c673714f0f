"""`bridge train` as a function: trains any registered Gymnasium environment for Unity."""

import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.envs.registration import parse_env_id
from gymnasium.error import Error as GymnasiumError

from triagym.bridge.behavior import Behavior
from triagym.bridge.config import shipped_config
from triagym.bridge.curves import REWARD
from triagym.bridge.episodes import Episodes
from triagym.console.options import Training
from triagym.console.output import OnProgress, silent
from triagym.files.errors import InputError
from triagym.files.resuming import stored_settings
from triagym.files.runs import REPORT, SUMMARY, new_summary
from triagym.learn.charts import learning_charts
from triagym.learn.run import Task, training_run
from triagym.learn.scoring import episode_returns
from triagym.report.charts import interval_chart
from triagym.report.page import write_run
from triagym.report.statistics import paired_differences, read_estimate, summarise
from triagym.report.tables import difference_rows, results_rows

_COMMAND = "bridge train"
_AGENTS = 16


def train(
    env_id: str | None,
    options: Training = Training(),
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    episodes: int = 100,
    on_progress: OnProgress = silent,
) -> dict[str, Any]:
    """Trains, exports and scores a policy for `env_id`, which may be "module:Id". Returns the run's summary.

    With `options.resume`, `env_id` may be None.
    """
    if env_id is None and not options.resume:
        raise InputError("name a Gymnasium id, such as CartPole-v1.")
    stored = stored_settings(options.out, _COMMAND) if options.resume else {}
    env_id, kwargs = env_id or str(stored.get("env_id")), dict(env_kwargs or stored.get("env_kwargs") or {})
    behavior = _describe(env_id, kwargs)
    own_config = shipped_config(re.sub("(?<=.)(?=[A-Z])", "-", behavior.name).lower())
    task = Task(
        words=[
            *_COMMAND.split(),
            env_id,
            *(word for item in kwargs.items() for word in ("--set", "{}={}".format(*item))),
        ],
        behavior=behavior,
        default_config=own_config if env_id.startswith("triagym/") else shipped_config("default"),
        settings={"env_id": env_id, "env_kwargs": kwargs},
        writes=(SUMMARY, REPORT),
    )
    with training_run(task, options, on_progress) as run:
        seed = run.settings["seed"]
        scores = {"random": {"return": episode_returns(behavior, None, episodes, seed)}}
        for name, policies in run.policies.items():
            scores[name] = {
                "return": np.array([episode_returns(behavior, each.path, episodes, seed) for each in policies])
            }
        results = summarise(scores)
        best = max(run.policies, key=lambda name: results[name]["return"])
        summary = new_summary(
            _COMMAND,
            run.folder,
            **run.facts(),
            episodes=episodes,
            answer=f"On {env_id} the {best} policy's mean return is {results[best]['return']:.1f}, "
            f"where acting at random gives {results['random']['return']:.1f}.",
            notes=[f"In Unity, name the behaviour {behavior.name}."],
            results=results,
            reference="random",
            differences=paired_differences(scores, "random"),
        )
        bars = interval_chart("Return", {name: read_estimate(result, "return") for name, result in results.items()})
        curves = learning_charts(
            run, {"Return in training": REWARD}, {"Return in training": {"random": results["random"]["return"]}}
        )
        tables = [results_rows(summary), difference_rows(summary)]
        write_run(run.folder, summary, {}, "any_env.html", tables=tables, pictures=[bars, *curves])
    return summary


def _describe(env_id: str, kwargs: dict[str, Any]) -> Behavior:
    """Makes the environment once, so that a wrong id or an unsupported space is refused before any training."""
    try:
        name = re.sub(r"\W", "_", parse_env_id(env_id.rpartition(":")[2])[1], flags=re.ASCII)
        behavior = Behavior(
            name, env_id, kwargs, 64 if env_id.startswith("triagym/") else _AGENTS, home=str(Path.cwd())
        )
        with closing(replace(behavior, agents=1).make_env()) as env:
            has_mask = "action_mask" in env.reset(seed=0)[1]
            episodes = Episodes(env, 0)
            allowed = episodes.reset().allowed
            branches = np.split(allowed, np.cumsum(episodes.layout.branches)[:-1], axis=1) if allowed.size else []
            episodes.step(np.array([[int(each.argmax()) for each in branches] or [0] * episodes.layout.continuous]))
            return replace(behavior, masked=has_mask, statistics=env.metadata.get("statistics", {}))
    except (InputError, GymnasiumError) as error:
        raise InputError(f"{env_id}: {error}") from error
    except Exception as error:  # the environment's own code may fail in any way
        cause = str(error).partition(" was raised from")[0]
        raise InputError(
            f"{env_id}: fails to start ({type(error).__name__}: {cause}). Check the id and --set."
        ) from error
