"""Renders messages, explanations and examples as Markdown or plain text."""

import re
from collections.abc import Iterator, Sequence
from textwrap import indent
from unicodedata import combining, east_asian_width

from unstuck.analysis.report import Diagnostic
from unstuck.examples.example import Span
from unstuck.lsp.document_report import DocumentReport
from unstuck.text.lines import LineIndex

# Quoted code may itself contain backticks. However they pair up, every piece is escaped.
_QUOTED_CODE = re.compile(r"`(.+?`*)`(?!`)")
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$#@]|:(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)]", re.IGNORECASE)
_TAB_WIDTH = 4


def render_help_page(
    report: DocumentReport, diagnostic: Diagnostic, max_examples: int | None, markdown: bool
) -> str:
    """Render the message, the explanation and up to `max_examples` examples (None for all)."""
    escape = _escape_markdown if markdown else format_plain_text
    heading = escape(diagnostic.message)
    blocks = [f"**{heading}**" if markdown else heading, escape(diagnostic.explanation)]
    examples = diagnostic.examples[:max_examples]
    for number, example in enumerate(examples, 1):
        builtin_key = "numbered-example" if len(examples) > 1 else "one-example"
        before_key = "students-example" if example.students else builtin_key
        for key, code, changed in (
            (before_key, example.before, example.removed),
            ("fixed-example", example.after, example.added),
        ):
            label = report.course.wording.render_label(key, number=number)
            annotated_code = "\n".join(_underline_changes(code, changed))
            if markdown:
                blocks += escape(label), format_code_block(annotated_code, report.language)
            else:
                blocks += escape(label), indent(annotated_code, "    ")
    return "\n\n".join(filter(None, blocks))


def format_plain_text(text: str) -> str:
    """Replace the backticks around code with quotation marks, for a field that has no markup."""
    return _QUOTED_CODE.sub(lambda match: _quote_code(match[1]), text)


def _quote_code(code: str) -> str:
    """Use single quotation marks, as gcc does, unless `code` contains only that kind."""
    has_single, has_double = (any(mark in code for mark in marks) for marks in ("'‘’", '"“”'))
    return f"“{code}”" if has_single and not has_double else f"‘{code}’"


def _escape_markdown(text: str) -> str:
    """Return Markdown that displays `text` literally, with its quoted spans as code."""
    pieces = _QUOTED_CODE.split(" ".join(text.strip().splitlines()))
    return "".join(
        _format_code_span(piece) if index % 2 else _MARKUP.sub(r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )


def _format_code_span(code: str) -> str:
    # Markdown strips one space from each end of a code span that has one at both ends.
    padding = " " if code.strip(" ") and code != code.strip("` ") else ""
    fence = _create_fence(code, 1)
    return f"{fence}{padding}{code}{padding}{fence}"


def format_code_block(code: str, language: str) -> str:
    fence = _create_fence(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def _create_fence(code: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `code`."""
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", code))])


def _underline_changes(code: str, changed: Sequence[Span]) -> Iterator[str]:
    """Yield the lines of `code` with carets under `changed`, visible even in raw Markdown."""
    lines = LineIndex(code.rstrip("\n"))
    for index, (line_start, line_end) in enumerate(zip(lines.starts, lines.ends, strict=True)):
        yield lines[index].expandtabs(_TAB_WIDTH)
        carets = ""
        for start, end in changed:
            if max(start, line_start) < min(end, line_end):
                carets = carets.ljust(_measure_width(code[line_start:start]))
                carets = carets.ljust(_measure_width(code[line_start : min(end, line_end)]), "^")
        if carets:
            yield carets


def _measure_width(text: str) -> int:
    visible = [character for character in text.expandtabs(_TAB_WIDTH) if not combining(character)]
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in visible)
