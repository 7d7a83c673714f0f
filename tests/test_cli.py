import subprocess
import sys

from checkout import TRIAGYM


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *TRIAGYM[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "triage" in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "pandas", "scipy", "numba", "matplotlib", "onnx", "onnxruntime"}


def test_a_wrong_option_gets_one_line(triagym):
    assert "--seed" in triagym("triage", "compare", "--seed", "-1").error_line()
    assert "--sede" in triagym("triage", "compare", "--sede", "1").error_line()
