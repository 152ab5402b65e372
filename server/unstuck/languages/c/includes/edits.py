"""Inserts an `#include` directive next to the existing ones."""

from unstuck.languages.c.includes.directives import scan_directives
from unstuck.languages.c.library import UMBRELLA_HEADER
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import insert_line_after
from unstuck.text.edits import Edit, create_insertion


def find_includes(snapshot: Snapshot, before: int) -> dict[str, int]:
    """Returns the row of each header that is included outside any `#if`, above offset `before`."""
    stop_row = snapshot.get_row_index(snapshot.get_token_index(before))
    rows: dict[str, int] = {}
    for directive in scan_directives(snapshot.text):
        row = snapshot.get_row_index(snapshot.get_token_index(directive.start))
        if row < stop_row and not directive.conditional_depth:
            rows.setdefault(directive.name, row)
    return rows


def insert_include(snapshot: Snapshot, header: str, before: int) -> Edit:
    return create_insertion(find_directive_offset(snapshot, before), f"#include <{header}>\n")


def find_directive_offset(snapshot: Snapshot, before: int) -> int:
    """Returns the offset for a new directive: below the first block of includes."""
    offset = 0
    if rows := find_includes(snapshot, before).values():
        last_row = next(row for row in rows if row + 1 not in rows)
        end = insert_line_after(snapshot, last_row, "").start
        line_index = snapshot.lines.get_line_index(end)
        # If a block comment continues past the end of the line, insert above that line.
        is_line_end = end == snapshot.lines.ends[line_index]
        offset = end + 1 if is_line_end else snapshot.lines.starts[line_index]
    return offset


def add_missing_include(snapshot: Snapshot, header: str, before: int) -> list[Edit]:
    """Returns the edit that adds the C `header`; none if it or its C++ wrapper is included."""
    equivalents = {header, f"c{header.removesuffix('.h')}", UMBRELLA_HEADER}
    is_included = equivalents & find_includes(snapshot, before).keys()
    return [] if is_included else [insert_include(snapshot, header, before)]
