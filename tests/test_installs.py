"""The package as users install it, in a new environment outside the checkout."""

import subprocess
import sys

import pytest

from checkout import ROOT, run_json


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_trains(tmp_path, full_suite, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, package = [programs / "python", "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    # Everything else resolves freely, as for a user; an unpinned PyTorch may mean gigabytes of CUDA.
    torch = next(pin for pin in (ROOT / "constraints.txt").read_text().split() if pin.startswith("torch=="))
    subprocess.run([*pip, "install", "--no-compile", torch, package], check=True)

    common = {"cwd": tmp_path, "command": [programs / "triagym"]}
    trained = run_json("triage", "train", "--steps", 4000, "--incidents", 10, **common)
    assert (tmp_path / trained["policy"]).exists()
    assert run_json("triage", "compare", "--policy", "learned", **common)["results"]["learned"]["survivors"] > 28.2
