"""End-to-end tests of repairs, with the real compilers and models."""

import pytest

from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.text.edits import apply_edits
from unstuck.text.lines import LineIndex

ANALYZER = Analyzer()
C_PROGRAM = """#include <stdio.h>

int twice(int value) {
    return 2 * value;
}

int main(void) {
    int marks[4], best = 0, k;
    for (k = 0; k < 4; k++) {
        scanf("%d", &marks[k]);
        if (marks[k] > best) {
            best = marks[k];
        }
    }
    if (best % 2 == 0) {
        printf("Even: %d\\n", twice(best));
    } else {
        printf("Odd\\n");
    }
    return 0;
}
"""
PYTHON_PROGRAM = """def grade(points, bonus):
    total = points + bonus
    if total == 100 and bonus > 0:
        return "full marks"
    elif total >= 50:
        return "pass"
    return "fail"


scores = [40, 72, 95]
seen = 0
for score in scores:
    seen += 1  # one more pupil
    print(grade(score, len(scores)))
print("Graded", seen)
"""
PROGRAMS = {"c": C_PROGRAM, "python": PYTHON_PROGRAM}


def inject_errors(language, *replacements):
    source = PROGRAMS[language]
    for correct, incorrect in replacements:
        assert source.count(correct) == 1
        source = source.replace(correct, incorrect)
    return source


def analyze_source(language, source):
    return ANALYZER.analyze(Request(source, language))


def get_repaired_sources(language, source):
    return [
        apply_edits(source, repair.edits) for repair in analyze_source(language, source).repairs
    ]


def get_diagnostic_line(source, diagnostic):
    lines = LineIndex(source)
    return lines[lines.get_line_index(diagnostic.start)].strip()


@pytest.mark.parametrize(
    ("language", "correct", "incorrect"),
    [
        ("c", "best = marks[k];", "best = marks[k]"),
        ("c", '"%d", &marks', '"%d" &marks'),
        ("c", "twice(best));", "twice(best);"),
        ("c", "% 2 == 0", "% 2 = 0"),
        ("c", "k = 0; k < 4; k++", "k = 0, k < 4, k++"),
        ("c", "return 0", "retrun 0"),
        ("c", "best = marks[k]", "best = mraks[k]"),
        ("c", 'printf("Odd', 'prinf("Odd'),
        ("c", 'Odd\\n"', "Odd\\n"),
        ("c", '"Odd\\n"', "“Odd\\n”"),
        ("c", "<stdio.h>", "<stdoi.h>"),
        ("c", "for (k", "while (k"),
        ("c", '%d\\n", twice(best))', '%d", twice(best)\\n)'),
        ("c", "if (marks[k] > best) {", "if (marks[k] > best)"),
        ("c", "marks[k];\n        }\n", "marks[k];\n"),
        ("c", "value;\n}\n", "value;\n"),
        ("c", "int main(void) {\n", ""),
        ("python", "in scores:", "in scores"),
        ("python", "total == 100", "total = 100"),
        ("python", "len(scores)))", "len(scores))"),
        ("python", "[40, 72, 95]", "[40, 72 95]"),
        ("python", "[40, 72, 95]", "[40, 72, 95)"),
        ("python", '"Graded", seen', '"Graded, seen'),
        ("python", '"pass"', "“pass”"),
        ("python", "def grade", "dfe grade"),
        ("python", "elif", "else if"),
        ("python", "100 and bonus", "100 && bonus"),
        ("python", "seen += 1", "seen++"),
        ("python", "# one more", "// one more"),
        ("python", 'print("Graded", seen)', 'print "Graded", seen'),
        ("python", "seen = 0", ">>> seen = 0"),
        ("python", '        return "pass"', '    return "pass"'),
        ("python", "seen = 0", "  seen = 0"),
        ("python", "    elif", "   elif"),
        ("python", "total = points + bonus", "points + bonus = total"),
    ],
)
def test_first_repair_restores_original_program(language, correct, incorrect):
    assert (
        get_repaired_sources(language, inject_errors(language, (correct, incorrect)))[0]
        == PROGRAMS[language]
    )


@pytest.mark.parametrize(
    ("language", "replacements"),
    [
        ("c", [("2 * value;", "2 * value"), ("twice(best));", "twice(best);"), ("== 0", "= 0")]),
        ("python", [("bonus):", "bonus)"), ("elif", "else if"), ("scores)))", "scores))")]),
    ],
)
def test_multiple_errors_get_one_repair_and_individual_fixes(language, replacements):
    source = inject_errors(language, *replacements)
    report = analyze_source(language, source)
    assert apply_edits(source, report.repairs[0].edits) == PROGRAMS[language]
    assert apply_edits(source, report.diagnostics[0].fixes[0].edits) == inject_errors(
        language, *replacements[1:]
    )
    assert len(report.diagnostics) == len(replacements)


PYTHON_PREAMBLE = "name = input()\nage = int(input())\n"


@pytest.mark.parametrize(
    ("incorrect", "correct"),
    [
        ("for n in range(1..1000):\n    pass", "for n in range(1, 1000):\n    pass"),
        ("for n in 1..100:\n    pass", "for n in range(1, 101):\n    pass"),
        ("for n = 1 to age:\n    pass", "for n in range(1, age + 1):\n    pass"),
        ("digits = [0..9]", "digits = list(range(0, 10))"),
        ("repeat 4 times:\n    pass", "for _ in range(4):\n    pass"),
        ("if age is less than or equal to 9:\n    pass", "if age <= 9:\n    pass"),
        ('while name not = "":\n    pass', 'while name != "":\n    pass'),
        ("if age not 0:\n    pass", "if age != 0:\n    pass"),
        ("if age > 1,000:\n    pass", "if age > 1000:\n    pass"),
        ("price = 1,050,000", "price = 1050000"),
        ("area = age²", "area = age ** 2"),
        ("area = age x age", "area = age * age"),
        ("area = 1 / (2age)", "area = 1 / (2 * age)"),
        ("twice = lambda n: return n * 2", "twice = lambda n: n * 2"),
        ("age - = 1", "age -= 1"),
        ('int(size) = input("Size? ")', 'size = int(input("Size? "))'),
        ("size = intinput())", "size = int(input())"),
        ('Print "Bye"', 'print("Bye")'),
        ("from turtle import", "from turtle import *"),
        ("my age = 3\nprint(my age)", "my_age = 3\nprint(my_age)"),
        ("def say hi():\n    pass\nsay hi()", "def say_hi():\n    pass\nsay_hi()"),
        ('print("You are" age "now")', 'print("You are", age, "now")'),
        ('print("Size:", len(name) "letters")', 'print("Size:", len(name), "letters")'),
        ('print("Hi " name "!")', 'print("Hi " + name + "!")'),
        ('print("Age: " str(age))', 'print("Age: " + str(age))'),
        ('print("Age: %d" age)', 'print("Age: %d" % age)'),
        ('print("Age: {}"format(age))', 'print("Age: {}".format(age))'),
        ("print('It's late')", """print("It's late")"""),
        ("print(name + ''s turn')", """print(name + "'s turn")"""),
        ('print("Welcome home', 'print("Welcome home")'),
        ('print("Welcome home)"', 'print("Welcome home")'),
        ('print(" / \\")', 'print(" / \\\\")'),
        ('print(f"Hi {name)")', 'print(f"Hi {name}")'),
        ("print(#ffcc00)", 'print("#ffcc00")'),
        ("name.split(,)", 'name.split(",")'),
        ("if name == +:\n    pass", 'if name == "+":\n    pass'),
        ("if age:\n    pass\nelse():\n    pass", "if age:\n    pass\nelse:\n    pass"),
        (
            "if age:\n    pass\nelse: age < 0\n    pass",
            "if age:\n    pass\nelif age < 0:\n    pass",
        ),
        (
            "if age < 5:\n    pass\nelif < 9:\n    pass",
            "if age < 5:\n    pass\nelif age < 9:\n    pass",
        ),
        (
            "class A:\n    def f:\n        self.n = 1",
            "class A:\n    def f(self):\n        self.n = 1",
        ),
        (
            "while age:\n    if name:\n        break\n        else:\n            age -= 1",
            "while age:\n    if name:\n        break\n    else:\n        age -= 1",
        ),
        (
            "class A:\n    def f(self):\n        pass\n     def g(self):\n        pass",
            "class A:\n    def f(self):\n        pass\n    def g(self):\n        pass",
        ),
    ],
)
def test_unambiguous_beginner_error_gets_preferred_fix_and_cause(incorrect, correct):
    source = f"{PYTHON_PREAMBLE}{incorrect}\n"
    report = analyze_source("python", source)
    assert apply_edits(source, report.repairs[0].edits) == f"{PYTHON_PREAMBLE}{correct}\n"
    assert report.repairs[0].preferred
    assert ".causes." in report.diagnostics[0].key


@pytest.mark.parametrize(
    "incorrect",
    [
        "for n in range(3):\nprint(n)\nprint(age)",
        "def (age):\n    pass",
        "celsius = (age - 32 * 5 / 9",
        "marks = [1, 2]\nif marks[age] > marks[age + 1:\n    pass",
        "if age > 9:\n    age = 9\nprint(age)\nprint(name)\nelif name:\n    pass",
    ],
)
def test_ambiguous_error_has_no_preferred_repair(incorrect):
    repairs = analyze_source("python", f"{PYTHON_PREAMBLE}{incorrect}\n").repairs
    assert repairs and not any(repair.preferred for repair in repairs)


@pytest.mark.parametrize(("incorrect", "correct"), [("1..5", "range(1, 6)"), ("1.2.3", '"1.2.3"')])
def test_dotted_numbers_are_not_split_or_truncated(incorrect, correct):
    assert get_repaired_sources("python", f"same = size == {incorrect}\n") == [
        f"same = size == {correct}\n"
    ]


def test_line_between_indent_levels_stays_in_loop():
    source = "for n in range(3):\n    if n:\n        n = 0\n      print(n)\nprint(1)\n"
    assert "\nprint(n)" not in get_repaired_sources("python", source)[0]


def test_line_between_indent_levels_with_second_error_is_repaired():
    source = "for n in range(3):\n    print(n)\n  print('n:' n)\n"
    assert get_repaired_sources("python", source)[0].endswith("print('n:', n)\n")


def test_repeated_undeclared_name_gets_one_diagnostic():
    source = inject_errors("c", ("best = 0, k;", "best = 0;"))
    [diagnostic] = analyze_source("c", source).diagnostics
    assert diagnostic.fixes[0].title.startswith("Declare `int k`")
    assert get_diagnostic_line(source, diagnostic).startswith("for (k = 0")
    assert len(diagnostic.compiler_messages) > 4


def test_extra_brace_is_reported_at_brace_not_at_compiler_position():
    source = inject_errors("c", ("best = 0, k;\n", "best = 0, k;\n    }\n"))
    report = analyze_source("c", source)
    assert apply_edits(source, report.repairs[0].edits) == C_PROGRAM
    assert get_diagnostic_line(source, report.diagnostics[0]) == "}"
    assert report.diagnostics[0].start < report.diagnostics[0].compiler_messages[0].start


def test_later_fix_title_uses_original_line_numbers():
    source = "#include <stdio.h>\nint main(void) {\n    int n = INT_MAX;\n    return n;\n}\n}\n"
    _, second_diagnostic = analyze_source("c", source).diagnostics
    assert second_diagnostic.fixes[0].title.endswith("line 6")


def test_unfixable_error_does_not_block_later_fix():
    source = inject_errors("c", ("return 2 * value;", "break;"), ('Odd\\n");', 'Odd\\n")'))
    report = analyze_source("c", source)
    assert apply_edits(source, report.diagnostics[1].fixes[0].edits) == inject_errors(
        "c", ("return 2 * value;", "break;")
    )


def test_undefined_function_is_error_without_fix():
    report = analyze_source("c", inject_errors("c", ("twice(best)", "fibonacci(best)")))
    assert [(d.severity, d.fixes) for d in report.diagnostics] == [("error", ())]
    assert not report.repairs


def test_missing_library_header_is_warning_with_fix():
    source = inject_errors("c", ("twice(best)", "abs(best)"))
    [diagnostic] = analyze_source("c", source).diagnostics
    assert diagnostic.severity == "warning"
    assert apply_edits(source, diagnostic.fixes[0].edits).startswith(
        "#include <stdio.h>\n#include <stdlib.h>\n"
    )


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "add (all of) the numbers = in the list and then [we print that\n"),
        ("c", "int main(void) {\n    int n = 1;\n    if (n > 0)\n}\n"),
        ("c", "int main(void) {\n    break;\n}\n"),
    ],
)
def test_no_fix_is_preferred_if_only_implausible_edits_compile(language, source):
    report = analyze_source(language, source)
    assert report.diagnostics[0].explanation
    assert not any(fix.preferred for fix in (*report.repairs, *report.diagnostics[0].fixes))
    assert not any("if (n > 0);" in fixed for fixed in get_repaired_sources(language, source))


def test_empty_vla_initializer_is_error_as_in_gcc_12():
    fixed = "int main(void) {\n    int n = 3, seen[n], none[2] = {};\n    return n;\n}\n"
    assert not analyze_source("c", fixed).diagnostics
    zeroed = fixed.replace("    return", "    memset(seen, 0, sizeof(seen));\n    return")
    repaired = get_repaired_sources("c", fixed.replace("[n]", "[n] = {}"))
    assert f"#include <string.h>\n{zeroed}" in repaired


@pytest.mark.parametrize(
    ("correct", "incorrect"),
    [
        ("twice(int value)", "twice(int value, times)"),
        ("return 2 * value;", "if (value) // big\n        int half = value / 2;\n    return 2;"),
    ],
)
def test_construct_rejected_only_by_gcc_is_error(correct, incorrect):
    source = inject_errors("c", (correct, incorrect)).replace("twice(best)", "best")
    assert [diagnostic.severity for diagnostic in analyze_source("c", source).diagnostics] == [
        "error"
    ]


@pytest.mark.parametrize(
    "source",
    [
        "int main(void) {\n    while (1) {\n        if (1) {\n            return 0;\n",
        "int main(void) {\n    k = 0;\n" + "    k++;\n    n = k;\n" * 40 + "}\n",
    ],
)
def test_repeated_error_is_repaired(source):
    assert not analyze_source("c", get_repaired_sources("c", source)[0]).diagnostics


def test_first_example_shows_same_change_as_fix():
    [diagnostic] = analyze_source("c", inject_errors("c", ("% 2 == 0", "% 2 = 0"))).diagnostics
    example = diagnostic.examples[0]
    assert [example.after[start:end] for start, end in example.added] == ["=="]


def test_overindented_line_is_aligned_with_regular_body():
    source = 'def greet(name):\n    text = "Hello, " + name\n     print(text)\n\n\ngreet("world")\n'
    assert get_repaired_sources("python", source)[0] == source.replace("     print", "    print")
