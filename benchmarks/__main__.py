"""Time every feature beside its baseline: `python -m benchmarks [--quick] [PART ...]`."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from benchmarks.timing import TABLE_HEADER

PREFIX = "bench_"
modules = pkgutil.iter_modules([str(Path(__file__).parent)])
parts = [module.name.removeprefix(PREFIX) for module in modules if module.name.startswith(PREFIX)]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
parser.add_argument("--quick", action="store_true", help="only the smallest inputs")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(parts):
    parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(parts)}")

for part in arguments.parts or parts:
    print(f"\n## {part}\n\n{TABLE_HEADER}", flush=True)
    for row in importlib.import_module(f"benchmarks.{PREFIX}{part}").run_benchmarks(
        arguments.quick
    ):
        print(row, flush=True)
