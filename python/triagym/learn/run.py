"""What every `train` command does before it scores: settle the settings, claim a folder, train each policy."""

import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from triagym.bridge.behavior import Behavior
from triagym.bridge.builds import EDITOR
from triagym.bridge.config import read_config, with_steps
from triagym.bridge.curves import Curve, read_curves
from triagym.bridge.training import Trained
from triagym.console.options import Training
from triagym.console.output import OnProgress, remark
from triagym.files.resuming import began_with, training_folder
from triagym.files.runs import POLICY, TRAINING, read_json, write_files
from triagym.learn.checks import check_algorithms, check_options, is_many
from triagym.learn.jobs import run_jobs
from triagym.learn.trainers import RESULT, Job, train_job, train_to_files


@dataclass(frozen=True)
class OwnAlgorithm:
    """One that a problem brings with it. Of the trainer YAML it needs nothing; it has its own number of `steps`."""

    train: Callable[[Job, Path, OnProgress], Trained]
    steps: int


@dataclass(frozen=True)
class Task:
    """What a command has to say about its problem."""

    words: Sequence[str]
    """The command, then its own arguments as the model's metadata should record them."""
    behavior: Behavior
    default_config: Path
    settings: Mapping[str, Any]
    """What the policy is for. It goes into the model, and a resumed run must have the same."""
    writes: Collection[str]
    labels: Mapping[str, Any] = field(default_factory=dict)
    inputs: Collection[Path] = ()
    algorithms: Mapping[str, OwnAlgorithm] = field(default_factory=dict)


@dataclass(frozen=True)
class TrainedPolicy:
    path: Path
    seed: int
    steps: int
    steps_per_second: float | None
    curves: dict[str, Curve]


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]
    policies: dict[str, list[TrainedPolicy]]
    """"learned", or the name of each algorithm where there are several, to one policy for each seed."""

    def facts(self) -> dict[str, Any]:
        """For the summary."""
        jobs = [
            {
                "name": name,
                "seed": each.seed,
                "steps": each.steps,
                "steps_per_second": each.steps_per_second,
                "policy": str(each.path),
            }
            for name, seeds in self.policies.items()
            for each in seeds
        ]
        facts = {"seed": self.settings["seed"], "settings": self.settings}
        if len(jobs) == 1:
            return facts | {"training": jobs[0], "policy": jobs[0]["policy"]}
        return facts | {"training": {"steps": jobs[0]["steps"], "jobs": jobs}}


@contextmanager
def training_run(task: Task, options: Training, on_progress: OnProgress) -> Iterator[Run]:
    """Yields the trained policies while the folder is still ours, for the caller to score and write up."""
    check_options(options, task.algorithms)
    command, algorithms = " ".join(task.words[:2]), list(dict.fromkeys(options.algorithm or ()))
    asked: dict[str, Any] = {
        **task.settings,
        "config": options.config and read_config(Path(options.config), task.behavior.name),
        "seed": options.seed,
        "trainer": options.trainer,
        "algorithms": algorithms or None,
        "masked": False if options.no_mask else None,
        "num_envs": options.num_envs,
    }
    defaults: dict[str, Any] = {
        "config": read_config(task.default_config, task.behavior.name),
        "seed": 0,
        "trainer": "mlagents",
    }
    defaults |= {"algorithms": ["ppo"], "masked": True, "num_envs": 1, "words": list(task.words), **task.labels}
    defaults["config_name"] = options.config and Path(options.config).name
    growing = {"steps": options.steps, "seeds": options.seeds}
    # Running the same many-job command again does only what is missing, with no need of --resume.
    is_rerun = is_many(options.seeds, algorithms) and not (options.force or options.resume)
    is_rerun = is_rerun and began_with(options.out, command)
    if is_rerun:  # here an option that is left out means its default, so that it has to be the very same command
        asked = {key: defaults.get(key) if value is None else value for key, value in asked.items()}
        asked["steps"] = options.steps
    check_algorithms(algorithms, task.behavior, asked["config"] or defaults["config"])
    with training_folder(
        options.out,
        command,
        [POLICY, *task.writes],
        asked=asked,
        defaults=defaults,
        growing=growing,
        resume=options.resume or is_rerun,
        force=options.force,
        inputs=[*task.inputs, *([Path(options.config)] if options.config else [])],
    ) as (folder, settings):
        try:
            jobs = _jobs(task, settings, options)
            train = _train_many if is_many(settings["seeds"], settings["algorithms"]) else _train_one
            yield Run(folder, settings, train(jobs, folder, options.cluster, on_progress))
        except KeyboardInterrupt:
            again = [*task.words[:2], "--resume", "--out", str(folder)]
            for option in ("env", "cluster", "device"):
                again += [f"--{option}", str(value)] if (value := getattr(options, option)) else []
            remark(f"Stopped. To go on from what was saved: triagym {shlex.join(again)}")
            raise


def _jobs(task: Task, settings: Mapping[str, Any], options: Training) -> dict[str, list[Job]]:
    algorithms, behavior = settings["algorithms"], task.behavior
    methods = {name: (name, name in task.algorithms or (name == "ppo" and settings["masked"])) for name in algorithms}
    if len(algorithms) == 1:
        methods = {"learned": methods[algorithms[0]]}
    elif "ppo" in algorithms and {"a2c", "dqn"} & set(algorithms) and settings["masked"] and behavior.masked:
        # The others take no masks, so PPO without one is their like-for-like peer.
        methods = {"ppo": methods["ppo"], "ppo-unmasked": ("ppo", False)} | methods
    own = task.algorithms
    purpose = {key: settings[key] for key in task.settings}
    return {
        name: [
            Job(
                replace(behavior, masked=masked),
                with_steps(
                    settings["config"], settings["steps"] or (own[algorithm].steps if algorithm in own else None)
                ),
                settings["trainer"],
                algorithm,
                seed,
                settings["num_envs"],
                options.env if options.env in (None, EDITOR) else Path(options.env or "").absolute(),
                options.device or "cpu",
                purpose | {"command": _command_line(settings, algorithm, masked, seed)},
                own[algorithm].train if algorithm in own else None,
            )
            for seed in range(settings["seed"], settings["seed"] + (settings["seeds"] or 1))
        ]
        for name, (algorithm, masked) in methods.items()
    }


def _command_line(settings: Mapping[str, Any], algorithm: str, masked: bool, seed: int) -> str:
    """What makes this one model. It may be shared, so files are named without their folders."""
    options = {
        "--seed": str(seed),
        "--algorithm": algorithm != "ppo" and algorithm,
        "--trainer": algorithm == "ppo" and settings["trainer"] != "mlagents" and settings["trainer"],
        "--config": settings["config_name"],
        "--num-envs": settings["num_envs"] > 1 and settings["num_envs"],
        "--steps": settings["steps"],
    }
    words = [str(word) for option in options.items() if option[1] for word in option]
    return shlex.join(["triagym", *settings["words"], *words, *["--no-mask"] * (algorithm == "ppo" and not masked)])


def _train_one(
    jobs: Mapping[str, list[Job]], folder: Path, cluster: str | None, on_progress: OnProgress
) -> dict[str, list[TrainedPolicy]]:
    (job,) = jobs["learned"]
    trained = train_job(job, folder, on_progress)
    write_files(folder, {POLICY: trained.model})
    curves = read_curves(folder / TRAINING / job.behavior.name)
    return {"learned": [TrainedPolicy(folder / POLICY, job.seed, trained.steps, trained.steps_per_second, curves)]}


def _train_many(
    jobs: Mapping[str, list[Job]], folder: Path, cluster: str | None, on_progress: OnProgress
) -> dict[str, list[TrainedPolicy]]:
    def home(name: str, job: Job) -> Path:
        return folder / TRAINING / f"{name}-seed{job.seed}"

    everything = {home(name, job).name: job for name, seeds in jobs.items() for job in seeds}
    missing = {name: job for name, job in everything.items() if not (folder / TRAINING / name / RESULT).exists()}
    on_progress("Training jobs", len(everything) - len(missing), len(everything))
    for count, (name, files) in enumerate(run_jobs(train_to_files, missing, cluster), start=1):
        (folder / TRAINING / name).mkdir(parents=True, exist_ok=True)
        write_files(folder / TRAINING / name, files)
        on_progress("Training jobs", len(everything) - len(missing) + count, len(everything))

    def finished(where: Path, seed: int) -> TrainedPolicy:
        result = read_json(where / RESULT)
        return TrainedPolicy(where / POLICY, seed, result["steps"], result["steps_per_second"], read_curves(where))

    return {name: [finished(home(name, job), job.seed) for job in seeds] for name, seeds in jobs.items()}
