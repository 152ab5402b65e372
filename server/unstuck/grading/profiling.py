"""The worker task that compiles a submission, repairs it if necessary and builds its profile."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from unstuck import languages
from unstuck.analysis.report import Analyze, Request, Task
from unstuck.diagnostics.diagnostic import CompilerDiagnostic, get_errors
from unstuck.grading.features import output, paths, structure
from unstuck.grading.features.computation import describe_computation
from unstuck.grading.features.control_flow import ControlFlowGraph
from unstuck.grading.features.data_flow import ignores_input
from unstuck.grading.features.hash_code import Hasher
from unstuck.grading.parsing.program import parse_program
from unstuck.grading.parsing.terms import Term
from unstuck.grading.profile import NEVER_ENDS, READS_INPUT, AppliedRepair, Profile
from unstuck.grading.semantic_warnings import get_warning_names
from unstuck.ml.inference import MODELS_DIRECTORY, ModelError
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits
from unstuck.text.normalization import NormalizedText

_MAX_QUOTE_LENGTH = 60


class _CheckedFile(NamedTuple):
    text: str
    diagnostics: Sequence[CompilerDiagnostic] = ()
    error: str = ""
    repair: AppliedRepair | None = None
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class ProfileTask(Task[Profile]):
    other_files: tuple[Request, ...] = field(default=(), kw_only=True)
    """The submission's further files. Each is compiled alone; all are compared as one text."""

    def run(self, analyze: Analyze) -> Profile:
        files = [_check_and_repair(self, analyze)]
        for file in self.other_files:
            if Path(file.project.file_name or "").suffix.lower() in languages.HEADERS_BY_SUFFIX:
                files.append(
                    _CheckedFile(NormalizedText(file.text).text)
                )  # Its includer checks it.
            else:
                files.append(_check_and_repair(file, analyze))
        profile = build_profile(
            "\n".join(file.text for file in files),
            self.language,
            [diagnostic for file in files for diagnostic in file.diagnostics],
        )
        worst = max(
            files,
            key=lambda file: (bool(file.error), not (file.repair and file.repair.is_preferred)),
        )
        first_lines = accumulate((file.text.count("\n") + 1 for file in files), initial=1)
        names = (file.project.file_name or "" for file in (self, *self.other_files))
        return replace(
            profile,
            error=worst.error,
            repair=worst.repair,
            notices=profile.notices + worst.notices,
            file_starts=(*zip(first_lines, names, strict=False),) if self.other_files else (),
        )


def _check_and_repair(file: Task[Any], analyze: Analyze) -> _CheckedFile:
    def check_text(text: str) -> Sequence[CompilerDiagnostic]:
        project = file.course.configure_project(file.project, file.language)
        language = languages.load_language(file.language)
        diagnostics = language.check_source(text, project)
        return language.lint_source(Snapshot(language, text), project, diagnostics).diagnostics

    text = NormalizedText(file.text).text
    diagnostics = check_text(text)
    if not get_errors(diagnostics):
        return _CheckedFile(text, diagnostics)
    course = replace(file.course, level="fixes", pack=None)
    report = analyze(Request(text, file.language, file.project, course=course))
    error, repair = get_errors(diagnostics)[0].message, None
    for best in report.repairs[:1]:
        text, repair = apply_edits(text, best.edits), AppliedRepair(best.title, best.preferred)
        diagnostics = check_text(text)
    return _CheckedFile(text, diagnostics, error, repair, report.notices)


@cache
def _load_hasher() -> Hasher | ModelError:
    try:
        return Hasher(MODELS_DIRECTORY / "grade")
    except ModelError as error:
        return error


def build_profile(
    text: str, language: str, diagnostics: Sequence[CompilerDiagnostic] = ()
) -> Profile:
    parsed = parse_program(text, language)
    program = parsed.to_terms()
    graph = ControlFlowGraph(program)
    metrics, unreachable = paths.analyze_paths(graph)
    ngrams = output.extract_ngrams(graph, unreachable)
    warnings = get_warning_names(diagnostics)
    computation = describe_computation(program)
    feature_sets = {
        "output": {"\0".join(ngram) for ngram in ngrams},
        "whole output": {ascii(sorted(ngrams))},
        "words": structure.extract_labels(program),
        "expressions": structure.extract_subtrees(program),
        "sequences": structure.extract_label_ngrams(program),
        "nesting": structure.extract_nesting(program),
        "flows": structure.extract_def_use_pairs(program),
        "counts": structure.extract_counts(program),
        "warnings": warnings,
    }
    hasher = _load_hasher()
    hash_code: tuple[bool, ...]
    if isinstance(hasher, ModelError):
        hash_code, notices = (), [f"Marks are suggested without the hash code: {hasher}."]
    else:
        hash_code, notices = hasher(parsed.get_node_words()), []
    serialized = [(term.kind, term.text, len(term.children)) for term in program.walk()]
    checksum_sets: dict[str, Iterable[int]] = {
        group: map(_compute_checksum, features) for group, features in feature_sets.items()
    }
    checksum_sets |= {
        "literals": computation.literals,
        "steps": computation.steps,
        "computation": computation.subgraphs,
    }
    return Profile(
        text=text,
        language=language,
        fingerprint=hashlib.sha256(json.dumps(serialized).encode()).digest(),
        hash_code=hash_code,
        metrics=metrics,
        feature_sets={
            group: np.array(sorted({*checksums}), np.uint32)
            for group, checksums in checksum_sets.items()
        },
        statements=tuple(
            (line, _compute_checksum(shape))
            for line, shape in structure.extract_statements(program)
        ),
        facts=frozenset(
            [*_describe_behavior(program, ngrams), *[NEVER_ENDS] * computation.is_endless]
        ),
        warnings=warnings,
        ignores_input=ignores_input(program),
        notices=tuple(notices),
    )


def _compute_checksum(feature: str) -> int:
    return zlib.crc32(feature.encode())


def _describe_behavior(program: Term, ngrams: set[output.Ngram]) -> Iterator[str]:
    for term in program.walk():
        if term.kind == "read":
            yield READS_INPUT
        if term.kind == "call" and term.text.strip("."):
            yield f"calls `{term.text}`"
        for segment in term.children if term.kind == "print" else ():
            if segment.kind == "text" and segment.text.strip():
                yield f"prints {json.dumps(segment.text[:_MAX_QUOTE_LENGTH], ensure_ascii=False)}"
    if (" ", "\n") in ngrams:
        yield "can print a space before a line end"
    if any(ngram[1:] == (output.END,) and ngram[0] not in ("\n", output.START) for ngram in ngrams):
        yield "can end its output without a line end"
