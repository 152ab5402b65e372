"""A preferred fix preserves every value, operand and grouping, and does not raise when it runs."""

import pytest

from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.languages.python.type_errors import always_raises
from unstuck.text.edits import apply_edits

ANALYZER = Analyzer()
C_TEMPLATE = (
    "int main(void) {\n    double x = 2, r = 3;\n    int n = 1;\n    BODY\n    return 0;\n}\n"
)
TEMPLATES = {
    "python": "from turtle import *\nx = 2\nn = 3\ntext = 'a'\nBODY\n",
    "c": C_TEMPLATE,
    "cpp": C_TEMPLATE,
}


def create_program(body, language):
    return TEMPLATES[language].replace("BODY", body)


def get_repairs(body, language="python"):
    source = create_program(body, language)
    report = ANALYZER.analyze(Request(source, language))
    assert report.diagnostics
    return [(apply_edits(source, repair.edits), repair.preferred) for repair in report.repairs]


def assert_preferred(body, expected, language="python"):
    assert get_repairs(body, language)[0] == (create_program(expected, language), True)


def assert_none_preferred(body, language="python"):
    assert [text for text, preferred in get_repairs(body, language) if preferred] == []


@pytest.mark.parametrize(
    ("language", "body", "expected"),
    [
        ("python", "y = x / 2pi", "y = x / (2 * pi)"),
        ("python", "y = x % 2n", "y = x % (2 * n)"),
        ("python", "y = x**2n", "y = x**(2 * n)"),
        ("python", "y = x / -2n", "y = x / -(2 * n)"),
        ("python", "y = x / 2n**2 + 1", "y = x / (2 * n**2) + 1"),
        ("python", "y = 3x + 2n", "y = 3 * x + 2 * n"),
        ("python", "y = x + n > 0 and < 9", "y = x + n > 0 and x + n < 9"),
        ("c", "x = x / 2r;", "x = x / (2 * r);"),
        ("c", "x = x / 2(r + 1);", "x = x / (2 * (r + 1));"),
        ("c", "n = n + x > 0 && < 9;", "n = n + x > 0 && n + x < 9;"),
        ("cpp", "x = x / 2r;", "x = x / (2 * r);"),
    ],
)
def test_expansion_preserves_grouping(language, body, expected):
    assert_preferred(body, expected, language)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = 12,07", "y = 12.07"),
        ("y = float(0,025)", "y = float(0.025)"),
        ("y = x * (1 + 0,03)", "y = x * (1 + 0.03)"),
        ("if x > 2,5:\n    pass", "if x > 2.5:\n    pass"),
        ("y = 1,050,000", "y = 1050000"),
        ("y = date(2020,01,05)", "y = date(2020,1,5)"),
    ],
)
def test_comma_between_digits_preserves_value(body, expected):
    assert_preferred(body, expected)


@pytest.mark.parametrize(
    "body",
    [
        "y = 1,050",
        "y = time(9,05)",
        "h, m = 9,05",
        "y = 1/2x",
        "y = x + n n",
        "y = sin(x) cos(x)",
        "if (x > 0 n > 0):\n    pass",
        "while x:\n\tx -= 1\n   print(x)",
        'print("Hello there.upper()',
        "y = sorted([], key=lambda (a, b): a)",
    ],
)
def test_ambiguous_code_has_no_preferred_fix(body):
    assert_none_preferred(body)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("circle(40)right(90)", "circle(40)\nright(90)"),
        ("circle(40) right(90) left(5)", "circle(40)\nright(90)\nleft(5)"),
        ("pen.up() pen.down()", "pen.up()\npen.down()"),
        ("a = 1 b = 2", "a = 1\nb = 2"),
        ("if x:\n    print(x) print(n)", "if x:\n    print(x)\n    print(n)"),
    ],
)
def test_statements_on_one_line_are_split(body, expected):
    assert_preferred(body, expected)


def test_method_call_is_not_split():
    expected = create_program('y = input("a").lower()', "python")
    assert get_repairs('y = input("a")lower()')[0][0] == expected


@pytest.mark.parametrize(
    ("language", "body"),
    [
        *(
            ("python", body)
            for body in (
                "if (3 <):\n    pass",
                "if n < 0 or :\n    pass",
                "y = x *",
                "y = / 2",
                "print(x, n -)",
                "print(5 +)",
                "y = [1, , 3]",
                "y = text[]",
                "y = n! / 2",
                "y = x +\nabs(n)",
            )
        ),
        *(
            (language, body)
            for language in ("c", "cpp")
            for body in ("if (n <) x = 1;", "if (n < 0 || ) x = 1;", "x = ;", "x = r * ;")
        ),
    ],
)
def test_missing_operand_has_no_preferred_fix(language, body):
    assert_none_preferred(body, language)


@pytest.mark.parametrize("body", ["y =", "y +=", "y =\nprint(x)", "y =\nz = 1"])
def test_missing_value_is_not_invented(body):
    assert get_repairs(body) == []


@pytest.mark.parametrize(
    "body", ['print["Done"]]', "print(text).lower))", "print(round((x, 2))", 'print(x)"km"']
)
def test_fix_that_raises_is_not_preferred(body):
    for source, preferred in get_repairs(body):
        if preferred:
            exec(source.removeprefix("from turtle import *"), {})


@pytest.mark.parametrize(
    "line",
    [
        'print["a"]',
        "print(1).lower()",
        'print(1) + "a"',
        'print("a" + 5)',
        "round((1.5, 2))",
        "round(1.5, 2, 3)",
        'round("1.5")',
        "float(0, 5)",
        "int([1])",
        "y = 2(3)",
        "y = 3 / (1, 2)",
        'y = "a".size',
        "if len(5) > 0:\n pass",
    ],
)
def test_always_raises_agrees_with_interpreter(line):
    assert always_raises(line.partition("\n")[0], ())
    with pytest.raises((TypeError, AttributeError)):
        exec(line, {})


@pytest.mark.parametrize(
    "line",
    [
        'print("-" * 3 + str(1))',
        'int("ff", 16)',
        "round(2.5, 1) + 1",
        "[1, 2][1] + [3][0:][0]",
        '"%d" % 3',
        "str.upper('a')",
        "int.from_bytes(b'a')",
        "range(1, 5, 2)[-1] / len([])**0",
        "float(1).is_integer()",
        "print(*[1, 2], sep='')",
        "y = 1 / (2 - 1)",
        "y: int | None = None",
    ],
)
def test_valid_line_does_not_raise(line):
    assert not always_raises(line, ())
    exec(line, {})


def test_shadowed_builtin_is_unknown():
    assert not always_raises("input[0]", {"input"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('y = """1. Add\n2. Stop\nprint(y)', 'y = """1. Add\n2. Stop"""\nprint(y)'),
        ('y = """Dear\nName: Ada\nBye\n\nz = 1', 'y = """Dear\nName: Ada\nBye"""\n\nz = 1'),
        ('print("""\nGo on\nStop)\nz = 1', 'print("""\nGo on\nStop""")\nz = 1'),
        ('y = """one line\nprint(y)', 'y = """one line"""\nprint(y)'),
    ],
)
def test_triple_quotes_close_before_next_statement(body, expected):
    assert_preferred(body, expected)


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("{x:.2f", "{x:.2f}"),
        ("{x:>8,.2f kg and {n}", "{x:>8,.2f} kg and {n}"),
        ("{len(text) letters", "{len(text)} letters"),
        ("{x!r", "{x!r}"),
        ("{x: done", "{x}: done"),
        ("({x)", "({x})"),
        ("{x)", "{x}"),
    ],
)
def test_replacement_field_is_closed(field, expected):
    assert_preferred(f'print(f"{field}")', f'print(f"{expected}")')


def test_spaced_power_operator_is_joined():
    assert_preferred("y = x * * 2", "y = x ** 2")


def test_subtraction_is_not_joined_into_a_name():
    assert not any("_" in source for source, preferred in get_repairs("y = a 1 - a 2") if preferred)
