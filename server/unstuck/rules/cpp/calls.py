"""Calls of library functions that do not exist, or that are written in another form."""

from collections.abc import Iterator
from string import Formatter

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import IN_TEMPLATE, CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_descendants, get_text, list_children
from unstuck.languages.cpp.library import STD_NAME_HEADERS
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import is_sized_array
from unstuck.rules.cpp.fixtures import create_contest_fixture
from unstuck.rules.cpp.library_names import include_header
from unstuck.rules.cpp.nodes import (
    Call,
    cast_node,
    find_call,
    find_functions,
    find_node,
    is_in_block,
    qualify_name,
    read_call,
    replace_node,
)
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import compute_edit, create_insertion

_RANGE, _CHARACTERS = "{0}.begin(), {0}.end()", "{0}, {0} + {strlen}({0})"
_REWRITES = (
    # The rule id, the names (with `.` for a member), the argument count and the replacement.
    # A named field is `object`, `name` or a library function. The first that compiles is offered.
    ("len-function", "len", 1, "{0}.size()"),
    ("equals-method", ".equals", 1, "{object} == {0}"),
    ("missing-macro", "sz SZ", 1, "(int){0}.size()"),
    ("missing-macro", "all ALL", 1, _RANGE),
    ("missing-macro", "mp MP", 2, "{make_pair}({0}, {1})"),
    ("windows-function", "strrev", 1, f"{{reverse}}({_RANGE})"),
    ("windows-function", "strrev", 1, f"{{reverse}}({_CHARACTERS})"),
    ("windows-function", "strlwr", 1, f"{{transform}}({_CHARACTERS}, {{0}}, ::tolower)"),
    ("windows-function", "strupr", 1, f"{{transform}}({_CHARACTERS}, {{0}}, ::toupper)"),
    ("windows-function", "stricmp strcmpi _stricmp", 2, "{strcasecmp}({0}, {1})"),
    ("string-for-characters", "strlen", 1, "{0}.length()"),
    ("extreme-of-container", "max", 1, f"*{{max_element}}({_RANGE})"),
    ("extreme-of-container", "min", 1, f"*{{min_element}}({_RANGE})"),
    ("memset-without-size", "memset", 2, "{name}({0}, {1}, sizeof({0}))"),
    ("memset-of-container", "memset", 3, f"{{fill}}({_RANGE}, {{1}})"),
    ("time-without-argument", "time", 0, "{name}(nullptr)"),
    ("called-manipulator", "endl fixed", 0, "{name}"),
    ("manipulator-with-value", "setprecision setw", 2, "{name}({1}) << {0}"),
    ("unbraced-pair", ".push_back .push_front .push .insert", 2, "{object}.{name}({{{0}, {1}}})"),
    ("find-as-condition", ".find", 1, "{object}.count({0})"),
    ("end-of-set", ".front", 0, "*{object}.begin()"),
    ("end-of-set", ".back", 0, "*{object}.rbegin()"),
    ("adaptor-without-clear", ".clear", 0, "{object} = {{}}"),
)
_CALL_CODES = (
    *(Code.NO_MATCHING_FUNCTION, Code.NO_MATCHING_OVERLOAD, Code.NOT_A_CONDITION),
    *(Code.UNKNOWN_MEMBER, Code.INVALID_MEMBER_ACCESS),
)


@register_rule(
    *dict.fromkeys(rule for rule, *_ in _REWRITES),
    languages=[CPP],
    priority=115,
    fixtures=[
        create_cpp_fixture("string s; a = len(s);", "string s; a = s.size();"),
        create_cpp_fixture('string s; a = !s.equals("x");', 'string s; a = !(s == "x");'),
        create_cpp_fixture("string s; a = strlen(s);", "string s; a = s.length();"),
        create_contest_fixture("sort(all(v));", "sort(v.begin(), v.end());"),
        create_contest_fixture("char t[9]; strrev(t);", "char t[9]; reverse(t, t + strlen(t));"),
        create_contest_fixture("a = max(v);", "a = *max_element(v.begin(), v.end());"),
        create_contest_fixture("int t[9]; memset(t, 0);", "int t[9]; memset(t, 0, sizeof(t));"),
        create_contest_fixture("memset(v, 0, 8);", "fill(v.begin(), v.end(), 0);"),
        create_contest_fixture("srand(time());", "srand(time(nullptr));"),
        create_contest_fixture("cout << endl();", "cout << endl;"),
        create_contest_fixture("cout << setw(a, 2);", "cout << setw(2) << a;"),
        create_contest_fixture("m.insert(a, 2);", "m.insert({a, 2});"),
        create_contest_fixture("if (m.find(a)) a++;", "if (m.count(a)) a++;"),
        create_contest_fixture("set<int> s; a = s.back();", "set<int> s; a = *s.rbegin();"),
        create_contest_fixture("stack<int> s; s.clear();", "stack<int> s; s = {};"),
    ],
)
def rewrite_call(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    is_undeclared = error.code is Code.UNDECLARED_IDENTIFIER
    if not (is_undeclared or error.code in _CALL_CODES or error.category == IN_TEMPLATE):
        return
    call = find_call(snapshot, error.start)
    if not call or (is_undeclared and error.quoted_texts[0] != call.name):
        return
    key = f".{call.name}" if call.receiver else call.name
    arguments = [get_text(snapshot, node) for node in call.arguments]
    if key in snapshot.declarations or _has_other_meaning(snapshot, error, call):
        return
    for rule, names, argument_count, template in _REWRITES:
        if key not in names.split() or len(arguments) != argument_count:
            continue
        fields = {"object": get_text(snapshot, call.receiver)}
        fields["name"], edits = get_text(snapshot, call.name_node), []
        for _, name, *_ in Formatter().parse(template):
            if name and name.isidentifier() and name not in fields:
                fields[name] = qualify_name(snapshot, name) if name in STD_NAME_HEADERS else name
                edits += include_header(snapshot, name, error.start)
        code, parent = template.format(*arguments, **fields), call.node.parent
        if rule == "equals-method" and parent and parent.type.endswith("nary_expression"):
            code = f"({code})"
        edits.append(compute_edit(get_text(snapshot, call.node), code, call.node.start_byte))
        yield Proposal(edits, rule, Title("write", code=code), call.name, DECISIVE)


def _has_other_meaning(snapshot: Snapshot, error: CompilerDiagnostic, call: Call) -> bool:
    """Whether the rewritten call could compile and yet do something else."""
    if call.name == "clear":  # `= {}` would also reset a number or the learner's own struct.
        return not error.get_slot("owner_type").startswith("std::")
    if call.name in ("setprecision", "setw"):
        return not get_text(snapshot, call.node).rstrip(") ")[-1].isdigit()
    if call.name == "memset" and len(call.arguments) == 3:  # Other bytes repeat in each element.
        return get_text(snapshot, call.arguments[1]) not in ("0", "-1", "false", "true")
    if call.name == "memset":  # The size of a pointer is not that of the array.
        name = get_text(snapshot, next(iter(call.arguments), None))
        variable = snapshot.find_declaration(name, error.start)
        return not (variable and is_sized_array(snapshot, variable))
    return call.name == "find" and error.code is not Code.NOT_A_CONDITION


@register_rule(
    "unsigned-in-abs",
    languages=[CPP],
    priority=119,
    fixtures=[
        create_contest_fixture("a = abs(v.size() - a);", "a = abs((long long)(v.size() - a));"),
        create_contest_fixture("a = abs(1u - a);", "a = abs((long long)1u - a);"),
    ],
)
def fix_unsigned_in_abs(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A 32-bit difference must be widened before it wraps; a 64-bit one is converted after."""
    call = find_call(snapshot, error.start) if error.code is Code.AMBIGUOUS_CALL else None
    if call and call.name == "abs" and len(call.arguments) == 1:
        first = argument = call.arguments[0]
        while first.type == "binary_expression":
            first = list_children(first)[0]
        for node in dict.fromkeys((first, argument)):
            title = Title("convert-to-type", code=get_text(snapshot, node), type="long long")
            yield Proposal(cast_node(node, "long long"), "unsigned-in-abs", title, flags=DECISIVE)


@register_rule(
    "called-comparator",
    "comparator-type",
    "comparator-parameters",
    languages=[CPP],
    priority=111,
    fixtures=[
        create_contest_fixture(
            f"sort(v.begin(), v.end(), {old});",
            f"sort(v.begin(), v.end(), {new});",
            "bool f(int, int);\n",
        )
        for old, new in (("f()", "f"), ("greater<int>", "greater<int>()"))
    ]
    + [
        Fixture(
            *(
                f"#include <bits/stdc++.h>\nstruct P {{ int x; }} p[2];\nbool f({t} a, {t} b) "
                "{ return a.x < b.x; }\nint main() { std::sort(p, p + 2, f); }\n"
                for t in ("int", "P")
            )
        )
    ],
)
def fix_comparator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The third argument of `sort` is a function or an object that takes two elements."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is Code.EXPECTED_TOKEN and texts[index] == ")" and texts[index - 1][0] == ">":
        yield Proposal([create_insertion(error.start, "()")], "comparator-type", flags=DECISIVE)
    if error.code not in _CALL_CODES and error.category != IN_TEMPLATE:
        return
    for node in find_descendants(snapshot.tree.root, "call_expression"):
        call = read_call(snapshot, node)
        if not call or not call.name.endswith("sort") or len(call.arguments) != 3:
            continue
        first, _, comparator = call.arguments
        inner = read_call(snapshot, comparator)
        if inner and comparator.start_byte == error.start:
            edits = [replace_node(comparator, inner.name)]
            yield Proposal(edits, "called-comparator", flags=DECISIVE)
        name = texts[snapshot.get_token_index(first.start_byte)]
        container = snapshot.find_declaration(name, first.start_byte)
        functions = [*find_functions(snapshot, get_text(snapshot, comparator))]
        scopes = (node, *(function.node for function in functions))
        if container and any(s.start_byte <= error.start < s.end_byte for s in scopes):
            edits = [
                replace_node(type_node, container.type.removeprefix("struct ").rstrip("*"))
                for function in functions
                for parameter in function.parameters
                if (type_node := parameter.child_by_field_name("type"))
            ]
            yield Proposal(edits, "comparator-parameters", flags=DECISIVE)


@register_rule(
    "pop-for-value",
    languages=[CPP],
    priority=121,
    fixtures=[
        create_contest_fixture(
            "queue<int> q; a = q.pop();", "queue<int> q; a = q.front(); q.pop();"
        ),
        create_contest_fixture("int n = v.pop_back();", "int n = v.back(); v.pop_back();"),
    ],
)
def fix_pop_for_value(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Applies to a whole statement of a block, so that the added one has the same condition."""
    statement = find_node(snapshot, error.start, "declaration", "expression_statement")
    if "void" not in error.quoted_texts or not statement or not is_in_block(statement):
        return
    call = find_call(snapshot, statement.end_byte - len(");"))
    if call and call.receiver and call.name.startswith("pop"):
        for member in ("back",) if call.name == "pop_back" else ("front", "top"):
            pop = get_text(snapshot, call.node)
            code = f"{pop.replace(f'{call.name}(', f'{member}(')}; {pop}"
            edits, title = [replace_node(call.node, code)], Title("write", code=code)
            yield Proposal(edits, "pop-for-value", title, flags=DECISIVE)
