"""The syntax tree that every dialect is parsed into, and its types."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

type TypeKind = Literal[
    "unknown",
    "void",
    "bool",
    "int",
    "real",
    "char",
    "string",
    "indexed",
    "list",
    "collection",
    "tuple",
    "record",
    "opaque",
]


class Type(NamedTuple):
    """`indexed` is an array without a known size; `opaque` is a type from a line of C++."""

    kind: TypeKind
    arguments: tuple[Type, ...] = ()
    """The element type of a container, or the member types of a tuple."""
    name: str = ""
    """The name of a record or an opaque type."""
    index_base: int | None = None

    @property
    def is_container(self) -> bool:
        return self.kind in ("indexed", "list", "collection")

    @property
    def is_text(self) -> bool:
        return self.kind in ("char", "string")

    @property
    def is_number(self) -> bool:
        return self.kind in ("int", "real")

    @property
    def innermost(self) -> Type:
        """The scalar type of an array of any number of dimensions."""
        return self.element.innermost if self.is_container else self

    @property
    def element(self) -> Type:
        return self.arguments[0] if self.is_container else CHAR if self.is_text else UNKNOWN


UNKNOWN, VOID, BOOL = Type("unknown"), Type("void"), Type("bool")
INT, REAL, CHAR, STRING = Type("int"), Type("real"), Type("char"), Type("string")
UNSIZED_ARRAY = Type("indexed", (UNKNOWN,))


@dataclass(eq=False)
class Variable:
    """A variable, parameter, record field or function result."""

    name: str
    type: Type = UNKNOWN
    is_constant: bool = False
    is_parameter: bool = False
    is_reference: bool | None = None
    """How a parameter is passed. None leaves it to the dialect."""
    is_global: bool = False
    is_external: bool = False
    """Whether C++ code declares it."""
    is_input: bool = False
    is_read: bool = False
    is_mutated: bool = False
    """Whether one of its elements or fields changes."""

    def __post_init__(self) -> None:
        self.is_typed = self.type.innermost != UNKNOWN
        """Whether the pseudocode states the type, which inference must then keep."""


@dataclass
class Expression:
    is_parenthesized: bool = field(default=False, kw_only=True, compare=False)


@dataclass
class Constant(Expression):
    value: str
    """A number, `true`, `false`, or the content of a string with its escape sequences."""
    type: Type


@dataclass
class Name(Expression):
    identifier: str
    variable: Variable = field(default_factory=lambda: Variable(""), compare=False)
    """Set by name resolution."""


@dataclass
class Index(Expression):
    container: Expression
    index: Expression


@dataclass
class Member(Expression):
    owner: Expression
    name: str


@dataclass
class Call(Expression):
    """A method's receiver is the first argument."""

    name: str
    arguments: list[Expression]
    syntax: Literal["function", "method", "phrase"] = "function"
    variable: Variable = field(default_factory=lambda: Variable(""), compare=False)
    """Holds the inferred type of a call to `input`."""


@dataclass
class Unary(Expression):
    operator: str
    operand: Expression


@dataclass
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression


@dataclass
class Conditional(Expression):
    condition: Expression
    consequence: Expression
    alternative: Expression


@dataclass
class ListLiteral(Expression):
    items: list[Expression]


@dataclass
class TupleLiteral(Expression):
    items: list[Expression]


@dataclass
class NewArray(Expression):
    sizes: list[Expression]
    type: Type
    fill: Expression | None = None


@dataclass(eq=False, kw_only=True)
class Statement:
    """Without a subclass, a line that has no code: a comment, or only the target of a jump."""

    line: int = 0
    """The zero-based line number."""
    comment: str = ""
    step_number: str = ""
    body: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class Declare(Statement):
    target: Name
    type: Type = UNKNOWN
    value: Expression | None = None
    modifier: Literal["", "constant", "global"] = ""


@dataclass(eq=False)
class Assign(Statement):
    target: Expression
    value: Expression
    operator: str = ""
    """The `+` of `+=`."""


@dataclass(eq=False)
class Input(Statement):
    targets: list[Expression]
    types: list[Type]
    prompt: Expression | None = None


@dataclass(eq=False)
class Output(Statement):
    items: list[Expression]
    separator: Expression | None = None
    """None leaves the spacing to the dialect."""
    terminator: Expression | None = None
    """None ends the line."""


@dataclass(eq=False)
class Evaluate(Statement):
    call: Expression


@dataclass(eq=False)
class Return(Statement):
    value: Expression | None = None


@dataclass(eq=False)
class Jump(Statement):
    kind: Literal["break", "continue", "stop", "goto"]
    target_step: str = ""


@dataclass(eq=False)
class Block(Statement):
    """A statement whose line is the header of its body."""


@dataclass(eq=False)
class Branch(Block):
    """One `if`, `else if` or `else`. The branches of a chain are consecutive siblings."""

    condition: Expression | None
    is_continuation: bool = False


@dataclass(eq=False)
class Loop(Block):
    pass


@dataclass(eq=False)
class While(Loop):
    condition: Expression
    is_until: bool = False
    """Whether the line said `until`. `condition` is negated already."""


@dataclass(eq=False)
class DoWhile(Loop):
    condition: Expression | None = None
    condition_line: int = 0


@dataclass(eq=False)
class For(Loop):
    counter: Name
    start: Expression
    end: Expression
    stride: Expression | None = None
    is_inclusive: bool | None = None
    """None if the line does not say."""


@dataclass(eq=False)
class ForEach(Loop):
    item: Name
    container: Expression


@dataclass(eq=False)
class Definition(Block):
    pass


@dataclass(eq=False)
class Function(Definition):
    name: str
    parameters: list[Variable]
    result: Variable
    keyword: str = ""


@dataclass(eq=False)
class Record(Definition):
    name: str


@dataclass(eq=False)
class Verbatim(Statement):
    """A line of C++."""

    code: str
    used_names: list[Name]
    declared_variables: list[Variable]


@dataclass(eq=False)
class VerbatimBlock(Verbatim, Block):
    pass


# Name resolution never sees the remaining statements: blocks.py and desugaring.py replace them.


@dataclass(eq=False)
class Switch(Block):
    subject: Expression


@dataclass(eq=False)
class Case(Block):
    condition: Expression | None
    """A test of CASE_SUBJECT, or None for the default."""


@dataclass(eq=False)
class RepeatSteps(Statement):
    first_step: str
    last_step: str
    loop: Loop


@dataclass(eq=False)
class Marker(Statement):
    """A line that only shows the structure."""

    role: Literal["begin", "end", "then", "heading"]
    block_word: str = ""
    """The `if` of `end if`; empty for a marker that ends any block."""
    counter_name: str = ""


CASE_SUBJECT = "<subject>"
_ADDING_METHODS = {"append", "push", "enqueue", "additem"}
"""Calls that create their container if no step has done so."""


def walk_statements(statements: Iterable[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        yield from walk_statements(statement.body)


def get_operands(node: Statement | Expression) -> list[Expression]:
    """Return the expressions that `node` holds directly."""
    values = (value if isinstance(value, list) else [value] for value in vars(node).values())
    return [item for items in values for item in items if isinstance(item, Expression)]


def walk_expressions(node: Statement | Expression) -> Iterator[Expression]:
    """Yield the expressions of `node`, excluding those in a statement's body."""
    if isinstance(node, Expression):
        yield node
    for operand in get_operands(node):
        yield from walk_expressions(operand)


def replace_expressions(
    node: Statement | Expression, replace: Callable[[Expression], Expression]
) -> None:
    """Replace each expression within `node`, innermost first, by the result of `replace`."""

    def visit_field(value: object) -> object:
        if isinstance(value, list):
            return list(map(visit_field, value))
        if not isinstance(value, Expression):
            return value
        replace_expressions(value, replace)
        return replace(value)

    vars(node).update({name: visit_field(value) for name, value in vars(node).items()})


def get_root_name(expression: Expression) -> Name | None:
    """Return the `a` of `a[i].b`."""
    match expression:
        case Index(container=owner) | Member(owner=owner):
            return get_root_name(owner)
    return expression if isinstance(expression, Name) else None


def get_targets(statement: Statement) -> list[Expression]:
    """Return the expressions that `statement` assigns to."""
    match statement:
        case Assign(target=TupleLiteral(items=targets)) | Input(targets=targets):
            return targets
        case Assign(target=target) | For(counter=target) | ForEach(item=target):
            return [target]
        case Declare(target=target, value=Expression()):
            return [target]
    return []


def get_counter_name(statement: Statement) -> str:
    """Return the name that a `for` loop assigns; empty for any other statement."""
    match statement:
        case For(counter=name) | ForEach(item=name):
            return name.identifier
    return ""


def get_names(statement: Statement) -> list[Name]:
    return [node for node in walk_expressions(statement) if isinstance(node, Name)]


def get_read_names(statement: Statement) -> list[Name]:
    """Return the names whose values `statement` needs. `a[i] = 0` needs only `i`."""
    written = [get_root_name(target) for target in get_targets(statement)]
    match statement:
        case Declare(target):
            written = [target]
        case Assign(operator=operator) if operator:
            written = []
        case Evaluate(Call(name, [Name() as container, _])) if name.lower() in _ADDING_METHODS:
            written = [container]
    return [name for name in get_names(statement) if not any(name is target for target in written)]


def create_integer(value: int) -> Expression:
    return Unary("-", create_integer(-value)) if value < 0 else Constant(str(value), INT)


def get_integer(expression: Expression | None) -> int | None:
    """Return the value of an integer literal."""
    match expression:
        case Constant(value, Type(kind="int")):
            return int(value)
        case Unary("-", Constant(value, Type(kind="int"))):
            return -int(value)
    return None


def add_offset(expression: Expression, offset: int) -> Expression:
    """Return `expression + offset`, with the constants folded."""
    if (value := get_integer(expression)) is not None:
        return create_integer(value + offset)
    match expression:
        case Binary("+" | "-" as sign, left, right) if (term := get_integer(right)) is not None:
            return add_offset(left, offset + (term if sign == "+" else -term))
    if not offset:
        return expression
    return Binary("+" if offset > 0 else "-", expression, create_integer(abs(offset)))


NEGATED_COMPARISONS = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def negate(condition: Expression) -> Expression:
    match condition:
        case Binary(operator, left, right) if operator in NEGATED_COMPARISONS:
            return Binary(NEGATED_COMPARISONS[operator], left, right)
        case Unary("not", operand):
            return operand
    return Unary("not", condition)
