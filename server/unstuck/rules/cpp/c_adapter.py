"""Runs the C rules on C++ code: translates each error to C's, and each fix back to C++'s."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import IN_TEMPLATE, UNLINKED, CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.directives import scan_directives
from unstuck.languages.c.includes.edits import find_includes
from unstuck.languages.c.library import UMBRELLA_HEADER
from unstuck.languages.cpp.library import CPP_HEADER_NAMES, STD_NAME_HEADERS
from unstuck.languages.cpp.symbols import KEYWORDS
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import (
    TYPE_KEYWORDS,
    find_function_body,
    is_block_start,
    skip_token,
)
from unstuck.rules.c.usage import find_variables
from unstuck.rules.cpp.library_names import get_library_name, is_unknown_name_error
from unstuck.rules.cpp.nodes import find_node
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.registry import CPP, C, Fixture, get_rules, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.snapshot import Snapshot

_C_RULES = [rule for rule in get_rules(C) if rule.applies_to_cpp and CPP not in rule.languages]
_MAX_LENGTH_DIFFERENCE = 1
_CALLABLE_SYMBOLS = ("FUNCTION", "LIBRARY", "FIELD")


@register_rule(
    *dict.fromkeys(rule_id for rule in _C_RULES for rule_id in rule.ids),
    languages=[CPP],
    priority=180,
    fixtures=[
        create_cpp_fixture("a = a mod b;", "a = a % b;"),
        create_cpp_fixture("b = max(int a, int b);", "b = max(a, b);"),
        Fixture("int n;\nvoid f(n) { n++; }\n", "int n;\nvoid f(int n) { n++; }\n"),
        Fixture("int f();\nvoid f() {}\n", "void f();\nvoid f() {}\n"),
    ],
)
def apply_c_rules(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    index = snapshot.get_token_index(error.start)
    name = is_unknown_name_error(error) and get_library_name(snapshot, index)
    # For a library name, the C rules would declare `int endl` or substitute a variable.
    if error.category == IN_TEMPLATE or (name and name not in snapshot.declarations):
        return
    c_error = _translate_error(snapshot, error, index)
    proposals = [proposal for rule in _C_RULES for proposal in rule.propose(snapshot, c_error)]
    # Streams accept any type, so the type features would favor an unrelated name over a typo.
    has_typo = any(
        proposal.rule == "misspelt-name" and proposal.features.get("one slip")
        for proposal in proposals
    )
    for proposal in proposals:
        if not (
            (proposal.rule == "other-name" and (has_typo or _is_unrelated(snapshot, proposal)))
            or (proposal.rule == "misspelt-keyword" and error.code is Code.NO_MATCHING_FUNCTION)
            or _breaks_cpp_syntax(snapshot, proposal)
            or _names_unknown_type(snapshot, proposal)
        ):
            if proposal.rule == "misspelt-operator" and any(
                edit.text in ("<=", ">=") for edit in proposal.edits
            ):
                proposal.flags |= DECISIVE  # A C++ check is too slow to compare many candidates.
            yield _translate_include(snapshot, proposal)


def _translate_error(
    snapshot: Snapshot, error: CompilerDiagnostic, index: int
) -> CompilerDiagnostic:
    """Give `error`, which is at the token `index`, the code that it would have in C."""
    if error.code is Code.CONFLICTING_RETURN_TYPES:
        return error._replace(code=Code.CONFLICTING_TYPES)
    is_after_type = snapshot.token_texts[index - 1] in TYPE_KEYWORDS
    if error.code is Code.EXPECTED_TOKEN and is_after_type:  # C++ expects a cast: `int(`.
        return error._replace(code=Code.EXPECTED_EXPRESSION, start=snapshot.tokens[index - 1].start)
    if snapshot.token_texts[index + 1 : index + 2] != ["("]:
        return error
    if error.code is Code.UNDECLARED_IDENTIFIER:
        return error._replace(code=Code.UNDECLARED_FUNCTION, category=UNLINKED)
    closer = snapshot.matching_brackets.get(index + 1)
    is_variable_error = error.code in (Code.INCOMPLETE_VARIABLE_TYPE, Code.UNCLASSIFIED)
    if is_variable_error and closer and is_block_start(snapshot, closer + 1):
        # Untyped parameters that are also globals are parsed as a variable's initializer.
        return error._replace(code=Code.UNKNOWN_TYPE, start=snapshot.tokens[index + 2].start)
    if error.code is Code.NO_MATCHING_FUNCTION and error.related_offset is not None and closer:
        parameters = split_bracket_items(
            snapshot, snapshot.get_token_index(error.related_offset) + 1
        )
        if surplus := len(split_bracket_items(snapshot, index + 1)) - len(parameters):
            code = Code.TOO_MANY_ARGUMENTS if surplus > 0 else Code.TOO_FEW_ARGUMENTS
            return error._replace(code=code, start=snapshot.tokens[closer].start)
    return error


def _is_unrelated(snapshot: Snapshot, proposal: Proposal) -> bool:
    """Whether a dissimilar name is proposed where almost any name compiles."""
    start, _, new = proposal.edits[0]
    index = snapshot.get_token_index(start)
    old, following = snapshot.token_texts[index : index + 2]
    if proposal.variant == "field" or old[0].lower() == new[0].lower():
        return False
    if proposal.variant == "typed" or find_node(snapshot, start, "array_declarator"):
        return True
    body = find_function_body(snapshot, index)
    is_out_of_scope = any(
        snapshot.get_token_index(variable.start) in body
        for variable in find_variables(snapshot, old)
    )
    has_other_length = abs(len(new) - len(old)) > _MAX_LENGTH_DIFFERENCE
    return following not in ("[", ".") and (is_out_of_scope or has_other_length)


def _names_unknown_type(snapshot: Snapshot, proposal: Proposal) -> bool:
    """In a prototype such as `void f(node);`, C++ reads an untyped parameter as its type."""
    if (proposal.rule, proposal.variant) != ("missing-type", "parameters") or not proposal.edits:
        return False
    opener = find_enclosing_bracket(snapshot, snapshot.get_token_index(proposal.edits[0].start))
    return not (opener and is_block_start(snapshot, skip_token(snapshot, opener)))


def _breaks_cpp_syntax(snapshot: Snapshot, proposal: Proposal) -> bool:
    """Whether `proposal` changes code that is correct in C++, such as `cout` to `const`."""
    if not proposal.edits:
        return False
    texts, index = snapshot.token_texts, snapshot.get_token_index(proposal.edits[0].start)
    match proposal.rule:
        case "extra-brackets" | "wrong-brackets":
            if texts[index] == "[" and find_node(
                snapshot, proposal.edits[0].start, "array_declarator"
            ):
                return True  # `int v(n);` declares one number.
            return texts[index] == "(" and snapshot.symbols[index - 1] in _CALLABLE_SYMBOLS
        case "misspelt-keyword" | "missing-space" | "wrong-operator":
            return _is_cpp_word(texts[index])
        case "bare-character":  # An undeclared `N` in arithmetic or in a size is not a letter.
            return texts[index - 1] not in ("=", "==", "!=", "case", "<<", "(", ",", "return")
        case "missing-parentheses":  # In `else if cout << a;`, the condition is missing.
            return texts[index] == "cout"
        case "split-name":  # `new node` is not one name.
            return any(map(_is_cpp_word, texts[index - 1 : index + 1]))
    return False


def _is_cpp_word(word: str) -> bool:
    return word in KEYWORDS or word.removeprefix("std::") in STD_NAME_HEADERS


def _translate_include(snapshot: Snapshot, proposal: Proposal) -> Proposal:
    """Replace an added C header with its C++ equivalent, or drop it if that is included."""
    if len(proposal.edits) < 2 or not (directives := scan_directives(proposal.edits[0].text)):
        return proposal
    include, *rest = proposal.edits
    header = CPP_HEADER_NAMES.get(directives[0].name, directives[0].name)
    is_included = {header, UMBRELLA_HEADER} & find_includes(snapshot, rest[0].start).keys()
    proposal.edits = (
        rest if is_included else [include._replace(text=f"#include <{header}>\n"), *rest]
    )
    if isinstance(title := proposal.title, Title):
        cpp_title = Title(title.key, **{**title.slots, "header": header})
        proposal.title = title.slots.get("title", title) if is_included else cpp_title
    return proposal
