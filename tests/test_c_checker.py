"""C code on which libclang hangs, or disagrees with gcc."""

import pytest

from command_line import run_json_command, write_files

LINES_WITH_ERRORS = [
    "int f(int a) { return (::a); }",
    "int f(int a) { return sizeof( /* global */ ::a); }",
    "int f(int a) { return SECOND(0, ::a); }",
    "void f(void) { goto::check; }",
    "double side = 2, root = sqrt(side);",
    "int cells[(int)sqrt(9)];",
]
VALID_LINES = [
    "const double pi = 4 * atan(1.0), cube = pow(sqrt(2), 3);",
    'void f(int a) { __asm__("" :: "r"(a)); __asm__("" ::: "memory"); }',
]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    directory, lines = tmp_path_factory.mktemp("checker"), LINES_WITH_ERRORS + VALID_LINES
    preamble = "#include <math.h>\n#define SECOND(a, b) (b)\n"
    write_files(directory, {f"{i}.c": f"{preamble}{line}\n" for i, line in enumerate(lines)})
    return dict(zip(lines, run_json_command(directory, "check", ".")[1], strict=True))


@pytest.mark.parametrize("line", LINES_WITH_ERRORS + VALID_LINES)
def test_check_ends_with_the_verdict_of_gcc(records, line):
    assert not records[line].get("problem")
    assert bool(records[line]["diagnostics"]) == (line in LINES_WITH_ERRORS)
