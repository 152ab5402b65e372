"""The first repair and the explanation for each kind of beginner's syntax error in Python."""

import random

import pytest

from command_line import run_command, write_files
from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages import load_language
from unstuck.languages.project import Project
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits

ANALYZER = Analyzer()
MUTATION_COUNT = 10
PRELUDE = "from math import *\na = 2\nb = 3\nnum1 = 4\ntext = 'ab'\n"


def analyze_body(body):
    return ANALYZER.analyze(Request(f"{PRELUDE}{body}\n", "python"))


def get_repairs(body):
    """Return the body after each repair, and whether that repair is preferred."""
    return [
        (apply_edits(f"{PRELUDE}{body}\n", fix.edits).removeprefix(PRELUDE)[:-1], fix.preferred)
        for fix in analyze_body(body).repairs
    ]


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        ("elif a > 1:\n    b = 1\nelse:\n    b = 2", "if a > 1:\n    b = 1\nelse:\n    b = 2"),
        ("if a:\n    elif b:\n        b = 1", "if a:\n    if b:\n        b = 1"),
        ("if a:\n    b = 1\nelif:\n    b = 2", "if a:\n    b = 1\nelse:\n    b = 2"),
        ("for range(3):\n    print(k)", "for k in range(3):\n    print(k)"),
        ("c = 2(a + 1) + 3a", "c = 2 * (a + 1) + 3 * a"),
        ("c = (a + b)(a - b) + (a + 1)b", "c = (a + b) * (a - b) + (a + 1) * b"),
        ("c = 2 pi a", "c = 2 * pi * a"),
        ("print(20x35)", "print(20*35)"),
        ("c = a! / (a - b)!", "c = factorial(a) / factorial(a - b)"),
        ("c = a***2", "c = a**2"),
        ("print(a ÷ 2)", "print(a / 2)"),
        ("1 = c", "c = 1"),
        ("print(num 1 + num 1)", "print(num1 + num1)"),
        ("total_ price = 1", "total_price = 1"),
        ("my-name = 1\nprint(my-name)", "my_name = 1\nprint(my_name)"),
        ("print(round a, 2)", "print(round(a, 2))"),
        ("print(sqrt 16, a)", "print(sqrt(16), a)"),
        ('print(text.startswith"a")', 'print(text.startswith("a"))'),
        ('print(text.upper"")', "print(text.upper())"),
        ('print(.upper"a")', 'print("a".upper())'),
        ("print(.lower(text))", "print(text.lower())"),
        ("print(max[c for c in text], a)", "print(max(c for c in text), a)"),
        ("n = len[c for c in text]", "n = len([c for c in text])"),
        ("n = int(input() + 1", "n = int(input()) + 1"),
        ('print("a: " + str(a + " m")', 'print("a: " + str(a) + " m")'),
        ("if (abs(a - b < 0.1):\n    b = 1", "if (abs(a - b) < 0.1):\n    b = 1"),
        ("n = input(Your name: )", 'n = input("Your name: ")'),
        ('n = int(import("n: "))', 'n = int(input("n: "))'),
        ("n = ['a', ''word]", "n = ['a', 'word']"),
        (r'f = open("C:\data\" + text)', r'f = open("C:\\data\\" + text)'),
        (r'f = open("C:\data\" + "a")', r'f = open("C:\\data\\" + "a")'),
        ("d = {'a': 1, 2, 'b': 3}", "d = {'a': [1, 2], 'b': 3}"),
        ("d = [1, 2],\n    [3, 4]]", "d = [[1, 2],\n    [3, 4]]"),
        ("d = [[1, 2], [3, 4, [5, 6]]", "d = [[1, 2], [3, 4], [5, 6]]"),
        ("from numpy import", "from numpy import *"),
        ("import sqrt from math", "from math import sqrt"),
        ("global a", ""),
        ("Child(Parent):\n    pass", "class Child(Parent):\n    pass"),
        ("def App(tk.Frame):\n    pass", "class App(tk.Frame):\n    pass"),
        ("print(Enter a number)", 'print("Enter a number")'),
        ('print("Hi " + text + !)', 'print("Hi " + text + "!")'),
        ('print(f "Hi {text}")', 'print(f"Hi {text}")'),
        ('print("Sum:", a:.2f)', 'print("Sum:", f"{a:.2f}")'),
        ('print("{}".format a)', 'print("{}".format(a))'),
        ("found = 'a' is not in text", "found = 'a' not in text"),
        ("if a mod 2 == 0:\n    b = 1", "if a % 2 == 0:\n    b = 1"),
        ("if a:\n    b = 1\nElif b:\n    b = 2", "if a:\n    b = 1\nelif b:\n    b = 2"),
        ("if a:\n    b = 1\notherwise:\n    b = 2", "if a:\n    b = 1\nelse:\n    b = 2"),
        (
            "switch (a) {\n  case 1:\n    b = 1\n    break\n  default:\n    b = 2\n}",
            "match (a):\n  case 1:\n    b = 1\n  case _:\n    b = 2",
        ),
    ],
)
def test_only_reasonable_fix_is_preferred(broken, expected):
    assert get_repairs(broken)[0] == (expected, True)


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        ("if a > b:\n  a = 1\nelse a <= b:\n  a = 2", "if a > b:\n  a = 1\nelse:\n  a = 2"),
        ("if a or b > 0 a > 1:\n  a = 1", "if a or b > 0 or a > 1:\n  a = 1"),
        ("if a:\n  b = 1\nelse:", "if a:\n  b = 1"),
        ("if ()\nprint(a)", "print(a)"),
        ("if a between 1 and 4:\n  b = 1", "if 1 <= a <= 4:\n  b = 1"),
        ('print(a, "years old"!)', 'print(a, "years old!")'),
        ("c = 1/2a", "c = 1/2 * a"),
        ("tip = a * 15%", "tip = a * 15 / 100"),
        ('print(text.upper"a")', 'print(text.upper("a"))'),
        ("c = [1, 2, 3...]", "c = [1, 2, 3, ...]"),
        ("while a:\n  a -= 1\nb = 1\n  print(b)", "while a:\n  a -= 1\nb = 1\nprint(b)"),
    ],
)
def test_one_of_several_readings_is_first_but_not_preferred(broken, expected):
    assert get_repairs(broken)[0] == (expected, False)


def test_unindented_body_does_not_include_the_next_if():
    repaired, _ = get_repairs("while a:\n  if a:\n  b = 1\n  if b:\n    a = 0")[0]
    assert repaired == "while a:\n  if a:\n    b = 1\n  if b:\n    a = 0"


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        ("class = 3", "`class` is a keyword"),
        ("try = [1]", "`try` is a keyword"),
        ("for in text:\n    pass", "loop variable"),
        ("first name = input()", "cannot contain a space"),
        ("2nd = 1", "cannot start with a digit"),
        ("print(Enter a number)", "needs quotes"),
        ("def area(3, 4):\n    pass", "must be a name"),
        ("a + 1 = 5", "must be a variable"),
        ("print(text[])", "no index"),
        ("pip install pygame", "terminal"),
    ],
)
def test_message_names_the_cause(broken, expected):
    assert expected in analyze_body(broken).diagnostics[0].message


def test_runtime_warning_is_not_attributed_to_the_compiler(tmp_path):
    write_files(tmp_path, {"warning.py": "print(totl)\n", "error.py": "print(1\n"})
    warning, error = (
        run_command(tmp_path, "check", name).stdout for name in ("warning.py", "error.py")
    )
    assert "Found without running the program" in warning and "compiler" not in warning
    assert "The compiler says" in error


def test_rules_propose_valid_edits_for_damaged_fixtures():
    """Delete, repeat or truncate at random tokens of each fixture. No rule may raise."""
    language, rules, generator = load_language("python"), get_rules("python"), random.Random(1)
    rules = [rule for rule in rules if not rule.is_semantic]
    for fixture in (fixture for rule in rules for fixture in rule.fixtures):
        for _ in range(MUTATION_COUNT):
            source = fixture.before
            _, _, start, end = generator.choice(language.lexer.tokenize(source))
            prefix, suffix = source[:start], source[end:]
            source = generator.choice(
                [prefix + suffix, source[:end] + source[start:], prefix, suffix]
            )
            for error in get_errors(language.check_source(source, Project())):
                snapshot = Snapshot(language, source)
                edits = [
                    e for rule in rules for p in rule.propose(snapshot, error) for e in p.edits
                ]
                assert all(0 <= edit.start <= edit.end <= len(source) for edit in edits), source
