"""Steps with several possible parses or types, where the rest of the program selects one."""

from cpp_programs import compile_programs
from unstuck.analysis.report import Report
from unstuck.translation.tasks import Translate

CASES = {
    "function_named_like_a_keyword": (
        "procedure show(n)\n  print(n + 1)\nendprocedure\n"
        "procedure get(n)\n  print(n * 2)\nendprocedure\n"
        "x = int(input())\nshow(x)\nif x > 0 then get(x) endif\n",
        "5",
        "6 10",
    ),
    "function_differs_from_the_keyword_in_case": (
        "Module display(Integer value)\n  Display value + 1\nEnd Module\n"
        "Declare Integer n = 3\nCall display(n)\nDisplay (n + 1) * 2\n",
        "",
        "4 8",
    ),
    "typed_header_is_not_a_call": (
        "Function Boolean isEven(Integer n)\n  Return n MOD 2 == 0\nEnd Function\n"
        "Display isEven(4)\n",
        "",
        "True",
    ),
    "ib_assigns_a_comparison": (
        "input A\nLIMIT = 4\nSAME = A = LIMIT\noutput SAME\noutput A\nloop I from 1 to 1\n"
        "  output LIMIT\nend loop\n",
        "3",
        "false 3 4",
    ),
    "python_chains_assignments": ("def f():\n  a = b = 2\n  return a + b\nprint(f())\n", "", "4"),
    "element_type_from_a_removed_element": (
        "S = new Stack()\ninput A\nS.push(A)\ninput A\nS.push(A)\noutput S.pop() - 1\n",
        "3 10.5",
        "9.5",
    ),
    "offset_in_words": (
        "Read n\nSet a to 20 less than n\nSet b to one more than n\nPrint a\nPrint b\n",
        "5",
        "-15 6",
    ),
    "literal_product_exceeds_int": ("OUTPUT 60 * 60 * 24 * 365 * 100\n", "", "3153600000"),
    "list_literal_passed_by_reference": (
        "PROCEDURE extend(items)\n{\n  APPEND(items, 2)\n  RETURN(items)\n}\n"
        "xs ← extend([1])\nDISPLAY(xs[2])\n",
        "",
        "2",
    ),
}


def test_each_program_gives_the_expected_output_without_a_diagnostic(tmp_path):
    results = {name: Translate(case[0]).run(lambda _: Report()) for name, case in CASES.items()}
    assert {
        name: result.diagnostics for name, result in results.items() if result.diagnostics
    } == {}
    run_program = compile_programs(
        tmp_path, {name: result.text for name, result in results.items()}
    )
    for name, (_, input_text, expected) in CASES.items():
        assert run_program(name, input_text).split() == expected.split(), name


def test_backslash_that_is_probably_literal_gets_a_warning():
    def get_keys(string):
        result = Translate(f'OUTPUT "{string}"\n').run(lambda _: Report())
        return [diagnostic.key for diagnostic in result.diagnostics]

    assert get_keys(r"C:\new") == get_keys(r"this\day") == ["labels.step-backslash"]
    assert get_keys(r"C:\\new") == get_keys(r"Total:\n") == []
