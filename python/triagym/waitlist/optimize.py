"""`waitlist optimize` and `waitlist train` as functions."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from triagym.bridge.agent_model import WrongPurposeError
from triagym.bridge.behavior import Behavior
from triagym.bridge.config import shipped_config
from triagym.bridge.curves import REWARD
from triagym.console.options import Training
from triagym.console.output import OnProgress, silent
from triagym.files.resuming import stored_settings
from triagym.files.sheets import to_csv
from triagym.learn.charts import learning_charts
from triagym.learn.run import Task, training_run
from triagym.report.charts import Chart
from triagym.waitlist.backtest import held_out_days
from triagym.waitlist.capacity import Capacity, require_capacity
from triagym.waitlist.comparison import compare_rules
from triagym.waitlist.env import ENV_ID, STATISTICS
from triagym.waitlist.history import History
from triagym.waitlist.learned import SHIPPED, LearnedPolicy
from triagym.waitlist.options import Reading
from triagym.waitlist.output import ALWAYS, run_folder, summarise_run, write_run
from triagym.waitlist.priorities import require_targets
from triagym.waitlist.reading import read_history
from triagym.waitlist.report import comparison_parts
from triagym.waitlist.tuning import Tuning

_RECORDS = "rules.csv"
_AS_SERVED = (
    "as-served is the log's real waits, and an unfair baseline: "
    "real bookings are made ahead and obey patients' choice, "
    "follow-up dates and kinds of slot, while every other row fills any slot on the day."
)


def _read(file: str | Path | None, reading: Reading) -> tuple[History, Capacity]:
    history = read_history(file, reading)
    require_targets(history.priorities, file)
    held_out_days(history)
    return history, require_capacity(history, reading)


def optimize(
    file: Path | None = None,
    reading: Reading = Reading(),
    tuning: Tuning = Tuning(),
    *,
    policy: Path | None = None,
    out: Path | None = None,
    force: bool = False,
    on_progress: OnProgress = silent,
) -> dict[str, Any]:
    """Compares booking rules, writes a run, and returns its summary. `policy` takes the shipped model's place."""
    history, capacity = _read(file, reading)
    try:
        learned = {"learned": [LearnedPolicy(policy or SHIPPED, history.priorities, str(policy or "learned"))]}
        if file and not policy:
            history.notes.append(
                "learned was trained on the built-in example. 'triagym waitlist train FILE' trains on yours."
            )
    except WrongPurposeError as error:
        if policy:
            raise
        learned = {}
        history.notes.append(f"Left out {error}")
    with run_folder("optimize", history, [_RECORDS], out, force, [policy] if policy else []) as folder:
        result = compare_rules(history, capacity, learned, tuning, on_progress)
        return _write("optimize", folder, history, reading, result | {"seed": tuning.seed}, [])


def train(
    file: Path | None = None,
    reading: Reading = Reading(),
    options: Training = Training(),
    *,
    on_progress: OnProgress = silent,
) -> dict[str, Any]:
    """Trains a booking policy on the list's earlier days, exports it, and compares it as `optimize` does."""
    source = {"file": file and str(Path(file).absolute())} | asdict(reading)
    source = {key: value for key, value in source.items() if value is not None}
    if options.resume and not source:
        source = stored_settings(options.out, "waitlist train").get("list", {})
        file, reading = source.get("file"), Reading(**{key: value for key, value in source.items() if key != "file"})
    history, capacity = _read(file, reading)
    task = Task(
        words=["waitlist", "train", *([Path(file).name] if file else [])],
        behavior=Behavior("Waitlist", ENV_ID, source, statistics=STATISTICS),
        default_config=shipped_config("waitlist"),
        settings={"targets": list(history.priorities.targets or ()), "requests": int(history.requests.count.sum())},
        labels={"list": source},
        writes=[*ALWAYS, _RECORDS],
        inputs=[Path(file)] if file else [],
    )
    with training_run(task, options, on_progress) as run:
        learned = {
            name: [LearnedPolicy(each.path, history.priorities, name) for each in seeds]
            for name, seeds in run.policies.items()
        }
        result = compare_rules(history, capacity, learned, Tuning(run.settings["seed"]), on_progress)
        facts = {key: value for key, value in run.facts().items() if key != "settings"}
        return _write(
            "train", run.folder, history, reading, result | facts, learning_charts(run, {"Reward": REWARD}, {})
        )


def _write(
    verb: str, folder: Path, history: History, reading: Reading, result: dict[str, Any], curves: list[Chart]
) -> dict[str, Any]:
    summary = summarise_run(verb, folder, history, reading, [_AS_SERVED] * ("as-served" in result["results"]), **result)
    records = pd.json_normalize(
        [
            {"rule": name} | {key: each[key] for key in ("excess", "unserved", "late", "longest_wait")}
            for name, each in result["results"].items()
        ]
    )
    write_run(
        folder,
        history,
        summary,
        "optimize.html",
        {_RECORDS: to_csv(records)},
        curves=curves,
        **comparison_parts(summary),
    )
    return summary
