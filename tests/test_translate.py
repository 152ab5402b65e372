"""`unstuck translate`, checked by compiling and running its output with g++."""

import random
import subprocess

import pytest

from command_line import run_command, run_json_command, write_files
from cpp_programs import compile_programs
from unstuck.translation.codegen.cpp_style.array_sizes import replace_unsafe_sizes
from unstuck.translation.codegen.cpp_style.initialization import initialize_to_zero
from unstuck.translation.inference.search import Choice
from unstuck.translation.parsing.cpp_statements import format_line, parse_statement
from unstuck.translation.parsing.outline import Step, parse_outline, walk_steps

SUM = """\
create integers n and total with total = 0
read n
for i = 1 to n inclusive
    add i to total
print total
"""
TEXTBOOK = {
    "capitals": "BEGIN\n  INPUT N\n  TOTAL <- 0\n  FOR I <- 1 TO N\n    TOTAL <- TOTAL + I\n"
    "  NEXT I\n  OUTPUT TOTAL\nEND\n",
    "numbered": "1. Declare n, total\n2. Input n\n3. Set total to 0\n4. For i = 1 to n\n"
    "5.     total = total + i\n6. End for\n7. Print total\n",
    "flat": "input n\ntotal := 0\nwhile n > 0 do\ntotal := total + n\nn := n - 1\nend while\n"
    "output total\n",
    "until": "input n\ntotal = 0\nrepeat\n\ttotal = total + n\n\tn = n - 1\nuntil n = 0\n"
    "print total\n",
    "function-below": "input n\nprint triangle(n)\n\nfunction triangle(k)\n"
    "    return k * (k + 1) div 2\nend function\n",
    "in-branches": "input n\nif n > 3 then\n    answer = 10\nelse\n    answer = 0\nprint answer\n",
    "braces": "int main() {\n    n = integer\n    read n\n    if n is 4\n        increment n\n"
    "        print n * 2\n    }\n}\n",
}


def translate_programs(directory, programs, *options):
    write_files(directory, {f"{name}.pseudo": text for name, text in programs.items()})
    status, results = run_json_command(
        directory, "translate", *(f"{n}.pseudo" for n in programs), *options
    )
    return status, dict(zip(programs, results, strict=True))


def compile_and_run(directory, code, stdin):
    subprocess.run(
        ["g++", "-xc++", "-", "-o", "built"], cwd=directory, input=code.encode(), check=True
    )
    return subprocess.run([directory / "built"], input=stdin, text=True, capture_output=True).stdout


def test_output_is_formatted_and_includes_only_required_headers(tmp_path):
    status, results = translate_programs(tmp_path, {"sum": SUM})
    assert status == 0
    assert results["sum"] == {
        "path": "sum.pseudo",
        "text": "#include <iostream>\n\nusing namespace std;\n\nint main() {\n"
        "    int n, total = 0;\n    cin >> n;\n    for (int i = 1; i <= n; i++) {\n"
        "        total += i;\n    }\n    cout << total << endl;\n    return 0;\n}\n",
        "compiles": True,
        "sources": [None] * 5 + [1, 2, 3, 4, None, 5, None, None],
        "diagnostics": [],
        "repairs": [],
    }


def test_each_textbook_style_gives_a_program_that_works(tmp_path):
    status, results = translate_programs(tmp_path, TEXTBOOK)
    run_program = compile_programs(
        tmp_path, {name: result["text"] for name, result in results.items()}
    )
    outputs = {name: run_program(name, "4").split() for name in results}
    assert outputs == {name: ["10"] for name in TEXTBOOK}
    assert status == 0


# Each has its steps, an input and the words of its output.
NOTATIONS = {
    "half-indented-else": (
        "INPUT N\nIF N > 5\n  THEN\n    Size ← 2\n  ELSE\n    Size ← 1\nENDIF\n"
        "IF N > 1\n  THEN OUTPUT Size\n  ELSE OUTPUT 0\nENDIF\n",
        "4",
        "1",
    ),
    "else-with-its-step": ('1. Read n\n2. If n = 4, print "a"\n3. Else print "b"\n', "4", "a"),
    "case-of": (
        'FOR K ← 1 TO 5\n  CASE OF K\n    1: OUTPUT "a"\n    2 TO 3 : OUTPUT "b"\n'
        '    OTHERWISE OUTPUT "c"\n  ENDCASE\nNEXT K\n',
        "",
        "a b b c c",
    ),
    "switch": (
        'input k\nswitch k\n  case "x":\n  case "y":\n    print 1\n    break\n'
        "  default:\n    print 2\n",
        "x",
        "1",
    ),
    "table": (
        "DECLARE T : ARRAY[1:2, 1:3] OF INTEGER\nT[2, 3] ← DIV(17, 5)\nT[1, 1] ← MOD(17, 5)\n"
        "OUTPUT T[2, 3] * 10 + T[1, 1]\n",
        "",
        "32",
    ),
    "by-reference": (
        "PROCEDURE Grow(BYREF X : INTEGER)\n  X ← X + 1\nENDPROCEDURE\n"
        "N ← USERINPUT\nCALL Grow(N)\nOUTPUT N\n",
        "4",
        "5",
    ),
    "python": (
        "def total(items):\n    s = 0\n    for x in items:\n        s += x\n    return s\n"
        'top = float(input("Top?"))  # may have a fraction\nxs = [1, 2]\nxs.append(top)\n'
        'for i in range(2, 0, -1):\n    print(i, end=" ")\nprint(f"{total(xs)} of {len(xs)}")\n',
        "0.5",
        "Top? 2 1 3.5 of 3",
    ),
    "whole-division": ("input n\nn = n // 10\nn //= 2\nprint n\n", "125", "6"),
    "comment-not-division": ("input n\ntotal = n * 2 // total\nprint total\n", "4", "8"),
    "go-back": (
        "1. Read n\n2. Print n\n3. n = n - 1\n4. If n > 0 then go to step 2\n5. Stop\n",
        "2",
        "2 1",
    ),
    "go-out": (
        "1. Read n\n2. If n = 0, go to step 5\n3. n = n - 1\n4. Go to step 2\n5. Print n\n",
        "3",
        "0",
    ),
    "go-over": (
        "1. Read n\n2. If n > 3, go to step 5\n3. Print 1\n4. Go to step 6\n5. Print 2\n6. Stop\n",
        "2",
        "1",
    ),
    "repeat-steps": (
        "1. Read n\n2. Repeat steps 3 to 4 until n = 0\n3. Print n\n4. n = n - 1\n",
        "2",
        "2 1",
    ),
    "do-while": ("do\n  input n\nwhile n < 1 or n > 9\nprint n\n", "0 12 4", "4"),
    "stored": (
        "Step 1: Read two numbers a and b\nStep 2: Subtract b from a and store it in c\n"
        "Step 3: d = c x b\nStep 4: Show d\n",
        "5 2",
        "6",
    ),
    "tests-that-cpp-misreads": (
        "input n\nif 0 < n < 3 then\n  print 1\nif not n = 2 then\n  print 2\n"
        "if n = 1 or 2 then\n  print 3\n",
        "4",
        "2",
    ),
    "echo": (
        "function greet(x)\n  print x\ninput town, pets[0]\ngreet(town)\nprint pets[0]\n",
        "Oslo cat",
        "Oslo cat",
    ),
    "joined-text": ('input n\nn = n + 1\nnote = "Got " + n\nprint note & "!"\n', "4", "Got 5!"),
    "fractions": (
        "function mean(a, b)\n  return (a + b) / 2\ninput price, n\nn = n / 2\n"
        "print mean(1, 2), price * 2, n, 2 ^ (1 + 2)\n",
        "1.25 5",
        "1.5 2.5 2.5 8",
    ),
    "many-dimensions": ("box[1][1][1][1][1] = 4\nprint box[1][1][1][1][1]\n", "", "4"),
    "size-read-later": ("declare n, a[n]\ninput n\na[n - 1] = 7\nprint a[n - 1]\n", "900", "7"),
    "parameter-named-as-an-array": (
        "function twice(a)\n  return a * 2\ninput a[0]\nprint twice(a[0])\n",
        "4",
        "8",
    ),
}


@pytest.fixture(scope="module")
def run_notation(tmp_path_factory):
    directory = tmp_path_factory.mktemp("notations")
    programs = {name: steps for name, (steps, _, _) in NOTATIONS.items()}
    results = translate_programs(directory, programs)[1]
    return compile_programs(directory, {name: result["text"] for name, result in results.items()})


@pytest.mark.parametrize("name", NOTATIONS)
def test_a_notation_gives_the_expected_output(run_notation, name):
    _, stdin, expected = NOTATIONS[name]
    assert run_notation(name, stdin).split() == expected.split()


@pytest.mark.parametrize(
    ("step_text", "sizes"),
    [("create a table t", "[100][100]"), ("t is 9000 by 9000", "[9000][9000]")],
)
def test_a_large_array_size_is_kept_only_if_explicit(step_text, sizes):
    step = Step(0, step_text)
    code = replace_unsafe_sizes({step: "int t[9000][9000];"}, {step: Choice(None)})
    assert code[step] == f"int t{sizes};"


@pytest.mark.parametrize(
    ("uses", "expected"),
    [
        (['cout << "total: ";', "total += 2;"], "int total = 0, a[3];"),
        (["++total;", "cout << a[total];"], "int total = 0, a[3] = {};"),
        (["cin >> total >> a[0];", "total += a[0];"], "int total, a[3];"),
        (["total = 1;", "memset(a, 0, sizeof a);", "total += a[0];"], "int total, a[3];"),
    ],
)
def test_a_variable_is_initialized_if_its_first_use_reads_it(uses, expected):
    code = {Step(index, ""): line for index, line in enumerate(["int total, a[3];", *uses])}
    result = initialize_to_zero(code, dict.fromkeys(code, Choice(None)))
    assert list(result.values()) == [expected, *uses]


def test_jumps_and_cases_without_a_plain_form_are_refused(tmp_path):
    programs = {
        "jump": "1. Read n\n2. If n > 1 then go to step 40\n3. Print n\n",
        "falls": "input n\nswitch n\n  case 1:\n    print 1\n  case 2:\n    print 2\n    break\n",
    }
    for result in translate_programs(tmp_path, programs)[1].values():
        assert (result["diagnostics"][0]["line"], result["diagnostics"][0]["severity"]) == (
            2,
            "error",
        )


def test_undeclared_types_are_inferred_from_use(tmp_path):
    steps = (
        'declare a, b, mean, verdict\ninput a, b\nmean = (a + b) / 2\nverdict = "fine"\n'
        "digit = a mod 10\nprint mean, verdict, digit\n"
    )
    text = translate_programs(tmp_path, {"mean": steps})[1]["mean"]["text"]
    assert compile_and_run(tmp_path, text, "13 4").split() == ["8.5", "fine", "3"]


def test_cpp_lines_names_and_strings_are_preserved(tmp_path):
    cpp_line = "std::vector<int> xs{ 1,2 };"
    steps = f"{cpp_line}\n// the greeting\nread qZx_9;\n"
    steps += 'print "Grüße, \\"you\\" // 100%", qZx_9 + 70123\n'
    text = translate_programs(tmp_path, {"own": steps})[1]["own"]["text"]
    assert f"    {cpp_line}\n    // the greeting\n" in text
    assert compile_and_run(tmp_path, text, "1") == 'Grüße, "you" // 100% 70124\n'


def test_a_step_without_cpp_stays_as_a_marked_comment(tmp_path):
    untranslatable = "somehow puzzle out whichever route seems nicest"
    steps = f"input n\n{untranslatable}\nif mystery > 2 then\n    n = 0\nprint n\n"
    status, results = translate_programs(tmp_path, {"untranslatable": steps})
    result = results["untranslatable"]
    assert status == 1
    assert f"// NOT TRANSLATED: {untranslatable}\n" in result["text"]
    errors = {
        item["line"]: item["message"]
        for item in result["diagnostics"]
        if item["severity"] == "error"
    }
    assert errors.keys() == {2, 3}
    assert "`mystery`" in errors[3]
    # The body of an `if` that was left out must not run without it.
    assert compile_and_run(tmp_path, result["text"], "7") == "7\n"


def test_a_comment_needs_no_preceding_space(tmp_path):
    result = translate_programs(tmp_path, {"tight": "int n = 1;//the start\nprint n\n"})[1]["tight"]
    assert "int n = 1;  // the start\n" in result["text"]


def test_a_repaired_line_gets_a_warning(tmp_path):
    steps = "int apples = 3;\ncout << aples << endl;\n"
    result = translate_programs(tmp_path, {"typo": steps})[1]["typo"]
    assert compile_and_run(tmp_path, result["text"], "") == "3\n"
    assert [(item["line"], item["severity"]) for item in result["diagnostics"]] == [(2, "warning")]


def test_encoding_and_whitespace_variants_give_the_same_program(tmp_path):
    saved = {
        "plain": SUM,
        "windows": "\ufeff" + SUM.replace("\n", "\r\n"),
        "old mac": SUM.replace("\n", "\r"),
        "tabs": SUM.replace("    ", "\t").rstrip(),
        "from the web": SUM.replace(" ", "\u00a0").replace("\n", " \n\n"),
    }
    assert len({item["text"] for item in translate_programs(tmp_path, saved)[1].values()}) == 1


def test_invalid_files_are_reported_and_others_are_translated(tmp_path):
    invalid = {
        "no steps": " \n\n",
        "NUL byte": b"a\0b",
        "UTF-8": b"print \xe9",
        "at most 400": "print 1\n" * 401,
        "nested": "".join(f"{' ' * n}if a\n" for n in range(60)),
    }
    status, results = translate_programs(tmp_path, invalid | {"good": SUM})
    assert status == 2
    assert all(cause in results[cause]["problem"] for cause in invalid)
    assert results["good"]["compiles"]


def test_text_output_is_the_program_alone(tmp_path):
    write_files(tmp_path, {"a.pseudo": "print 5\nfrobnicate everything thoroughly somehow\n"})
    process = run_command(tmp_path, "translate", "a.pseudo")
    assert compile_and_run(tmp_path, process.stdout, "") == "5\n"
    assert process.stderr.startswith("a.pseudo:2: error: ")


def test_a_missing_model_directory_is_reported(tmp_path):
    status, results = translate_programs(tmp_path, {"sum": SUM}, "--model", "nowhere")
    assert status == 2
    assert "nowhere" in results["sum"]["problem"]


@pytest.mark.parametrize("level", ["explain", "examples"])
def test_a_course_below_fixes_gets_no_translation(tmp_path, level):
    write_files(tmp_path, {"unstuck.toml": f'level = "{level}"\n'})
    status, results = translate_programs(tmp_path, {"sum": SUM})
    assert status == 2
    assert results["sum"].keys() == {"path", "problem"}


def test_no_step_is_ever_lost(tmp_path):
    rng = random.Random(6)
    lines = [line.strip() for text in (SUM, *TEXTBOOK.values()) for line in text.splitlines()]
    lines += ["else", "}", "else if n", '"', "x = \\", "do", "/* a", "return"]
    programs = {
        f"p{n}": "print 1\n"
        + "".join(f"{'  ' * rng.randrange(3)}{rng.choice(lines)}\n" for _ in range(8))
        for n in range(12)
    }
    for name, result in translate_programs(tmp_path, programs)[1].items():
        steps = {step.line + 1 for step in walk_steps(parse_outline(programs[name]))}
        reported = {diagnostic["line"] for diagnostic in result["diagnostics"]}
        assert steps <= set(result["sources"]) | reported, programs[name]


@pytest.mark.parametrize(
    "line",
    [
        "for (int i = n - 1; i >= 0; i--)",
        "vector<pair<int, int>> v(n);",
        "else if (!done && a[i] * -2 < (long long)b) { x = c ? 'a' : ' '; }",
        "void fill(string &s, int *p, int a[])",
        "x = - -1;",
    ],
)
def test_format_line_uses_conventional_spacing(line):
    assert parse_statement(line)
    assert format_line(" ".join(line.replace("(", " ( ").replace(";", " ; ").split())) == line


def test_a_directive_keeps_its_text():
    assert format_line(";#define N 3*") == ";#define N 3*"
