"""The benchmark's programs: read from a directory or data set, or generated to a given length."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from unstuck.languages import LANGUAGE_BY_SUFFIX

SAMPLES_DIRECTORY = Path(__file__).parents[2] / "samples"
LANGUAGE_NAMES = {"c": "C", "cpp": "C++", "python": "Python"}
VALID_SOURCES = {
    "c": '#include <stdio.h>\nint main(void) { puts("valid"); }\n',
    "cpp": '#include <iostream>\nint main() { std::cout << "valid"; }\n',
    "python": 'print("valid")\n',
}

_SUFFIXES = {language: suffix for suffix, language in reversed(LANGUAGE_BY_SUFFIX.items())}
_C_FUNCTION = """\
int score_NUMBER(int count, int limit)
{
    int total = NUMBER;
    for (int step = 0; step < count; step++) {
        if (step % 2 == 0 && total < limit)
            total += step * 3;
    }
    return total;
}

"""
_PYTHON_FUNCTION = """\
def score_NUMBER(count, limit):
    total = NUMBER
    for step in range(count):
        if step % 2 == 0 and total < limit:
            total += step * 3
    print(total, "of", limit)
    values = [total, limit]
    return max(values)


"""
_FUNCTIONS = {"c": _C_FUNCTION, "python": _PYTHON_FUNCTION}


class Program(NamedTuple):
    language: str
    source: str

    def write(self, directory: Path, stem: object) -> Path:
        path = directory / f"{stem}{_SUFFIXES[self.language]}"
        path.write_text(self.source, encoding="utf-8", newline="")
        return path


def read_programs(path: Path) -> Iterator[Program]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.suffix in LANGUAGE_BY_SUFFIX:
                yield Program(LANGUAGE_BY_SUFFIX[file.suffix], file.read_text(encoding="utf-8"))
    else:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                yield Program(record["language"], record["source"])


def generate_functions(language: str, line_count: int) -> list[str]:
    """Return valid functions with `line_count` lines in total."""
    function = _FUNCTIONS[language]
    return [function.replace("NUMBER", str(n)) for n in range(line_count // function.count("\n"))]


def pad_program(program: Program, line_count: int) -> Program:
    """Surround `program` with valid functions. Its leading includes stay at the top."""
    includes = re.match(r"(?:\s*#include.*\n)*", program.source)[0]
    functions = generate_functions(program.language, line_count)
    functions.insert(len(functions) // 2, program.source[len(includes) :] + "\n\n")
    return program._replace(source=includes + "".join(functions))
