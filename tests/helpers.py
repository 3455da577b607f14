"""Constants and case-file loaders that the test modules share."""

import json
from pathlib import Path

import pytest

ACCELERATE_LAUNCH_ARGUMENTS = (
    "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1".split()
)
CASES_DIRECTORY = Path(__file__).with_name("cases")


def load_cases(name):
    """Return the rows of cases/`name`.jsonl."""
    return [json.loads(line) for line in (CASES_DIRECTORY / f"{name}.jsonl").read_text("utf-8").splitlines()]


def parametrize_cases(name, known_failures):
    """Parametrize `case` over a case file, with a strict xfail for each ID in `known_failures`."""
    parameters = []
    for line_number, case in enumerate(load_cases(name), 1):
        case_id = case.get("id") or f"{line_number}: {case['kind']}"
        is_known_failure = case_id in known_failures
        mark = pytest.mark.xfail(is_known_failure, reason="known failure", raises=AssertionError, strict=True)
        parameters.append(pytest.param(case, id=case_id, marks=mark))
    return pytest.mark.parametrize("case", parameters)
