"""Runs the real command, and defines the small programs that its tests share."""

import json
import os
import subprocess
import sys

from faulty_engine import FAULTY_WORKER_SCRIPT

VALID_C = (
    "#include <stdio.h>\n\nint main(void) {\n    int apples = 3;\n"
    '    printf("%d\\n", apples);\n    return 0;\n}\n'
)
BROKEN_C = VALID_C.replace("3;", "3")
VALID_PYTHON = "for count in range(3):\n    print(count)\n"
BROKEN_PYTHON = VALID_PYTHON.replace(":", "")

COMMAND = [sys.executable, "-m", "unstuck"]
FAULTY_COMMAND = [
    sys.executable,
    "-c",
    "import sys; from unstuck.workers import spawn; from unstuck.cli.main import main; "
    f"spawn.WORKER_SCRIPT = {FAULTY_WORKER_SCRIPT!r}; sys.exit(main())",
]


def write_files(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def run_command(directory, *arguments, command=COMMAND, **environment):
    base_environment = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    result = subprocess.run(
        [*command, *arguments],
        cwd=directory,
        env=base_environment | {"PYTHONIOENCODING": "utf-8"} | environment,
        capture_output=True,
        timeout=120,
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr
    return result


def run_json_command(directory, *arguments, **options):
    """Return the exit status and the parsed JSON lines."""
    result = run_command(directory, *arguments, "--format", "json", **options)
    return result.returncode, [json.loads(line) for line in result.stdout.splitlines()]
