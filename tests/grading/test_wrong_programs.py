"""A wrong program never gets full marks without a flag. The assignment: the largest of three."""

from pathlib import Path

import pytest

from command_line import run_json_command, write_files
from unstuck.grading.profiling import ProfileTask

TEMPLATES = {
    "c": "#include <stdio.h>\nint main(void) {{\n    int a, b, c;\n"
    '    scanf("%d %d %d", &a, &b, &c);\n    {}\n    printf("%d\\n", max);\n    return 0;\n}}\n',
    "cpp": "#include <iostream>\nusing std::cin;\nint main() {{\n    int a, b, c;\n"
    "    cin >> a >> b >> c;\n    {}\n    std::cout << max << std::endl;\n}}\n",
    "py": "a = int(input())\nb = int(input())\nc = int(input())\n{}\nprint(max)\n",
}
C_RUNNING_MAXIMUM = "int max = a;\nif (b > max) max = b;\nif (c > max) max = c;"
PYTHON_RUNNING_MAXIMUM = "max = a\nif b > max:\n    max = b\nif c > max:\n    max = c"
# Each entry has the statements for C and C++, and those for Python.
MARKED = {
    "running": (C_RUNNING_MAXIMUM, PYTHON_RUNNING_MAXIMUM),
    "conjunctions": (
        "int max;\nif (a >= b && a >= c) max = a; else if (b >= c) max = b; else max = c;",
        "if a >= b and a >= c:\n    max = a\nelif b >= c:\n    max = b\nelse:\n    max = c",
    ),
    "reversed": (
        "int max = c;\nif (max < b) max = b;\nif (max < a) max = a;",
        "max = c\nif max < b:\n    max = b\nif max < a:\n    max = a",
    ),
}
CORRECT = {
    "conditional": (
        "int max = a > b ? (a > c ? a : c) : (b > c ? b : c);",
        "max = (a if a > c else c) if a > b else (b if b > c else c)",
    ),
    "swapping": (
        "if (a > b) { int t = a; a = b; b = t; }\nint max = b < c ? c : b;",
        "if a > b:\n    a, b = b, a\nmax = c if b < c else b",
    ),
    "nested": (
        "int max;\nif (a <= b) { if (b <= c) max = c; else max = b; } else max = c > a ? c : a;",
        "max = max(a, max(b, c))",
    ),
}
WRONG = {
    "sum": ("int max = a + b + c;", "max = a + b + c"),
    "minimum": (C_RUNNING_MAXIMUM.replace(">", "<"), PYTHON_RUNNING_MAXIMUM.replace(">", "<")),
    "first": (C_RUNNING_MAXIMUM + "\nmax = a;", PYTHON_RUNNING_MAXIMUM + "\nmax = a"),
    "constant": (C_RUNNING_MAXIMUM + "\nmax = 3;", PYTHON_RUNNING_MAXIMUM + "\nmax = 3"),
    "hard_coded": (
        "int max = 0;\nif (a == 1) max = 3;\nif (a == 6) max = 6;",
        "max = 0\nif a == 1:\n    max = 3\nif a == 6:\n    max = 6",
    ),
    "endless": (
        C_RUNNING_MAXIMUM + "\nwhile (1) {}",
        PYTHON_RUNNING_MAXIMUM + "\nwhile True:\n    pass",
    ),
    "endless_if_positive": (
        C_RUNNING_MAXIMUM + "\nwhile (a > 0) b++;",
        PYTHON_RUNNING_MAXIMUM + "\nwhile a > 0:\n    b += 1",
    ),
    "empty_if": (
        C_RUNNING_MAXIMUM.replace("(b > max)", "(b > max);"),
        PYTHON_RUNNING_MAXIMUM.replace("    max = b", "    pass\nmax = b"),
    ),
    "ties": (
        "int max = c;\nif (a > b && a > c) max = a;\nif (b > a && b > c) max = b;",
        "max = c\nif a > b and a > c:\n    max = a\nif b > a and b > c:\n    max = b",
    ),
}
SCANF = 'scanf("%d %d %d", &a, &b, &c);'
INPUT_MISTAKES = {
    "c": ("&", ""),
    "cpp": ("cin >> a >> b >> c;", SCANF.replace("&", "")),
    "py": ("int(input())", "input()"),
}


def create_files(suffix):
    sources = {
        name: TEMPLATES[suffix].format(statements[suffix == "py"])
        for name, statements in (MARKED | CORRECT | WRONG).items()
    }
    sources["input_mistake"] = sources["running"].replace(*INPUT_MISTAKES[suffix])
    label = ("print(", 'print("Largest:", ') if suffix == "py" else ("return 0;", 'puts("Done");')
    label = ("<< max", '<< "Largest: " << max') if suffix == "cpp" else label
    sources |= {f"labelled_{name}": sources[name].replace(*label) for name in MARKED}
    if suffix == "cpp":
        sources = {name: "#include <cstdio>\n" + text for name, text in sources.items()}
    rows = [f"{name}.{suffix},100\nlabelled_{name}.{suffix},40\n" for name in MARKED]
    files = {f"work/{name}.{suffix}": text for name, text in sources.items()}
    return files | {"marks.csv": "file,mark\n" + "".join(rows)}


@pytest.fixture(scope="module", params=["c", "cpp", "py"])
def results(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("class")
    write_files(directory, create_files(request.param))
    status, lines = run_json_command(directory, "grade", "work", "--marks", "marks.csv")
    assert status == 0
    return {Path(line["path"]).stem: line for line in lines}


@pytest.mark.parametrize("name", [*WRONG, "input_mistake"])
def test_wrong_program_is_flagged(results, name):
    assert results[name]["needs_review"]


@pytest.mark.parametrize("name", CORRECT)
def test_correct_program_in_another_style_gets_full_marks_without_a_flag(results, name):
    assert (results[name]["mark"], results[name]["reasons"]) == (100, [])


def test_the_reason_names_the_cause(results):
    assert "It has an endless loop." in results["endless"]["reasons"]
    reasons = " ".join(results["input_mistake"]["reasons"])
    is_python = results["input_mistake"]["path"].endswith(".py")
    assert ("computes its output" if is_python else "format mismatch") in reasons


@pytest.mark.parametrize(
    ("suffix", "old", "new", "warning"),
    [
        ("c", "int main(void)", "main()", None),
        ("c", "<stdio.h>", "<stdio.h>\n#include <conio.h>", None),
        ("c", "(b > max)", "(b > max);", "empty if"),
        ("py", "input", "raw_input", None),
        ("py", "print(max)", "print('' + max)", "invalid concatenation"),
    ],
)
def test_only_semantic_warnings_count(suffix, old, new, warning):
    text = create_files(suffix)[f"work/running.{suffix}"].replace(old, new)
    profile = ProfileTask(text, {"py": "python"}.get(suffix, suffix)).run(analyze=None)
    assert (profile.error, profile.warnings) == ("", {warning} - {None})
