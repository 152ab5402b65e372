"""Nests parsed lines into blocks, and reports missing and misplaced end markers.

If the end markers balance, they alone decide the nesting. Otherwise indentation decides which
blocks have a marker.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from string import Template

from unstuck.text.edits import Edit
from unstuck.translation.issues import Issue, IssueFix
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.dialects import Dialect
from unstuck.translation.parsing.lexer import INDENT_WIDTH, SourceLine
from unstuck.translation.parsing.syntax_tree import Statement

_LOOP_KINDS = {"for", "while", "do"}
_KINDS_OF_END_WORD = {
    "": {"if", "case", "function", "record", "other", *_LOOP_KINDS},
    "if": {"if"},
    "while": {"while"},
    **{word: {"for"} for word in ("for", "foreach")},
    **dict.fromkeys(("loop", "do", "repeat"), _LOOP_KINDS),
    **{word: {"case"} for word in ("switch", "case", "select")},
    **{word: {"record"} for word in ("type", "record", "structure")},
}
_BLOCK_KINDS = {
    tree.Branch: "if",
    tree.For: "for",
    tree.ForEach: "for",
    tree.While: "while",
    tree.DoWhile: "do",
    tree.Switch: "case",
    tree.Function: "function",
    tree.Record: "record",
}


@dataclass(eq=False)
class Entry:
    """One statement in the file's order. A line may have several."""

    statement: Statement
    source: SourceLine
    column: int
    is_parsed: bool = True
    inline_body: list[Statement] = field(default_factory=list)
    """The statements on the same line as a header."""
    is_bounded: bool = False
    """Whether another entry `closes` it."""
    closes: Entry | None = None
    """The header that it ends, for an `until` line or the end of `repeat steps 2 to 4`."""

    @property
    def kind(self) -> str:
        return _BLOCK_KINDS.get(type(self.statement), "other")

    @property
    def is_else(self) -> bool:
        return isinstance(self.statement, tree.Branch) and self.statement.is_continuation

    @property
    def is_header(self) -> bool:
        is_label = isinstance(self.statement, tree.Case)
        return isinstance(self.statement, tree.Block) and not (self.is_else or is_label)

    @property
    def ended_kinds(self) -> Set[str]:
        """The kinds of block that it can end."""
        if isinstance(self.statement, tree.Marker) and self.statement.role == "end":
            return _KINDS_OF_END_WORD.get(self.statement.block_word, {"function"})
        return set()


@dataclass
class _Frame:
    header: Entry
    """For an `else`, the `if` of its chain."""
    statement: Statement
    column: int
    awaits_marker: bool


def build_blocks(
    entries: Sequence[Entry], dialect: Dialect, tolerance: int
) -> tuple[list[Statement], list[Issue]]:
    """`tolerance` is the largest difference between two columns of the same depth."""
    ended_kinds = {kind for entry in entries for kind in entry.ended_kinds}
    headers = [entry for entry in entries if entry.is_header]
    marked = {header for header in headers if header.kind in ended_kinds and not header.inline_body}
    builder = _Builder(entries, marked, dialect, tolerance)
    if builder.error_count:
        aligned = {header for header in headers if _has_aligned_marker(entries, header, tolerance)}
        is_indented = len({entry.column // (tolerance + 1) for entry in entries}) > 1
        alternative = aligned if is_indented else marked | aligned
        if _Builder(entries, alternative, dialect, tolerance).error_count <= builder.error_count:
            marked = alternative
        # Each build replaces the statements' bodies, so the chosen one must be the last.
        builder = _Builder(entries, marked, dialect, tolerance)
    return builder.statements, builder.issues


def _has_aligned_marker(entries: Sequence[Entry], header: Entry, tolerance: int) -> bool:
    for entry in entries[entries.index(header) + 1 :]:
        offset = entry.column - header.column
        is_part = entry.is_else or isinstance(entry.statement, tree.Case)
        is_same_line = entry.source is header.source and not entry.ended_kinds
        is_skipped = is_same_line or not entry.source.text or (is_part and offset >= -tolerance)
        if offset <= tolerance and not is_skipped:
            return offset >= -tolerance and bool(entry.ended_kinds)
    return False


class _Builder:
    def __init__(
        self, entries: Sequence[Entry], marked: Set[Entry], dialect: Dialect, tolerance: int
    ) -> None:
        self._entries, self._dialect, self._tolerance = entries, dialect, tolerance
        self._marked = marked | {entry for entry in entries if entry.is_bounded}
        self._frames: list[_Frame] = []
        self._comments: list[Statement] = []
        self._optional_marker_count = 0
        self.statements: list[Statement] = []
        self.issues: list[Issue] = []
        self.error_count = 0
        self._columns = self._indent_flat_bodies()
        for entry in entries:
            entry.statement.body = list(entry.inline_body)
            if entry.source.text:
                self._add_entry(entry)
                self._previous = entry.source
            else:  # A comment attaches to the next step, whatever its indentation.
                self._comments.append(entry.statement)
        while self._frames:
            self._close_frame()
        self.statements += self._comments

    def _indent_flat_bodies(self) -> dict[Entry, int]:
        """Give a header without indentation or an end marker the next step, or all up to `else`."""
        steps = [entry for entry in self._entries if entry.source.text]
        columns = {entry: entry.column for entry in steps}
        has_marked_if = any(entry.kind == "if" for entry in self._marked)
        for index, header in reversed(list(enumerate(steps))):
            is_open = (header.is_header and header not in self._marked) or header.is_else
            if not is_open or header.inline_body or not header.is_parsed or header.kind == "case":
                continue
            limit, rest = columns[header] + self._tolerance, steps[index + 1 :]
            if (rest and columns[rest[0]] > limit) or (header.is_else and has_marked_if):
                continue
            if not rest or rest[0].is_else or rest[0].ended_kinds:
                self.issues.append(Issue(header.source.number, "step-empty"))
                continue
            peers = [entry for entry in rest[1:] if columns[entry] <= limit and not entry.closes]
            branch = next((peer for peer in peers if peer.kind == "if"), None)
            has_else = header.kind == "if" and branch and branch.is_else
            if has_else and branch and getattr(header.statement, "condition", None):
                peers = [branch]
            elif peers and getattr(peers[0].statement, "kind", "") != "stop":
                self.issues.append(Issue(header.source.number, "step-unindented"))
            shift = limit + INDENT_WIDTH - columns[rest[0]]
            for entry in rest[: rest.index(peers[0])] if peers else rest:
                columns[entry] += shift
        return columns

    def _add_entry(self, entry: Entry) -> None:
        statement, column = entry.statement, self._columns[entry]
        if entry.closes or entry.ended_kinds:
            self._end_block(entry)
            return
        if entry.is_else:
            self._add_else(entry)
        elif isinstance(statement, tree.Case):
            self._add_case(entry, statement)
        else:
            is_definition = isinstance(statement, tree.Definition)
            is_in_case = self._frames and self._frames[-1].header.source is entry.source
            if not (is_in_case and isinstance(self._frames[-1].statement, tree.Case)):
                self._close_indented(column - self._tolerance)
            while is_definition and any(frame.header.kind == "function" for frame in self._frames):
                self._close_frame()
            self._append_statements(statement)
            if entry.is_header:
                self._frames.append(_Frame(entry, statement, column, entry in self._marked))

    def _get_siblings(self) -> list[Statement]:
        return self._frames[-1].statement.body if self._frames else self.statements

    def _append_statements(self, *statements: Statement) -> None:
        self._get_siblings().extend([*self._comments, *statements])
        self._comments = []

    def _close_indented(self, column: int) -> None:
        """Close the blocks without markers whose headers are at `column` or further right."""
        while self._frames and not self._frames[-1].awaits_marker:
            if self._frames[-1].column < column:
                break
            self._close_frame()

    def _close_down_to(self, frame: _Frame) -> None:
        while self._frames[-1] is not frame:
            self._close_frame()

    def _add_else(self, entry: Entry) -> None:
        branch, column = entry.statement, self._columns[entry]
        assert isinstance(branch, tree.Branch)
        previous = self._get_siblings()[-1:]
        # In `} else {`, the brace has closed the `if` already.
        if previous and _accepts_else(previous[0]) and self._previous.text.startswith("}"):
            self._get_siblings().append(branch)
            self._frames.append(_Frame(entry, branch, column, True))
            return
        for frame in reversed(self._frames):
            is_near = frame.awaits_marker or frame.column <= column + self._tolerance
            if is_near and frame.header.kind == "case" and not branch.condition:
                label = tree.Case(None, line=branch.line, body=list(entry.inline_body))
                self._add_case(entry, label)
                return
            if is_near and _accepts_else(frame.statement):
                self._close_down_to(frame)
                if self._dialect.end_markers.get("if") == "}":  # It is missing before `else`.
                    self._close_frame()
                else:
                    self._frames.pop()
                self._get_siblings().append(branch)
                self._frames.append(_Frame(frame.header, branch, frame.column, frame.awaits_marker))
                return
        self._add_unmatched(entry, "step-else-without-if")

    def _add_case(self, entry: Entry, label: tree.Case) -> None:
        column = self._columns[entry] + self._tolerance
        for frame in reversed(self._frames):
            is_near = frame.awaits_marker or frame.column <= column
            if is_near and isinstance(frame.statement, tree.Switch):
                self._close_down_to(frame)
                frame.statement.body.append(label)
                header = Entry(frame.statement, entry.source, entry.column)
                self._frames.append(_Frame(header, label, frame.column, frame.awaits_marker))
                return
        self._add_unmatched(entry, "step-unclear")

    def _add_unmatched(self, entry: Entry, key: str) -> None:
        self.error_count += 1
        self.issues.append(Issue(entry.source.number, key, {}, "error"))
        block = tree.Block(line=entry.source.number)
        self._append_statements(block)
        self._frames.append(_Frame(Entry(block, entry.source, 0), block, entry.column, False))

    def _end_block(self, entry: Entry) -> None:
        marker, source = entry.statement, entry.source
        waiting = [
            frame
            for frame in reversed(self._frames)
            if frame.awaits_marker and not isinstance(frame.statement, tree.Case)
        ]
        if entry.closes:
            matching = [frame for frame in waiting if frame.header is entry.closes]
        else:
            waiting = [frame for frame in waiting if not frame.header.is_bounded]
            matching = [frame for frame in waiting if frame.header.kind in entry.ended_kinds]
            is_aligned = waiting and waiting[0].header.column == entry.column
            if is_aligned and all(frame.header.column != entry.column for frame in matching):
                matching = waiting
        if matching:
            frame = matching[0]
            self._close_down_to(frame)
            self._append_statements()
            self._frames.pop()
            self._check_marker(entry, frame.header)
            # `else if` may be written as a nested `if`, with a marker of its own.
            branches = (
                sibling
                for sibling in self._get_siblings()
                if sibling.line > frame.header.source.number
            )
            self._optional_marker_count = sum(map(_accepts_else, branches))
        elif self._optional_marker_count and "if" in entry.ended_kinds:
            self._optional_marker_count -= 1
        elif not entry.closes:
            self.error_count += 1
            line_start = self._previous.line_end if entry is not self._entries[0] else source.start
            slots = {"marker": source.text}
            edit = Edit(line_start, source.line_end, "")
            fix = IssueFix("step-fix-remove", {"text": source.text}, edit, False)
            self.issues.append(Issue(source.number, "step-extra-end", slots, "error", fix))
        if marker.step_number or marker.comment:
            self._append_statements(
                Statement(line=marker.line, comment=marker.comment, step_number=marker.step_number)
            )

    def _check_marker(self, entry: Entry, header: Entry) -> None:
        if entry.closes or not isinstance(entry.statement, tree.Marker):
            return
        source, name = entry.source, entry.statement.counter_name
        expected = self._spell_marker(header)
        if header.kind not in entry.ended_kinds:
            self.error_count += 1
        elif (
            name
            and header.kind == "for"
            and name.lower() != tree.get_counter_name(header.statement).lower()
        ):
            expected = source.text.removesuffix(name) + tree.get_counter_name(header.statement)
        else:
            return
        slots = {"old": source.text, "new": expected, "header": header.source.text}
        edit = Edit(source.start, source.start + len(source.text), expected)
        fix = IssueFix("step-fix-replace", slots, edit)
        self.issues.append(Issue(source.number, "step-wrong-end", slots, "error", fix))

    def _close_frame(self) -> None:
        """Close the innermost block, which has no end marker."""
        frame = self._frames.pop()
        header = frame.header
        if isinstance(frame.statement, tree.Case) or header.inline_body or not header.is_parsed:
            self.error_count += frame.awaits_marker and not isinstance(frame.statement, tree.Case)
            return
        if header.kind == "do":
            slots = {"header": header.source.text}
            self.issues.append(Issue(header.source.number, "step-missing-until", slots, "error"))
            return
        markers = [entry for entry in self._entries if entry.ended_kinds]
        is_required = header.kind in self._dialect.end_markers
        has_named_marker = any("other" not in entry.ended_kinds for entry in markers)
        if frame.awaits_marker or is_required or has_named_marker:
            self.error_count += 1
            marker = self._spell_marker(header)
            slots = {"marker": marker, "header": header.source.text}
            offset = self._previous.line_end
            edit = Edit(offset, offset, f"\n{header.source.indentation}{marker}")
            is_certain = not frame.awaits_marker and frame.statement.body != []
            is_certain &= self._previous.column > header.column
            fix = IssueFix("step-fix-insert", {"text": marker}, edit, is_certain)
            issue = Issue(header.source.number, "step-missing-end", slots, "error", fix)
            is_error = frame.awaits_marker or (is_required and markers)
            self.issues.append(issue if is_error else issue._replace(severity="warning"))

    def _spell_marker(self, header: Entry) -> str:
        """Return the end marker for `header`, in the spelling of the file or of its dialect."""
        keyword = getattr(header.statement, "keyword", "")
        for entry in self._entries:
            marker = entry.statement
            if not isinstance(marker, tree.Marker) or header.kind not in entry.ended_kinds:
                continue
            if marker.block_word and marker.block_word == (keyword or marker.block_word):
                counter = tree.get_counter_name(header.statement) if marker.counter_name else ""
                return f"{entry.source.text.removesuffix(marker.counter_name)}{counter}".strip()
        default = f"end {keyword or header.kind}"
        if header.source.text.split()[0].isupper():
            default = default.upper().replace(" ", "")
        template = self._dialect.end_markers.get(header.kind, default)
        spellings = {"keyword": keyword, "Keyword": keyword.title(), "KEYWORD": keyword.upper()}
        return (
            Template(template)
            .substitute(spellings, counter=tree.get_counter_name(header.statement))
            .strip()
        )


def _accepts_else(statement: Statement) -> bool:
    is_verbatim_if = isinstance(statement, tree.VerbatimBlock) and "if" in statement.code[:7]
    return is_verbatim_if or (isinstance(statement, tree.Branch) and bool(statement.condition))
