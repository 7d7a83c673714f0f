"""Where things are, and the command line as a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
TRIAGYM = [sys.executable, "-m", "triagym"]


def run_json(*arguments, cwd=None, command=TRIAGYM):
    done = subprocess.run([*command, *map(str, arguments), "--json"], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def as_json(ran):
    assert ran.code == 0, ran.err
    return json.loads(ran.out)
