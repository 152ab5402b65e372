"""Measures the share of real crashes for which `unstuck run` has a specific explanation.

Usage: python benchmarks/crash_coverage.py codebench-runtime-dev.jsonl.gz PYTHON

It runs every program of the file with its first test input, so use only data that you trust.
"""

import ast
import gzip
import json
import shlex
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from unstuck.analysis.crash_request import CrashRequest
from unstuck.analysis.report import Report
from unstuck.execution.python import run_python

TIMEOUT_SECONDS, MAX_MEMORY_KILOBYTES = 3, 2_000_000


def run_record(record, python):
    """Return the crash of the program in `record`, or None."""
    inputs = record.get("test_inputs") or [""]
    inputs = ast.literal_eval(inputs) if isinstance(inputs, str) else inputs
    with TemporaryDirectory() as name, chdir(name):
        work_directory, wrapper = Path(name, "work_directory"), Path(name, "python")
        work_directory.mkdir()
        Path("input").write_text("".join(inputs[:1]))
        Path("program.py").write_text(record["source"])
        wrapper.write_text(
            f"#!/bin/sh\nulimit -v {MAX_MEMORY_KILOBYTES}\nexport OPENBLAS_NUM_THREADS=1\n"
            f'exec timeout {TIMEOUT_SECONDS} {shlex.quote(python)} "$@" <input >/dev/null 2>&1\n'
        )
        wrapper.chmod(0o700)
        return run_python("program.py", (), str(wrapper), work_directory).crash


def main(data_path, python):
    key_counts, unexplained = Counter(), Counter()
    with gzip.open(data_path) as lines:
        records = [*map(json.loads, lines)]
    for record in records:
        if crash := run_record(record, python):
            request = CrashRequest(record["source"], "python", crash=crash)
            key = request.run(lambda _: Report()).diagnostics[0].key
            key_counts[key] += 1
            unexplained[crash.message] += key.endswith(".other")
    for text, count in [*key_counts.most_common(), *(+unexplained).most_common()]:
        print(f"{count:5} {text}")
    share = 1 - unexplained.total() / key_counts.total()
    print(f"{key_counts.total()} of {len(records)} programs crashed; {share:.1%} are explained.")


if __name__ == "__main__":
    main(*sys.argv[1:])
