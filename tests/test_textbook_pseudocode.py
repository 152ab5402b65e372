"""Textbook pseudocode: the exercises of benchmarks/, mistakes in the steps, and doubtful steps."""

import json
import random
import re
from itertools import batched
from pathlib import Path

import pytest

from command_line import run_command, run_json_command, write_files
from cpp_programs import compile_programs
from unstuck.analysis.report import AnalysisError, Report
from unstuck.text.edits import apply_edits
from unstuck.translation.tasks import Translate

EXERCISES = {
    f"{path.stem}-{exercise['id']}": exercise
    for path in sorted(Path(__file__).parents[1].glob("benchmarks/exercises/*.jsonl"))
    for exercise in map(json.loads, path.read_text("utf-8").splitlines())
}
KNOWN_FAILURES = {"classroom-f-ib-down", "idioms-cie3-enum", "idioms-aqa3-compare"}
MARKED_STYLES = ("cambridge", "aqa", "ocr", "ap-csp", "ib", "gaddis")
END_MARKER = re.compile(r"(?im)^ *(?:end ?(?:if|for|while|loop|function|procedure)|next \w+)\n")


def translate(text):
    return Translate(text).run(lambda _: Report())


def list_issues(text):
    """Return each diagnostic's line number, severity and key."""
    return [
        (
            text.count("\n", 0, diagnostic.start) + 1,
            diagnostic.severity,
            diagnostic.key.removeprefix("labels.step-"),
        )
        for diagnostic in translate(text).diagnostics
    ]


def sample_marked_programs(seed, count):
    programs = [
        exercise["pseudocode"]
        for name, exercise in EXERCISES.items()
        if name not in KNOWN_FAILURES and exercise["style"] in MARKED_STYLES
        if END_MARKER.search(exercise["pseudocode"])
    ]
    return random.Random(seed).sample(programs, count)


def test_every_exercise_passes_its_tests_or_has_a_diagnostic(tmp_path):
    write_files(
        tmp_path, {f"{name}.pseudo": exercise["pseudocode"] for name, exercise in EXERCISES.items()}
    )
    # Each batch stays well within the timeout of one command.
    results = [
        result
        for paths in batched(sorted(tmp_path.iterdir()), 80, strict=False)
        for result in run_json_command(tmp_path, "translate", *paths)[1]
    ]
    programs = {Path(result["path"]).stem: result["text"] for result in results}
    run_program = compile_programs(tmp_path, programs)
    failed = {
        name: output
        for name, exercise in EXERCISES.items()
        for test in exercise["tests"]
        if (output := run_program(name, test["input"])).split() != test["output"].split()
    }
    assert len(programs) == len(EXERCISES) > 0
    diagnosed = {Path(result["path"]).stem for result in results if result["diagnostics"]}
    assert failed.keys() == KNOWN_FAILURES <= diagnosed, failed
    assert len(diagnosed) < len(programs) / 10


def test_indentation_does_not_matter_where_blocks_have_end_markers():
    rng = random.Random(1)
    for text in sample_marked_programs(1, 12):
        lines = [line.strip() for line in text.splitlines()]
        expected = translate(text).text
        assert translate("\n".join(lines)).text == expected
        reindented = "\n".join(" " * rng.randrange(9) + line for line in lines)
        assert translate(reindented).text == expected, reindented


def test_the_fix_for_a_deleted_end_marker_restores_the_program():
    rng = random.Random(2)
    for text in sample_marked_programs(2, 15):
        marker = rng.choice(list(END_MARKER.finditer(text)))
        broken = text[: marker.start()] + text[marker.end() :]
        (diagnostic,) = (entry for entry in translate(broken).diagnostics if entry.fixes)
        fixed, original = translate(apply_edits(broken, diagnostic.fixes[0].edits)), translate(text)
        assert (fixed.text, len(fixed.diagnostics)) == (original.text, len(original.diagnostics))


@pytest.mark.parametrize(
    ("original", "mistake", "key"),
    [
        ("NEXT I", "ENDWHILE", "wrong-end"),
        ("NEXT I", "NEXT J", "wrong-end"),
        ("  ENDIF\n", "  ENDIF\n  ENDIF\n", "extra-end"),
        ("ENDIF", "ENDFI", "misspelled"),
        ("OUTPUT", "OUTPT", "misspelled"),
        ("THEN", "THNE", "misspelled"),
        (">=", "=>", "misspelled"),
        (" TO ", " ", "missing-word"),
        ('big"', "big", "unclosed-string"),
        ("(I + 1)", "(I + 1", "unclosed-bracket"),
        ("(I + 1)", "(I + 1))", "extra-bracket"),
    ],
)
def test_a_syntax_error_has_an_explanation_and_a_fix(original, mistake, key):
    correct = (
        "INPUT N\nFOR I ← 1 TO N\n  IF I >= 2 THEN\n"
        '    Size ← 2 * (I + 1)\n    OUTPUT Size, " is big"\n  ENDIF\nNEXT I\n'
    )
    broken = correct.replace(original, mistake)
    (diagnostic,) = translate(broken).diagnostics
    assert (diagnostic.severity, diagnostic.key) == ("error", f"labels.step-{key}")
    assert diagnostic.explanation
    assert apply_edits(broken, diagnostic.fixes[0].edits) == correct


@pytest.mark.parametrize(
    ("steps", "line", "key"),
    [
        ("input x\nif x > then\n  print x\nend if", 2, "missing-value"),
        ("input x\ny ← x +\nprint y", 2, "missing-value"),
        ("input x\nelse\n  print x", 2, "else-without-if"),
        ("REPEAT\n  INPUT X\nOUTPUT X", 1, "missing-until"),
        ("x ← 1\nprint mystery(x)", 2, "unknown-function"),
        ("function f(a)\n  return a\nprint f(1, 2)", 3, "argument-count"),
        ("CONSTANT Top ← 3\nTop ← 4", 2, "changes-constant"),
        ("TYPE P\n  DECLARE X : REAL\nENDTYPE\nDECLARE Q : P\nOUTPUT Q.Y", 5, "unknown-field"),
        ("x ← 5\nprint x[1]", 2, "type-mismatch"),
        ("a[1] ← 5\nsort a", 1, "no-size"),
        ("1. Read n\n2. Repeat steps 7 to 8 until n = 0", 2, "repeat-range"),
    ],
)
def test_an_error_is_reported_in_terms_of_the_steps_and_invents_nothing(steps, line, key):
    assert list_issues(steps) == [(line, "error", key)]
    assert not any(entry.fixes for entry in translate(steps).diagnostics)


@pytest.mark.parametrize(
    ("steps", "line", "key"),
    [
        ("xs = [10, 20]\nprint xs[1]", 2, "index-base"),
        ("xs ← [10, 20]\nDISPLAY(xs[0])", 2, "index-base"),
        ("DECLARE Whole : INTEGER\nWhole ← 7 / 2\nOUTPUT Whole", 2, "truncated"),
        ("Declare Integer a = 7\nDisplay a / 2", 2, "integer-division"),
        ('s ← "abcd"\nprint substring(s, 1, 2)', 2, "function-guessed"),
        ("Read name and age\nPrint name, age + 1", 1, "reads-word"),
        ("a = input()\nb = 0\nb = input()\nprint(a + a, b)", 1, "reads-number"),
        ("input n\nfor i = 0 to n\n  print i", 2, "excludes-end"),
        ("1. Read n\n2. If n > 0 then\n3. Print n\n4. Print 0", 2, "unindented"),
        ("Read n\nSet product to product * n\nPrint product", 2, "uninitialized"),
        ("Read a, b\nPrint the square root of a + b", 2, "grouping"),
        ("Read a, b\nIf a and b > 3, print a", 2, "not-a-condition"),
        ('x ← 1\nx ← "one"\nprint x', 1, "mixed-types"),
        ("Print Not found", 1, "unquoted"),
        ("total ← 1\nprint totl", 2, "respelled"),
        ("Read guess\nIf guess is too high, print guess", 2, "leaves-out"),
    ],
)
def test_a_guess_that_can_change_the_result_gets_a_warning(steps, line, key):
    assert list_issues(steps) == [(line, "warning", key)]


def test_a_variable_name_or_a_long_step_does_not_change_other_steps():
    steps = "input n\nhalf = n / 2\nfor i = 1 to 3\n  print i, half\n"
    expected = translate(steps).text
    for name in "whole", "real", "text":
        assert translate(steps.replace("half", name)).text == expected.replace("half", name)
    long_step = f'print "{"a long text " * 60}"\n'
    assert expected.removesuffix("    return 0;\n}\n") in translate(steps + long_step).text


def test_only_the_required_headers_are_included():
    text = translate("INPUT N\nOUTPUT N MOD 2\n").text
    assert re.findall("#include <(.*)>", text) == ["iostream"]


def test_names_that_cpp_reserves_are_respelled(tmp_path):
    steps = (
        "count ← 2\nfunction size(class)\n  return class + count\nend function\n"
        "max ← max(size(1), 2)\ndouble ← max * 2\nprint double\n"
    )
    assert compile_programs(tmp_path, {"names": translate(steps).text})("names", "") == "6\n"


def test_the_command_line_gives_the_explanation_and_the_fix(tmp_path):
    steps = "INPUT N\nWHILE N > 0\n  IF N > 1 THEN\n    N ← N - 2\nOUTPUT N\n"
    steps += "FOR I ← 1 TO 2\n  OUTPUT I\nNEXT I\n"
    write_files(tmp_path, {"a.pseudo": steps})
    process = run_command(tmp_path, "translate", "a.pseudo")
    assert process.returncode == 1
    assert "a.pseudo:3: error: This block has no `ENDIF`.\n    `IF N > 1 THEN`" in process.stderr
    assert "    Fix: Insert `ENDIF` after line 4\n" in process.stderr
    _, (result,) = run_json_command(tmp_path, "translate", "a.pseudo")
    assert result["repairs"][0]["text"] == steps.replace("OUTPUT N", "  ENDIF\nENDWHILE\nOUTPUT N")


def test_damaged_programs_get_a_translation_or_a_clear_refusal():
    rng = random.Random(3)
    for exercise in rng.sample(list(EXERCISES.values()), 40):
        words = re.findall(r"\w+|\W", exercise["pseudocode"])
        for _ in range(3):
            words[rng.randrange(len(words))] = rng.choice([*words, ""])
        try:
            result = translate("".join(words))
        except AnalysisError:
            continue
        assert result.compiles or result.diagnostics
