"""The commands that a release documented still exist, and take the same options."""

import re
import subprocess
import sys

import pytest

from tools import ROOT

TARGETS = """book test lint unit numbers notebooks lab serve test-site test-install pdf bench
    handouts grade lock clean mark exam slides records test-parameters test-weekly"""
OPTIONS = {
    "tools.notebooks": "chapters --root --copies",
    "tools.numbers": "chapters --root",
    "tools.coursework.handouts": "--seed --out",
    "tools.coursework.grade": "--seed --out --set --from --jobs --seconds --megabytes"
    " --roster --column",
    "tools.coursework.mark": "--seed --out --set",
    "tools.coursework.flatten": "FOLDER NEW_FOLDER",
    "tools.exam": "--seed --chapters --out",
    "tools.release": "--check",
}
PASSED_ON = {
    "handouts": "--seed",
    "grade": "--set --from --seed --roster --column",
    "mark": "--set --seed",
    "exam": "--seed --chapters",
    "records": "--from",
}


def run(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def recipe(target):
    variables = ["SET=1", "FROM=in", "SEED=7", "ROSTER=class.csv", "COLUMN=Set", "CHAPTERS=1-5"]
    return run("make", "--dry-run", "--no-print-directory", target, *variables)


@pytest.mark.parametrize("target", TARGETS.split())
def test_make_target_has_a_recipe(target):
    assert recipe(target).strip()
    assert "Nothing to be done" not in recipe(target)


@pytest.mark.parametrize("target", PASSED_ON)
def test_make_passes_its_variables_on(target):
    assert set(PASSED_ON[target].split()) <= set(re.findall(r"--\w+", recipe(target)))


@pytest.mark.parametrize("module", OPTIONS)
def test_command_takes_its_options(module):
    usage = run(sys.executable, "-m", module, "--help")
    assert set(OPTIONS[module].split()) <= set(re.findall(r"[-\w]+", usage))
