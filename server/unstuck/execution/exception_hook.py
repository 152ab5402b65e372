"""Records an uncaught exception. It is imported as `sitecustomize` in the learner's interpreter.

It must stay valid Python 3.6. It imports only modules that are built in or already loaded, since
any other could shadow a module of the learner, or be shadowed by one. It never calls a method or
property that the learner defined.
"""
# ruff: noqa: PTH100, PTH118, PTH120, PTH123

import _ast
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType, TracebackType
    from typing import Any

REPORT_NAME = "crash"
_MAX_VALUE_COUNT, _MAX_VALUE_CHARACTERS, _MAX_MESSAGE_CHARACTERS = 5, 40, 300
_MAX_INTEGER_BITS, _DIGITS_PER_BIT = 128, 0.30103
_MAX_LISTED_KEYS, _MAX_SEARCHED_KEYS = 6, 10000
_MISSING = object()
_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")


def _has_type(value: object, *types: type) -> bool:
    """Unlike `isinstance` and `in`, this cannot reach a property or a metaclass's `__eq__`."""
    return any(type(value) is candidate for candidate in types)


def _get_class_field(cls: type, name: str) -> "Any":
    return type.__dict__[name].__get__(cls)


def _find_in_class(cls: type, name: str) -> "Any":
    namespaces = (_get_class_field(base, "__dict__") for base in _get_class_field(cls, "__mro__"))
    return next((namespace[name] for namespace in namespaces if name in namespace), None)


def _is_scalar(value: object) -> bool:
    if type(value) is int:
        return value.bit_length() <= _MAX_INTEGER_BITS
    return _has_type(value, str, float, complex, bool, type(None))


def _describe_value(value: "Any") -> "tuple[str, str]":
    """Return the `kind` and `text` of a `Value`."""
    if type(value) is str:
        is_short = len(value) <= _MAX_VALUE_CHARACTERS
        return ("string", repr(value)) if is_short else ("long-string", str(len(value)))
    if _is_scalar(value):
        return "scalar", repr(value)
    if type(value) is int:
        return "long-integer", str(int(value.bit_length() * _DIGITS_PER_BIT) + 1)
    if type(value) is dict and 0 < len(value) <= _MAX_LISTED_KEYS and all(map(_is_scalar, value)):
        return "keys", ", ".join(repr(key)[:_MAX_VALUE_CHARACTERS] for key in value)
    if _has_type(value, list, tuple, set, frozenset, dict, bytes):
        return {0: "empty", 1: "one-item"}.get(len(value), "items"), str(len(value))
    if _has_type(value, type(len), type(_has_type)):
        return "function", ""
    numpy = sys.modules.get("numpy")
    if numpy and _has_type(value, numpy.ndarray):
        return "array", str(value.shape)
    if numpy and _has_type(value, numpy.int32, numpy.int64, numpy.float32, numpy.float64):
        return "scalar", str(value)
    return "object", _get_class_field(type(value), "__name__")


def _evaluate_node(node: "Any", frame: "FrameType") -> "tuple[str, Any]":
    """Return the text and value of a literal, variable, field or item; `_MISSING` for the rest."""
    kind = type(node).__name__
    if kind == "Index":  # Until Python 3.8.
        return _evaluate_node(node.value, frame)
    if kind in ("Constant", "Num", "Str"):
        value = getattr(node, node._fields[0])
        return (repr(value), value) if _is_scalar(value) else ("", _MISSING)
    if kind == "Name":
        code = frame.f_code
        is_local = node.id in code.co_varnames + code.co_cellvars + code.co_freevars
        scope = frame.f_locals if is_local or node.id in frame.f_locals else frame.f_globals
        return node.id, scope.get(node.id, _MISSING)
    if kind == "Attribute":
        text, owner = _evaluate_node(node.value, frame)
        descriptor = _find_in_class(type(owner), "__dict__")
        if type(descriptor) is type(type.__dict__["__dict__"]):
            return f"{text}.{node.attr}", descriptor.__get__(owner).get(node.attr, _MISSING)
    if kind == "Subscript":
        text, container = _evaluate_node(node.value, frame)
        key_text, key = _evaluate_node(node.slice, frame)
        return f"{text}[{key_text}]", _get_item(container, key)
    return "", _MISSING


def _get_item(container: "Any", key: "Any") -> object:
    if _has_type(container, list, tuple, str) and type(key) is int:
        return container[key] if -len(container) <= key < len(container) else _MISSING
    is_searchable = type(container) is dict and len(container) <= _MAX_SEARCHED_KEYS
    if is_searchable and _is_scalar(key) and all(map(_is_scalar, container)):
        return container.get(key, _MISSING)
    return _MISSING


def _list_children(node: "Any", excluded_fields: "tuple[str, ...]" = ()) -> "list[Any]":
    fields = [getattr(node, name, None) for name in node._fields if name not in excluded_fields]
    items = (item for field in fields for item in (field if type(field) is list else [field]))
    return [item for item in items if isinstance(item, _ast.AST)]


def _iterate_values(node: "Any", frame: "FrameType") -> "Iterator[tuple[str, str, str]]":
    if isinstance(node, (_ast.Name, _ast.Attribute, _ast.Subscript)):
        text, value = _evaluate_node(node, frame)
        if value is not _MISSING:
            if not issubclass(type(value), (type, type(sys))):
                yield (text, *_describe_value(value))
            return
    children = _list_children(node, _BLOCK_FIELDS if isinstance(node, _ast.stmt) else ())
    if isinstance(node, _ast.Subscript):
        children.reverse()  # The index comes first.
    elif isinstance(node, _ast.Call):
        if _describe_value(_evaluate_node(node.func, frame)[1])[0] == "function":
            children.remove(node.func)
    elif isinstance(node, (_ast.Assign, _ast.For)):
        children = [child for child in children if not _is_assigned_name(child)]
    for child in children:
        yield from _iterate_values(child, frame)


def _is_assigned_name(node: "Any") -> bool:
    return isinstance(node, _ast.Name) and isinstance(node.ctx, _ast.Store)


def _find_nodes(report: "dict[str, Any]", is_interrupt: bool) -> "list[Any]":
    """Return the failing expression, or else its statement and, if interrupted, its loop."""
    with open(report["path"], "rb") as file:
        pending = [compile(file.read(), report["path"], "exec", _ast.PyCF_ONLY_AST)]
    span = report["line"], report.get("column"), *report.get("end", ())
    span_fields = "lineno", "col_offset", "end_lineno", "end_col_offset"
    statement = loop = None
    while pending:
        node = pending.pop()
        pending += reversed(_list_children(node))
        if isinstance(node, _ast.stmt) and node.lineno <= report["line"]:
            statement = node
            if isinstance(node, _ast.While) and _get_last_line(node) >= report["line"]:
                loop = node
        is_exact = tuple(getattr(node, name, None) for name in span_fields) == span
        if is_exact and isinstance(node, _ast.expr) and not is_interrupt:
            return [node]
    return [node for node in (is_interrupt and loop, statement) if node]


def _get_last_line(node: "Any") -> int:
    return max([getattr(node, "lineno", 0), *map(_get_last_line, _list_children(node))])


def _format_exception(error: BaseException, directory: str) -> str:
    name = _get_class_field(type(error), "__name__")
    method = _find_in_class(type(error), "__str__")
    if _has_type(method, type(_has_type)):
        is_safe = not _is_learner_file(method.__code__.co_filename, directory)
    else:
        arguments = BaseException.__dict__["args"].__get__(error)
        items = (
            item for group in arguments for item in (group if type(group) is tuple else [group])
        )
        is_safe = type(method) is type(object.__str__) and all(map(_is_scalar, items))
    detail = str(error)[:_MAX_MESSAGE_CHARACTERS].replace("\n", " ") if is_safe else ""
    return f"{name}: {detail}" if detail else str(name)


def _is_learner_file(path: str, directory: str) -> bool:
    is_inside = os.path.realpath(path).startswith(os.path.join(directory, ""))
    is_package = "site-packages" in path or "dist-packages" in path
    is_library = is_package or path.startswith(("<", os.path.dirname(os.__file__)))
    return is_inside and not is_library


def _fill_report(report: "dict[str, Any]", error: BaseException, traceback: "Any") -> None:
    """`report` initially holds the script's `path`. It is usable even if this raises."""
    directory = os.path.dirname(report["path"])
    report["message"] = _format_exception(error, directory)
    entries = []
    while traceback:
        if _is_learner_file(traceback.tb_frame.f_code.co_filename, directory):
            entries.append(traceback)
        traceback = traceback.tb_next
    if isinstance(error, SyntaxError) and _is_learner_file(error.filename or "<", directory):
        report.update(path=os.path.realpath(error.filename or ""), line=error.lineno or 0)
        return
    if not entries:
        return
    entry = entries.pop()
    code = entry.tb_frame.f_code
    report.update(path=os.path.realpath(code.co_filename), line=entry.tb_lineno or 0)
    if entries and entries[-1].tb_frame.f_code.co_filename == code.co_filename:
        report["caller_line"] = entries[-1].tb_lineno or 0
    if hasattr(code, "co_positions"):  # From Python 3.11.
        line, end_line, column, end_column = list(code.co_positions())[entry.tb_lasti // 2]
        if None not in (line, end_line, column, end_column):
            report.update(line=line, column=column, end=(end_line, end_column))
    nodes = _find_nodes(report, isinstance(error, KeyboardInterrupt))
    values = [value for node in nodes for value in _iterate_values(node, entry.tb_frame)]
    report["values"] = sorted(set(values), key=values.index)[:_MAX_VALUE_COUNT]


def _install_hook() -> None:
    work_directory, process_id, previous_hook = (
        os.path.dirname(__file__),
        os.getpid(),
        sys.excepthook,
    )
    script = os.path.realpath(sys.argv[0]) if hasattr(sys, "argv") else ""

    def handle_exception(
        error_type: "type[BaseException]", error: BaseException, traceback: "TracebackType | None"
    ) -> None:
        previous_hook(error_type, error, traceback)
        if os.getpid() != process_id:
            return
        # Until Python 3.7, `sys.argv` is set only after `sitecustomize` is imported.
        report = {"message": "Exception", "path": script or os.path.realpath(sys.argv[0])}
        try:  # noqa: SIM105 - `contextlib` cannot be imported.
            _fill_report(report, error, traceback)
        except Exception:  # The source may have been deleted, or memory be exhausted.
            pass
        with open(os.path.join(work_directory, REPORT_NAME), "w", encoding="ascii") as file:
            file.write(ascii(report))

    sys.excepthook = handle_exception


def _restore_environment() -> None:
    """Remove this directory from the search path, and import the `sitecustomize` that it hid."""
    work_directory, _, search_path = os.environ.pop("PYTHONPATH").partition(os.pathsep)
    if search_path:
        os.environ["PYTHONPATH"] = search_path
    sys.path.remove(os.path.abspath(work_directory))
    module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        pass
    finally:
        sys.modules.setdefault(__name__, module)


if __name__ == "sitecustomize":
    _restore_environment()
    _install_hook()
