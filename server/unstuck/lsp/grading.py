"""`unstuck.grade`: a suggested mark for the open file.

It runs `unstuck grade` in a subprocess, so the server stays responsive.
"""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from unstuck.lsp.markup import format_plain_text
from unstuck.lsp.open_files import OpenFiles
from unstuck.text.files import FileError, read_file
from unstuck.text.normalization import NormalizedText

GRADE_COMMAND = "unstuck.grade"


@attrs.define
class GradeParams:
    """All are `file:` URIs."""

    uri: str
    sheet: str
    folder: str | None = None
    """The directory of all submissions; by default the parent of `uri`."""
    course: str | None = None


def register(server: LanguageServer, files: OpenFiles) -> None:
    @server.command(GRADE_COMMAND)
    async def grade(params: GradeParams) -> dict[str, Any]:
        try:
            result = await _grade_file(params, files)
        except (FileError, OSError) as error:
            result = {"problem": str(error), "messages": []}
        is_informational = not (
            result.get("problem") or result["needs_review"] or result["messages"]
        )
        kind = types.MessageType.Info if is_informational else types.MessageType.Warning
        summary = _format_summary(result, params)
        server.window_show_message(types.ShowMessageParams(kind, summary))
        return result


async def _grade_file(params: GradeParams, files: OpenFiles) -> dict[str, Any]:
    path = _uri_to_path(params.uri)
    if checked := await files.wait_for_report(params.uri):
        buffer_text, saved_text = checked[0].document.text, await asyncio.to_thread(read_file, path)
        if NormalizedText(buffer_text).text.rstrip() != NormalizedText(saved_text).text.rstrip():
            raise FileError("Save the file first: it is graded as it was saved.")
    arguments = [str(_uri_to_path(params.folder) if params.folder else path.parent), str(path)]
    arguments += [f"--marks={_uri_to_path(params.sheet)}", "--format=json"]
    if params.course:
        arguments.append(f"--course={_uri_to_path(params.course)}")
    if python := files.settings.python:
        arguments.append(f"--python={os.path.expanduser(python)}")  # noqa: PTH111 - never raises
    standard_output, error_output = await _run_grade_command(arguments)
    messages = [line.removeprefix("unstuck: ") for line in error_output.splitlines()]
    file_records = (
        entry
        for entry in map(json.loads, standard_output.splitlines())
        if path in map(Path, entry.get("files", [entry["path"]]))
    )
    record = next(file_records, None) or {
        "problem": messages.pop() if messages else "This file is not part of any graded submission."
    }
    return record | {"messages": messages}


def _uri_to_path(uri: str) -> Path:
    if not (path := to_fs_path(uri)):
        raise FileError("Only a saved file can be graded, against a saved sheet.")
    return Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would follow links.


async def _run_grade_command(arguments: list[str]) -> tuple[str, str]:
    """Return stdout and stderr. `-P` prevents importing a submission from the working directory."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "unstuck", "grade", *arguments),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        standard_output, error_output = await process.communicate()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
        raise
    return standard_output.decode(), error_output.decode(errors="replace")


def _format_summary(result: dict[str, Any], params: GradeParams) -> str:
    neighbours = result.get("neighbours", ())
    path, sheet_path = (Path(to_fs_path(uri) or uri) for uri in (params.uri, params.sheet))
    other_paths = [Path(entry["path"]) for entry in neighbours] or [sheet_path]
    name, *other_names = _remove_common_directory([path, *other_paths])
    if "problem" in result:
        headline, details = f"{name} was not graded.", [result["problem"]]
    elif result["source"] == "teacher":
        headline, details = f"The sheet gives {name} the mark {result['label']}.", []
    else:
        nearest = ", ".join(
            f"{other_name} (mark {entry['label']})"
            for other_name, entry in zip(other_names, neighbours, strict=False)
        )
        headline = f"Suggested mark for {name}: {result['label']}. Nearest marked: {nearest}."
        details = ["It needs review."] * result["needs_review"]
        details += result["reasons"] + result["notes"]
    details += result["messages"][:1]
    if len(result["messages"]) > 1:
        details.append(f"({len(result['messages']) - 1} more messages)")
    return " ".join([headline, *map(format_plain_text, details)])


def _remove_common_directory(paths: list[Path]) -> list[Path]:
    """Shorten `paths` but keep them distinct: every student's file may be named `main.c`."""
    for directory in paths[0].parents:
        if all(directory in path.parents for path in paths):
            return [path.relative_to(directory) for path in paths]
    return paths
