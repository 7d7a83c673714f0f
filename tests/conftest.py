import os
import signal
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from checkout import ROOT
from triagym import cli

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the networks here are too small to gain from threads
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@dataclass
class Ran:
    code: int
    out: str
    err: str

    def error_line(self):
        """The one line that bad input earns."""
        lines = [line for line in self.err.splitlines() if not line.startswith("Using the built-in")]
        assert self.code != 0
        assert len(lines) == 1, self.err
        return lines[0]


@pytest.fixture
def triagym(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)
    on_sigterm = signal.getsignal(signal.SIGTERM)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["triagym", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Ran(stop.value.code or 0, *capsys.readouterr())

    yield run
    signal.signal(signal.SIGTERM, on_sigterm)


@pytest.fixture(scope="session")
def need():
    """Skips for want of something that is optional on a user's machine. In CI nothing is."""

    def check(found, reason):
        if not found:
            (pytest.fail if os.environ.get("TRIAGYM_FULL_TESTS") else pytest.skip)(reason)
        return found

    return check


@pytest.fixture(scope="session")
def full_suite(need):
    need(os.environ.get("TRIAGYM_FULL_TESTS"), "slow: set TRIAGYM_FULL_TESTS=1, as .ci/run does")


@pytest.fixture
def toy_envs(monkeypatch):
    """Lets child processes import tests/toy_envs.py."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)


@pytest.fixture(scope="session")
def real_data():
    """Finds a file or folder of the real data, which lies beside the checkout and is never committed."""

    def find(name):
        if not (path := ROOT.parent / "shared/data" / name).exists():
            pytest.skip(f"the real data is not at {path}")
        return path

    return find
