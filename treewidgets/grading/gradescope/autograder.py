"""The program that `setup.sh` (`check`) and `run_autograder` (`grade`) run as root on Gradescope.

If it fails, it writes no results. Gradescope then reports that the autograder failed, and shows
this program's output to instructors only.
"""

import argparse
import json
import sys
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.errors import GradingError
from treewidgets.grading.gradescope.runs import check_model_answers, grade_submission
from treewidgets.grading.gradescope.snapshot import load_snapshot

ROOT_DIRECTORY = Path("/autograder")
KERNEL_USER = "nobody"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "grade"])
    action = parser.parse_args().action
    snapshot = load_snapshot(ROOT_DIRECTORY / "source")
    if action == "check":
        check_model_answers(snapshot, confined=True, private_paths=[], user=KERNEL_USER)
        print("The model answers pass every test.")
        return
    results_path = ROOT_DIRECTORY / "results" / "results.json"
    results_path.unlink(missing_ok=True)
    results = grade_submission(snapshot, ROOT_DIRECTORY / "submission", KERNEL_USER)
    write_atomically(results_path, json.dumps(results, indent=1, allow_nan=False))


if __name__ == "__main__":
    try:
        main()
    except GradingError as error:
        sys.exit(str(error))
