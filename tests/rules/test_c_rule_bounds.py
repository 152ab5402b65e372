"""No C rule raises, or proposes an edit outside the text, if a program is cut short or damaged."""

import random

from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages import load_language
from unstuck.languages.project import Project
from unstuck.messages.explanations import explain_diagnostic
from unstuck.rules.registry import C, get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits

LANGUAGE = load_language(C)
SOURCES = [
    fixture.before.removeprefix("#include <stdio.h>\n")
    for rule in get_rules(C)
    for fixture in rule.fixtures
    if (fixture.language or rule.languages[0]) == C
]


def generate_damaged_sources(seed):
    generator = random.Random(seed)
    for source in SOURCES:
        tokens = LANGUAGE.lexer.tokenize(source)
        late_token = generator.choice(tokens[len(tokens) // 2 :])
        token = generator.choice(tokens)
        yield source[: late_token.end]
        yield source[token.start :]
        yield source[: token.start] + source[token.end :]


def check_rules(source):
    snapshot = Snapshot(LANGUAGE, source)
    for diagnostic in LANGUAGE.check_source(source, Project()):
        if diagnostic.severity != "remark":
            explain_diagnostic(snapshot, diagnostic, None)
            for rule in get_rules(C):
                for proposal in rule.propose(snapshot, diagnostic):
                    assert all(0 <= e.start <= e.end <= len(source) for e in proposal.edits), source


def test_rules_accept_damaged_programs():
    for source in generate_damaged_sources(seed=0):
        check_rules(source)


def list_fixed_sources(source):
    """Apply each proposal for the last error."""
    snapshot = Snapshot(LANGUAGE, source)
    error = get_errors(LANGUAGE.check_source(source, Project()))[-1]
    proposals = (proposal for rule in get_rules(C) for proposal in rule.propose(snapshot, error))
    return [apply_edits(source, proposal.edits) for proposal in proposals]


def test_called_name_does_not_become_a_tag_keyword():
    assert "void f() { enum a; }" in list_fixed_sources("void f() { num a; }")
    assert not any("enum" in text for text in list_fixed_sources("void f() { num(1) = 2; }"))


def test_name_is_not_appended_to_a_declaration_that_contains_it():
    def is_appended(declaration):
        fixed_sources = list_fixed_sources(f"void f() {{ {declaration}; n = 1; }}")
        return any(f"{declaration}, n;" in text for text in fixed_sources)

    assert is_appended("int a")
    assert not is_appended("int a.n")
