"""Values that need a conversion to initialize a variable, or to be an argument or a result."""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.diagnostics.clang_types import (
    parse_argument_mismatches,
    parse_types,
)
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import get_text, list_children
from unstuck.languages.cpp.library import FUNCTIONS, get_header_index
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import find_type_start
from unstuck.rules.c.usage import find_uses
from unstuck.rules.common.tokens import replace_span
from unstuck.rules.cpp.library_names import include_header
from unstuck.rules.cpp.nodes import (
    call_member,
    cast_node,
    find_call,
    find_node,
    get_field_text,
    qualify_name,
    read_call,
    replace_node,
    wrap_node,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit

NUMBER_TYPES = frozenset(
    "int,long,long long,unsigned int,unsigned long,unsigned long long,float,double".split(",")
)
PARSE_FUNCTION_BY_TYPE = {
    "int": "stoi",
    "long": "stol",
    "long long": "stoll",
    "float": "stof",
    "double": "stod",
}
_CONVERSION_CODES = (Code.NO_VIABLE_CONVERSION, Code.INVALID_CONVERSION, Code.INCOMPATIBLE_TYPE)
_SEARCHES = ("lower_bound", "upper_bound", "find")
_SITE_TYPES = ("init_declarator", "assignment_expression", "return_statement")


@register_rule(
    "string-for-characters",
    "string-for-number",
    "number-for-string",
    "iterator-for-value",
    "iterator-for-index",
    "value-for-pointer",
    "uncast-allocation",
    "parentheses-for-pair",
    "address-for-reference",
    "missing-new",
    languages=[CPP],
    priority=117,
    fixtures=[
        create_cpp_fixture("string s; a = atoi(s);", "string s; a = atoi(s.c_str());"),
        create_cpp_fixture("string s; int n = s;", "string s; int n = stoi(s);"),
        create_cpp_fixture("string s = a;", "string s = to_string(a);"),
        create_cpp_fixture("string t; string s = t[0];", "string t; string s = string(1, t[0]);"),
        create_cpp_fixture("string s; a = s.begin();", "string s; a = *s.begin();"),
        create_cpp_fixture("string s; cout << s.begin();", "string s; cout << *s.begin();"),
        create_cpp_fixture(
            "int v[2]; a = lower_bound(v, v + 2, b);", "int v[2]; a = lower_bound(v, v + 2, b) - v;"
        ),
        create_cpp_fixture("swap(&a, &b);", "swap(a, b);"),
        create_cpp_fixture("int *p = a;", "int *p = &a;"),
        create_cpp_fixture("int *p = malloc(4);", "int *p = (int *)malloc(4);"),
        create_cpp_fixture("pair<int, int> p = (a, b);", "pair<int, int> p = {a, b};"),
        Fixture(*(f"void f(int &n);\nvoid g(int a) {{ f({a}); }}\n" for a in ("&a", "a"))),
        create_cpp_fixture("string *s = string();", "string *s = new string();"),
    ],
)
def fix_mismatched_value(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for value, value_type, target_type in _find_mismatches(snapshot, error):
        for proposal in _propose_conversions(snapshot, value, value_type, target_type):
            yield proposal
            # clang names only the first mismatch of a call, and its error stays until the last.
            if value.parent and value.parent.type == "argument_list":
                edits = [
                    edit
                    for other in list_children(value.parent)
                    if other == value or _has_same_form(snapshot, value, other)
                    for conversion in _propose_conversions(snapshot, other, value_type, target_type)
                    for edit in conversion.edits
                ]
                yield Proposal(edits, proposal.rule, flags=proposal.flags)


def _has_same_form(snapshot: Snapshot, first: Node, second: Node) -> bool:
    """Whether both expressions have one node type, and start with tokens of one symbol."""
    indices = (snapshot.get_token_index(node.start_byte) for node in (first, second))
    return first.type == second.type and len({snapshot.symbols[index] for index in indices}) == 1


def _find_mismatches(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[tuple[Node, str, str]]:
    """Yield each expression that `error` rejects, with its type and the type that is required."""
    if error.notes and (call := find_call(snapshot, error.start)):
        for index, value_type, target_type in dict.fromkeys(parse_argument_mismatches(error)):
            # `toupper` and `isdigit` declare their character as an `int`.
            if index < len(call.arguments) and get_header_index().get(call.name) != "cctype":
                yield call.arguments[index], value_type, target_type
        # A template's note names no argument, or an alias of its type.
        for node in call.arguments if call.name in FUNCTIONS else ():
            if get_field_text(snapshot, node, "operator") == "&" and len(list_children(node)) == 1:
                yield node, "T *", "T"
    if len(types := parse_types(error.message)) != 2:
        return
    if error.code is Code.INVALID_OPERANDS:
        operands = list_children(find_node(snapshot, error.start, "binary_expression"))
        for operand, name, other in zip(operands, types, types[::-1], strict=False):
            if "_iter" in name and "iter" not in other:
                yield operand, name, other
    if error.code not in _CONVERSION_CODES:
        return
    if error.code is not Code.NO_VIABLE_CONVERSION:  # The other messages name the target first.
        types.reverse()
    site = find_node(snapshot, error.start, *_SITE_TYPES, "argument_list")
    if site and site.type in _SITE_TYPES and not site.has_error:
        for value in list_children(site)[-1:]:
            yield value, types[0], types[1]


def _propose_conversions(
    snapshot: Snapshot, value: Node, value_type: str, target_type: str
) -> Iterator[Proposal]:
    code, operands = get_text(snapshot, value), list_children(value)
    if value_type == "string" and target_type == "char *":
        yield Proposal(call_member(value, "c_str"), "string-for-characters", flags=DECISIVE)
    elif value_type == "string" and (name := PARSE_FUNCTION_BY_TYPE.get(target_type)):
        # The declared type of the target may be the mistake instead.
        edits = wrap_node(value, f"{qualify_name(snapshot, name)}(", ")")
        title = Title("convert-with", code=code, name=name)
        yield Proposal(edits, "string-for-number", title, flags=DECISIVE | AMBIGUOUS)
    elif target_type == "string" and value_type in NUMBER_TYPES and value.type != "char_literal":
        edits = wrap_node(value, f"{qualify_name(snapshot, 'to_string')}(", ")")
        title = Title("convert-to-string", code=code)
        yield Proposal(edits, "number-for-string", title, flags=DECISIVE | AMBIGUOUS)
    elif (value_type, target_type) == ("char", "string") and value.type != "char_literal":
        edits = wrap_node(value, f"{qualify_name(snapshot, 'string')}(1, ", ")")
        title = Title("convert-to-type", code=code, type="string")
        yield Proposal(edits, "number-for-string", title, "char", DECISIVE | AMBIGUOUS)
    elif value_type == "void *" and target_type.endswith("*"):
        title = Title("convert-to-type", code=code, type=target_type)
        yield Proposal(cast_node(value, target_type), "uncast-allocation", title, flags=DECISIVE)
    elif [operand.type for operand in operands] == ["comma_expression"] and code[0] == "(":
        edits = [replace_node(value, f"{{{code[1:-1]}}}")]
        yield Proposal(edits, "parentheses-for-pair", flags=DECISIVE)
    elif code.startswith("&") and value_type == f"{target_type} *":
        edits = [Edit(value.start_byte, operands[0].start_byte, "")]
        yield Proposal(edits, "address-for-reference", flags=DECISIVE)
    elif value.type == "identifier" and target_type == f"{value_type} *":
        yield Proposal(wrap_node(value, "&", ""), "value-for-pointer", flags=DECISIVE | AMBIGUOUS)
    elif (
        target_type == f"{value_type} *"
        and get_field_text(snapshot, value, "function") == value_type
    ):
        yield Proposal(wrap_node(value, "new ", ""), "missing-new", flags=DECISIVE | AMBIGUOUS)
    elif "_iter" in value_type or value_type == f"{target_type} *":
        call = read_call(snapshot, value)
        is_extreme = call and call.name in ("max_element", "min_element")
        flags = DECISIVE if is_extreme else DECISIVE | AMBIGUOUS
        is_search = call and call.name in _SEARCHES and len(call.arguments) > 2
        if call and is_search and value.parent and value.parent.type in _SITE_TYPES:
            begin = get_text(snapshot, call.arguments[0]).partition("+")[0].strip()
            edits = wrap_node(value, "", f" - {begin}")
            yield Proposal(edits, "iterator-for-index", flags=flags)
        if value.type in ("call_expression", "identifier") and (
            is_extreme or "_iter" in value_type
        ):
            yield Proposal(wrap_node(value, "*", ""), "iterator-for-value", flags=flags)


@register_rule(
    "declared-type",
    languages=[CPP],
    priority=118,
    fixtures=[
        create_cpp_fixture("int row = new int[a];", "int *row = new int[a];"),
        create_cpp_fixture("int *row = new double[a];", "double *row = new double[a];"),
        create_cpp_fixture('int name = "Ann";', 'string name = "Ann";'),
    ],
)
def fix_declared_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A variable whose type does not fit the `new` or the string that initializes it."""
    if error.code is not Code.INVALID_CONVERSION:
        return
    declarator = find_node(snapshot, error.start, "init_declarator")
    if not declarator or not declarator.parent or len(list_children(declarator.parent)) != 2:
        return
    type_node, (name, *_, value) = list_children(declarator.parent)[0], list_children(declarator)
    code = get_text(snapshot, value)
    if value.type == "new_expression":
        new_type = get_field_text(snapshot, value, "type")
        is_same_type = new_type == get_text(snapshot, type_node)
        edits = wrap_node(name, "*", "") if is_same_type else [replace_node(type_node, new_type)]
        flags = DECISIVE if is_same_type else DECISIVE | AMBIGUOUS
        yield Proposal(edits, "declared-type", "", "new", flags)
    elif value.type == "string_literal" and len(code) > len('"\\n"') and not code[1].isdigit():
        edits = include_header(snapshot, "string", error.start)
        edits.append(replace_node(type_node, qualify_name(snapshot, "string")))
        title = Title("change-type", name=get_text(snapshot, name), type="string")
        yield Proposal(edits, "declared-type", title, "string", DECISIVE)


@register_rule(
    "element-type",
    languages=[CPP],
    priority=127,
    fixtures=[
        create_cpp_fixture(*(f"string v[2]; for ({t} s : v) cout << s;" for t in ("int", "string")))
    ],
)
def fix_element_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The variable of a range `for` has another type than the elements."""
    loop = find_node(snapshot, error.start, "for_range_loop")
    type_node = loop and loop.child_by_field_name("type")
    if error.code not in _CONVERSION_CODES or not loop or not type_node:
        return
    if error.start < list_children(loop)[-1].start_byte:
        is_string = parse_types(error.message)[0] == "string"
        edits = [replace_node(type_node, qualify_name(snapshot, "string") if is_string else "auto")]
        yield Proposal(edits, "element-type", flags=DECISIVE)


@register_rule(
    "container-for-size",
    "pair-in-stream",
    languages=[CPP],
    priority=142,
    fixtures=[
        create_cpp_fixture("string s; while (a < s) a++;", "string s; while (a < s.size()) a++;"),
        create_cpp_fixture(
            *(f"pair<int, int> p; cin >> {v};" for v in ("p", "p.first >> p.second"))
        ),
    ],
)
def fix_object_operand(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The right operand is a whole object, where a member of it is meant."""
    node = find_node(snapshot, error.start, "binary_expression")
    if error.code is not Code.INVALID_OPERANDS or not node:
        return
    operator, operand = get_field_text(snapshot, node, "operator"), list_children(node)[-1]
    code, types = get_text(snapshot, operand), parse_types(error.message)
    loop = find_node(snapshot, error.start, "for_statement", "while_statement")
    is_condition = loop and error.start < list_children(loop)[-1].start_byte
    if operator == "<" and types[0] in NUMBER_TYPES and is_condition:
        yield Proposal(call_member(operand, "size"), "container-for-size", flags=DECISIVE)
    elif operator in ("<<", ">>") and "pair<" in types[-1] and "(" not in code:
        separator = ' << " " << ' if operator == "<<" else " >> "
        edits = wrap_node(operand, "", f".first{separator}{code}.second")
        flags = DECISIVE if operator == ">>" else DECISIVE | AMBIGUOUS
        yield Proposal(edits, "pair-in-stream", flags=flags)


@register_rule(
    "scalar-for-string",
    languages=[CPP],
    priority=143,
    fixtures=[
        create_cpp_fixture(*(f"{t} s; cin >> s; a = s[0];" for t in ("char", "string"))),
        create_cpp_fixture(*(f"{t} s; cin >> s; a = s.size();" for t in ("int", "string"))),
    ],
)
def fix_scalar_for_string(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A variable that is read as a whole, and then used like a string."""
    if error.code not in (Code.NOT_SUBSCRIPTABLE, Code.INVALID_MEMBER_ACCESS):
        return
    texts = snapshot.token_texts
    name = texts[snapshot.get_token_index(error.start) - 1]
    variable = snapshot.find_declaration(name, error.start)
    if not variable or texts[(index := snapshot.get_token_index(variable.start)) + 1] != ";":
        return
    uses = find_uses(snapshot, variable)
    is_read = any(texts[use - 1] == ">>" and texts[use + 1] in (";", ">>") for use in uses)
    if is_read and (type_index := find_type_start(snapshot, index)) and texts[index - 1] != ",":
        edits = [replace_span(snapshot, type_index, index, qualify_name(snapshot, "string"))]
        title = Title("change-type", name=name, type="string")
        yield Proposal(edits, "scalar-for-string", title, flags=DECISIVE | AMBIGUOUS | NON_LOCAL)
