"""Runs the real compilers and rules on the test program of each catalog entry."""

import random
import re
import tomllib
from difflib import SequenceMatcher

import pytest

from interpreters import SUPPORTED_VERSIONS, get_python
from unstuck import languages
from unstuck.diagnostics.title import Title
from unstuck.languages.project import Project
from unstuck.languages.python.checker import convert_syntax_error
from unstuck.messages.catalog import CATALOG_DIRECTORY, load_entries
from unstuck.messages.explanations import explain_diagnostic, select_entries
from unstuck.messages.templates import MAX_QUOTED_CHARACTERS
from unstuck.messages.titles import render_distinct_titles, render_title
from unstuck.rules.proposal import Proposal
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks
from unstuck.text.edits import Edit, apply_edits, create_insertion

LANGUAGES = ("c", "cpp", "python")
# Tested with the interpreter selection, the course file and the diagnostic codes.
KEYS_TESTED_ELSEWHERE = {
    f"python.messages.{name}"
    for name in ("needs-later-python", "beyond-the-course", "integer-too-long")
}
VERSIONS_BY_KEY = {
    "python.messages.unsupported-lazy-import": ["3.14"],
    "python.messages.invalid-lazy-import": ["3.15"],
    "python.messages.incomplete-raise": ["3.15"],
    "python.messages.case-outside-match": ["3.15"],
}
# These programs compile in Python 3.14. The messages and positions are Python 3.11's.
_EXCEPT_ERROR = SyntaxError("multiple exception types must be parenthesized", ("", 3, 8, ""))
RECORDED_ERRORS = {
    "python.causes.python2-except": _EXCEPT_ERROR,
    "python.causes.exception-list": _EXCEPT_ERROR,
    "python.causes.quotes-in-field": SyntaxError("f-string: unmatched '['", ("", 1, 16, "")),
}
TITLE_ENTRIES = tomllib.loads((CATALOG_DIRECTORY / "titles.toml").read_text("utf-8"))
STRAY_SEMICOLON = "void step(int n) {\n    if (n > 0);\n        n--;\n    else\n        n++;\n}"


def list_entries(*kinds):
    """Return each catalog entry of `kinds` once, with the language of its test program."""
    return [
        (language, entry)
        for kind in kinds
        for language in LANGUAGES
        for entry in load_entries(language, kind)
        if entry.key.startswith(f"{language}.") or entry.language == language
        if entry.key not in KEYS_TESTED_ELSEWHERE and ".werror-" not in entry.key
    ]


def parametrize_entries(*kinds):
    cases = list_entries(*kinds)
    return pytest.mark.parametrize(("language", "entry"), cases, ids=[e.key for _, e in cases])


def create_snapshot(language, text):
    return Snapshot(languages.load_language(language), text)


def get_diagnostics(snapshot, lint=False, python=None):
    """Return the errors, then the warnings. With `lint`, a clean program is also linted."""
    project = Project(python=python)
    diagnostics = snapshot.language.check_source(snapshot.text, project)
    if lint and all(diagnostic.severity != "error" for diagnostic in diagnostics):
        diagnostics = snapshot.language.lint_source(snapshot, project, diagnostics).diagnostics
    visible = (diagnostic for diagnostic in diagnostics if diagnostic.severity != "remark")
    return sorted(visible, key=lambda diagnostic: diagnostic.severity)


def attach_hunks(snapshot, proposal):
    return proposal, compute_hunks(snapshot, proposal.edits)


def create_model_fix(snapshot, fixed):
    """Return a fix that no rule identifies, like those of the learned models."""
    opcodes = SequenceMatcher(None, snapshot.text, fixed, autojunk=False).get_opcodes()
    edits = [
        Edit(start, end, fixed[new_start:new_end])
        for tag, start, end, new_start, new_end in opcodes
        if tag != "equal"
    ]
    return attach_hunks(snapshot, Proposal(edits, "pattern"))


def run_rules(snapshot, diagnostic):
    return [
        proposal
        for rule in get_rules(snapshot.language.name)
        for proposal in rule.propose(snapshot, diagnostic)
        if proposal.edits
    ]


def analyze_entry(language, entry):
    """Return the snapshot, first diagnostic and fix for `entry`, preferring a rule's fix."""
    snapshot = create_snapshot(language, entry.broken)
    if entry.key in RECORDED_ERRORS:
        diagnostic = convert_syntax_error(RECORDED_ERRORS[entry.key], snapshot.lines)
    else:
        diagnostic = get_diagnostics(snapshot, lint=True)[0]
    for proposal in run_rules(snapshot, diagnostic):
        if apply_edits(entry.broken, proposal.edits) == entry.fixed:
            return snapshot, diagnostic, attach_hunks(snapshot, proposal)
    return snapshot, diagnostic, create_model_fix(snapshot, entry.fixed)


def select_keys(snapshot, diagnostic, fix=None):
    return [match.entry.key for match in select_entries(snapshot, diagnostic, fix)]


def assert_well_formed(text):
    segments = text.split("`")
    assert text.isprintable() and len(segments) % 2 == 1, text
    assert all(0 < len(code) <= MAX_QUOTED_CHARACTERS for code in segments[1::2]), text


@parametrize_entries("messages", "notes")
def test_message_entry_is_selected_for_its_program(language, entry):
    snapshot = create_snapshot(language, entry.broken)
    versions = VERSIONS_BY_KEY.get(entry.key, SUPPORTED_VERSIONS)
    for python in map(get_python, versions) if language == "python" else [None]:
        diagnostics = get_diagnostics(snapshot, True, python)
        keys = [key for diagnostic in diagnostics for key in select_keys(snapshot, diagnostic)]
        assert entry.key in keys, python


@parametrize_entries("causes")
def test_cause_entry_is_selected_for_its_fix(language, entry):
    assert not get_diagnostics(create_snapshot(language, entry.fixed))
    assert select_keys(*analyze_entry(language, entry))[0] == entry.key


@parametrize_entries("messages", "causes")
def test_entry_has_short_message_and_two_or_three_sentences(language, entry):
    sentence_ends = re.findall(r"[.?!](?: |$)", re.sub("`.+?`", "code", entry.explanation))
    assert 2 <= len(sentence_ends) <= 3
    assert len(entry.message) <= 80 and not entry.message.endswith(".")


def test_cause_is_selected_only_with_a_fix():
    snapshot = create_snapshot("c", STRAY_SEMICOLON)
    diagnostic = get_diagnostics(snapshot)[0]
    fix = create_model_fix(snapshot, STRAY_SEMICOLON.replace(");", ")"))
    with_fix = explain_diagnostic(snapshot, diagnostic, fix)
    without_fix = explain_diagnostic(snapshot, diagnostic, None)
    assert with_fix.message == "The `;` after `if (n > 0)` separates it from its body"
    assert without_fix.message == "This `else` does not directly follow an `if` and its body"


def test_gcc_note_is_added_only_to_legacy_constructs():
    severities = set()
    for language, entry in list_entries("messages", "causes"):
        if language == "c":
            snapshot, diagnostic, fix = analyze_entry(language, entry)
            rendered = explain_diagnostic(snapshot, diagnostic, fix if entry.fixed else None)
            is_legacy = diagnostic.severity == "warning" and diagnostic in get_diagnostics(snapshot)
            is_legacy &= diagnostic.category not in ("absent", "newer-standard", "not-portable")
            assert ("gcc 12" in rendered.explanation) == is_legacy, entry.key
            severities.add(diagnostic.severity)
    assert severities == {"error", "warning"}


def test_unknown_diagnostic_falls_back_to_the_compiler_message():
    snapshot = create_snapshot("c", '_Static_assert(0, "${x} {0} `y");')
    diagnostic = get_diagnostics(snapshot)[0]
    rendered = explain_diagnostic(snapshot, diagnostic, None)
    assert rendered.message == diagnostic.message.replace("`", "ˋ")


@pytest.mark.parametrize("key", [key for key, entry in TITLE_ENTRIES.items() if "broken" in entry])
def test_title_entry_renders_its_expected_text(key):
    entry = TITLE_ENTRIES[key]
    snapshot = create_snapshot(entry["language"], entry["broken"])
    assert render_title(snapshot, *create_model_fix(snapshot, entry["fixed"])) == entry["reads"]


@pytest.mark.parametrize(
    ("broken", "fixed", "expected"),
    [
        ('print("hello world)', 'print("hello world")', 'Insert `"` after `world`'),
        ("first = marks{0}", "first = marks[0]", "Replace `{0}` with `[0]` in `first = marks{0}`"),
        ("age = 9`", "age = 9", "Remove the `ˋ` after `9`"),
        ('f("`{}`$x" 1)', 'f("`{}`$x", 1)', 'Insert `,` after `"ˋ{}ˋ$x"`'),
        ("if a  # why\n    pass", "if a:  # why\n    pass", "Insert `:` after `if a`"),
    ],
)
def test_title_handles_strings_backticks_and_comments(broken, fixed, expected):
    snapshot = create_snapshot("python", broken)
    assert render_title(snapshot, *create_model_fix(snapshot, fixed)) == expected


def test_duplicate_rule_title_is_replaced_by_a_generated_title():
    snapshot = create_snapshot("c", "int main() {\n    int sum;\n    return ++i;\n}")
    fixes = [
        attach_hunks(snapshot, proposal)
        for proposal in run_rules(snapshot, get_diagnostics(snapshot)[0])
        if proposal.rule == "missing-declaration"
    ]
    titles = render_distinct_titles(snapshot, fixes)
    assert titles == ["Declare `int i`", "Insert `int i;` after line 1"]


def test_rule_title_is_escaped_and_truncated():
    snapshot = create_snapshot("python", "a")
    code = "first,\n    '`', " + "x, " * 40 + "last"
    rule_title = Title("wrap", opener="[", closer="]", code=code)
    title = render_title(snapshot, Proposal([create_insertion(0, "[")], "", rule_title), ())
    assert_well_formed(title)
    assert title.startswith("Put `[ ]` around `first, 'ˋ', x") and title.endswith("x, last`")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("c", "int f(int n) {\n    n = f(n) + f(n);\n    n = f(n) + f(n);\n    return n;\n}\n"),
        ("python", "def f(n):\n    n = f(n) + f(n)\n    n = f(n) + f(n)\n    return n\n"),
    ],
)
def test_different_fixes_have_different_titles(language, text):
    snapshot = create_snapshot(language, text)
    results_by_title = {}
    for token in snapshot.tokens[1:-1]:
        edits = [create_insertion(token.end, new_text) for new_text in ',;)"']
        if text[token.start : token.end] == token.text:
            edits += [Edit(token.start, token.end, new_text) for new_text in ("", "]")]
        for edit in edits:
            title = render_title(snapshot, *attach_hunks(snapshot, Proposal([edit], "pattern")))
            result = "".join(apply_edits(text, [edit]).split())
            assert results_by_title.setdefault(title, result) == result, title
    assert len(results_by_title) > 100


@pytest.mark.parametrize("language", ["c", "python"])
def test_randomly_corrupted_programs_get_well_formed_messages(language):
    rng = random.Random(7)
    programs = [entry.fixed for name, entry in list_entries("causes") if name == language]
    insertions = [*"`{}()\"'\\$;:#\n\t ", "", "${x}", "``", "😀", "\u2028", "w" * 120, '"""']
    error_count = 0
    for _ in range(300):
        text = rng.choice(programs)
        offset = rng.randrange(len(text) + 1)
        broken = text[:offset] + rng.choice(insertions) + text[offset + rng.randrange(3) :]
        snapshot = create_snapshot(language, broken)
        for diagnostic in get_diagnostics(snapshot)[:1]:
            fix = create_model_fix(snapshot, text)
            assert_well_formed(render_title(snapshot, *fix))
            for preferred_fix in fix, None:
                rendered = explain_diagnostic(snapshot, diagnostic, preferred_fix)
                assert_well_formed(rendered.message)
                assert_well_formed(rendered.explanation)
            error_count += 1
    assert error_count > 150
