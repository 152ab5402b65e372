"""No listed fix deletes what the learner wrote, invents a value or is improbable."""

import pytest

from unstuck import languages
from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.repair.candidate_filters import preserves_code
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks
from unstuck.text.edits import Edit, apply_edits

ANALYZER = Analyzer()
C_PREFIX = "int main(void) {\n    int age = 1, n = 2, marks[9];\n    "
CONTEXTS = {
    "python": ("age = 1\nn = 2\nmarks = [3]\n", "\n"),
    "c": (C_PREFIX, "\n    return 0;\n}\n"),
    "cpp": (C_PREFIX, "\n    return 0;\n}\n"),
}


def accepts_line(language, line, replacement):
    """Filter a proposal that replaces a whole line."""
    prefix, suffix = CONTEXTS[language]
    snapshot = Snapshot(languages.load_language(language), prefix + line + suffix)
    edit = Edit(len(prefix), len(prefix + line), replacement)
    return preserves_code(snapshot, compute_hunks(snapshot, [edit]))


def list_fixes(language, body):
    """Return the new body and the confidence of every repair and every quick fix."""
    prefix, suffix = CONTEXTS[language]
    source = prefix + body + suffix
    report = ANALYZER.analyze(Request(source, language))
    assert report.diagnostics
    fixes = [*report.repairs, *(fix for item in report.diagnostics for fix in item.fixes)]
    return {
        apply_edits(source, fix.edits).removeprefix(prefix).removesuffix(suffix): fix
        for fix in fixes
    }


@pytest.mark.parametrize(
    ("language", "line", "replacement"),
    [
        ("python", 'print("You are 18, or not)', 'print("You are 18, or not")'),
        ("python", "print(Enter a number, then wait)", 'print("Enter a number, then wait")'),
        ("python", "print(Hello, world!)", 'print("Hello, world!")'),
        ("python", 'print("Age:, age)', 'print("Age:", age)'),
        ("python", 'print("Age: {age})', 'print(f"Age: {age}")'),
        ("python", "else age > 3:", "elif age > 3:"),
        ("python", "else if age > 3:", "elif age > 3:"),
        ("python", "age * 2 + n / 4 = total", "total = age * 2 + n / 4"),
        ("python", "if !age && n:", "if not age and n:"),
        ("python", "if age =< 3:", "if age <= 3:"),
        ("python", "if age > 3 and < 9:", "if age > 3 and age < 9:"),
        ("python", "total = 2age", "total = 2 * age"),
        ("python", "total = 0,5 * n", "total = 0.5 * n"),
        ("python", "first name = 3", "first_name = 3"),
        ("python", "total = √n", "total = sqrt(n)"),
        ("python", "age++", "age += 1"),
        ("python", "print(age)x", "print(age)"),
        ("c", "total = age;", "int total = age;"),
        ("c", "int total;", "int total = 0;"),
        ("c", "printf(Enter a number);", 'printf("Enter a number");'),
        ("c", "printf('Enter a number');", 'printf("Enter a number");'),
        ("c", 'printf("total " n);', 'printf("total %d", n);'),
        ("c", 'scanf("%d, &n);', 'scanf("%d", &n);'),
        ("c", "n = agee;", "n = age;"),
        ("c", "forn = 0; n < 9; n++)", "for (n = 0; n < 9; n++)"),
        ("cpp", "cout >> age >> endl;", "cout << age << endl;"),
        ("cpp", "cout << age;", "std::cout << age;"),
    ],
)
def test_meant_fix_passes_filters(language, line, replacement):
    assert accepts_line(language, line, replacement)


@pytest.mark.parametrize(
    ("language", "line", "replacement"),
    [
        ("python", "total =", "total = 5236"),
        ("python", "total =", 'total = ""'),
        ("python", "total =", "total = None"),
        ("python", "total =", "total = age"),
        ("python", "total = 10 n", "total = 100 * n"),
        ("python", "name = input(", 'name = input("Your name: ")'),
        ("python", 'print("Good morning)', 'print("Good")'),
        ("python", 'print("Age:" age)', 'print("Age:")'),
        ("python", "if age <:", "if age:"),
        ("python", "if age <:", "if age < n:"),
        ("python", "if !age == 2:", "if age == 2:"),
        ("python", "if age % == 0:", "if age == 0:"),
        ("python", "else age > 3:", "else:"),
        ("python", "elif", "pass"),
        ("python", "total = 2age", "total = age"),
        ("python", "total = (age + n) * 2)", "total = age + n * 2"),
        ("python", "print(round(, 2))", "print(round(2))"),
        ("python", "print(age", "print(n)"),
        ("python", 'def greet("Ann"):', 'class greet("Ann"):'),
        ("c", "n = height;", "n = age;"),
        ("c", "n = (age > 0) ? 1;", "n = (age > 0) == 1;"),
        ("c", "n = marks[];", "n = marks[100];"),
        ("c", "int seen[n] = {};", "int seen[] = {};"),
        ("c", "n = age[n];", "n = age;"),
        ("c", "n = node->next;", "n = node;"),
        ("c", "n = a + b;", "n = age + age;"),
        ("c", "if (n < m) age++;", "if (n < n) age++;"),
        ("c", "while () n++;", "while (n) n++;"),
        ("c", "n = ;\n    main();", "n =\n    main();"),
        ("c", "for (i = 0; i < n; i++) n--;", "int i; for (i = 0; i < n; i++) n--;"),
        ("c", "else n = 1;", "n = 1;"),
        ("cpp", "sort(marks, marks + n);", "sort(marks, marks, + n);"),
        ("cpp", "cout << name;", "cout;"),
        ("cpp", "cout << age << name;", "cout << age;"),
    ],
)
def test_lossy_or_invented_change_is_rejected(language, line, replacement):
    assert not accepts_line(language, line, replacement)


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("python", "if age <:\n    pass"),
        ("python", "if age % == 0:\n    pass"),
        ("python", "if (your condition here):\n    pass"),
        ("python", "total = ????"),
        ("python", "total ="),
        ("python", "line = 2 * age + n = 3"),
        ("python", "total = age *"),
        ("python", "print(round(, 2))"),
        ("python", "print(/ age)"),
        ("python", "if age < and n < 0:\n    pass"),
        ("python", "if age %== 1:\n    pass"),
        ("python", "if (your condition):\n    pass"),
        ("c", "if (age <) n = 1;"),
    ],
)
def test_missing_value_has_no_fix(language, body):
    assert list_fixes(language, body) == {}


@pytest.mark.parametrize(
    ("language", "body", "fragment"),
    [
        ("python", "if !age == 2:\n    pass", "if age"),
        ("python", "print(age / )", '"'),
        ("python", "print(round 2)", "round,"),
        ("python", 'print(round("Total: " + age, 2))', "str("),
        ("python", 'count = input(int("Count: "))\nprint(count - 1)', "input(int("),
        ("python", "if (age < n) (n < 9):\n    pass", "*"),
        ("python", "print(answer)", '"'),
        ("python", "side1 = side2 = 1\nprint(side1 + side2 + side3)", "side2 + side"),
        ("python", "total =< 3", "total = 3"),
        ("python", 'print(round(age, 2 "m"))', '2, "m"'),
        ("python", "marks = [1.5, 2.5.3]", '"'),
        ("python", "print(list_of marks)", '"'),
        ("python", "if (age > 0 n > 0):\n    pass", ","),
        ("python", "unused = 1\nother = 2\nprint(answer)", "print(other)"),
        ("python", 'total = input(int("How many? "))', "input(int("),
        ("c", "if (n) n++;\n    else if main();", "if (main"),
        ("c", "n = height * 2;", "age *"),
        ("cpp", "n = age % mod;", "% n"),
        ("c", "while (n < MAX) n++;", "n < age"),
        ("c", "if (n + 1 == m) age++;", "== n"),
        ("c", 'printf("Total"\\n);', "/"),
        ("python", "ypos = 0\nprint(marks[ypos, xpos], ypos)", "ypos, ypos]"),
        ("python", "install the numpy package", "install\n"),
        ("python", "print(max(marks[]))", ", []"),
        ("python", "shape = ((n, n), dtype=int)", "shape = (n, n), dtype"),
        ("python", "print(round(age / (age + n, 4))", "(age + n, 4)))"),
        ("python", 'print(marks[:3","])', ', ","'),
        ("python", "print(250 / 6)(6x)", '"'),
        ("python", "ages = {1: 2, 3, 4: 5}", "{1, 2"),
        ("python", "pow(age, exp=3) = 4", "=="),
        ("c", "for (n = 0; n <; n++) age++;", "n < n"),
        ("c", "for (n = 0; < n < 9; n++) age++;", "n < n"),
        ("c", "k = k + 1;\n    n = age\n    n++;", "int k = k"),
        ("c", "intj;\n    n = 1;", "int;"),
        ("c", "for(i=0;i<n;i++){\n for(j=0;j<n;j++){\n for(k=0;k<n;k++) age=j+k;}}", "int for"),
        ("c", "int t = 0, 1, count = 0;\n    count++;", "0 1"),
        ("c", "if (n) {\n    if (age == )\n    }", "{ }"),
        ("c", "n = get char();\n    if (age <) n = 1;", "get"),
    ],
)
def test_senseless_fix_is_not_listed(language, body, fragment):
    assert [text for text in list_fixes(language, body) if fragment in text] == []


@pytest.mark.parametrize(
    ("language", "body"),
    [("python", "print(round(age, 2)"), ("python", "if age = 2:\n    pass"), ("c", "n = 1")],
)
def test_obvious_fix_has_no_alternative(language, body):
    assert len(list_fixes(language, body)) == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("total = age * / n", {"total = age * n", "total = age / n"}),
        ("print(age)8", {"print(age)"}),
        ("for for mark in marks:\n    pass", {"for mark in marks:\n    pass"}),
        ("print(age n)", {"print(age, n)"}),
        ("x = 5\ntotal = age x 60", {"x = 5\ntotal = age * 60"}),
        ('print("Rate:", n, %)', {'print("Rate:", n, "%")'}),
        ("name = «Ana Maria»", {'name = "Ana Maria"'}),
        ("if age ‹ 3:\n    pass", {"if age < 3:\n    pass"}),
        ("ok = isinstance(n, int and n > 0", {"ok = isinstance(n, int) and n > 0"}),
    ],
)
def test_typo_is_corrected_first(body, expected):
    assert next(iter(list_fixes("python", body))) in expected


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("python", "total = (age + n) / (age - n)) ** 2"),
        ("python", "while n < 9:\n    # add the odd numbers\n\nprint(age)"),
        ("python", "if age:\n    if n:\n        pass\n    else:\n    print(n)"),
        ("python", "if age == 1:\n    pass\nelse(n == 2):\n    pass"),
        ("python", "total = abs(age * (n + (age * n)"),
        ("c", "for (n = 0;) age++;"),
        ("c", "if main();"),
        ("c", "long integer total = 3;\n    n = total;"),
        ("python", "counts = {]"),
        ("c", "marks[0] = {marks[1], marks[2]};"),
        ("c", "if (n) {\n        age++;\n        break;\n    }"),
    ],
)
def test_one_of_two_readings_is_not_preferred(language, body):
    fixes = list_fixes(language, body)
    assert fixes
    assert [text for text, fix in fixes.items() if fix.preferred] == []


@pytest.mark.parametrize(
    "body", ["int(x,y,z);\n    x=y+z;", "int row[9],col[9,k];\n    k=col[0];", "for()\n    n++;"]
)
def test_half_of_a_bracket_fix_is_not_listed(body):
    fixes = list_fixes("c", body)
    for opener, closer in ("()", "[]"):
        assert [text for text in fixes if text.count(opener) != text.count(closer)] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "int f(int n) {\n    if (n) {\n    int p;\n    p = 0;\n"
            + "    p += n;\n" * 6
            + "    return p;\n}\nint main(void) {\n return f(1);\n}\n",
            "p;}}intmain",
        ),
        (
            "int abs(int);\nvoid f(int n) { return n; }\nint main(void) { return abs(f(1); }\n",
            "abs(f(1));",
        ),
    ],
)
def test_closer_is_added_despite_misleading_layout_or_masked_error(source, expected):
    fixed = apply_edits(source, ANALYZER.analyze(Request(source, "c")).repairs[0].edits)
    assert expected in "".join(fixed.split())


def test_equals_sign_in_a_dictionary_has_a_preferred_fix():
    assert list_fixes("python", 'prices = {"tea" = 2}')['prices = {"tea": 2}'].preferred


def test_member_of_the_same_name_does_not_prevent_a_declaration():
    body = "struct { int x; } p = {1};\n    x = p.x;\n    n = x;"
    assert body.replace("x = p.x", "int x = p.x") in list_fixes("c", body)


def test_main_does_not_become_a_prototype():
    source = "#include <stdio.h>\n\nint main()\n"
    repairs = ANALYZER.analyze(Request(source, "c")).repairs
    assert not any("main();" in apply_edits(source, repair.edits) for repair in repairs)


def test_each_warning_of_a_shared_fix_names_its_own_argument():
    source = "void swap(int *a, int *b) {}\nint main(void) { int x = 1, y = 2; swap(x, y); }\n"
    first, second = ANALYZER.analyze(Request(source, "c")).diagnostics
    assert "`&x`" in first.message
    assert "`&y`" in second.message


def test_statement_does_not_become_a_string():
    source = '#include <iostream>\nint main() {\n    std::cout<<1<<"" A";\n}\n'
    repairs = ANALYZER.analyze(Request(source, "cpp")).repairs
    assert not any('"std::cout' in apply_edits(source, repair.edits) for repair in repairs)


def test_edit_that_deletes_the_last_line_is_judged():
    report = ANALYZER.analyze(Request("import sys\nsys.stdout.flush() \nand ", "python"))
    assert [diagnostic.severity for diagnostic in report.diagnostics] == ["error"]


def test_other_indentation_is_listed():
    body = "while n:\n    if age:\n        n -= 1\n      print(n)"
    levels = {text.rpartition("\n")[2] for text in list_fixes("python", body)}
    assert {"    print(n)", "        print(n)"} <= levels


def test_second_reading_is_listed():
    assert list_fixes("python", "n = 1,050").keys() == {"n = 1050", "n = 1.050"}


def test_many_sure_steps_are_listed():
    body = "\n".join(f"if age == {number}\n    pass" for number in range(10))
    assert body.replace("\n    pass", ":\n    pass") in list_fixes("python", body)


@pytest.mark.parametrize(("tail", "is_preferred"), [("", False), ("\nelse:\n    pass", True)])
def test_else_with_condition_is_certain_only_before_another_branch(tail, is_preferred):
    body = f"if age > 3:\n    pass\nelse age < 3:\n    pass{tail}"
    fix = list_fixes("python", body)[body.replace("else age", "elif age")]
    assert fix.preferred is is_preferred
