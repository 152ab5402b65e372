"""Chains of precompiled C++ headers: what is built, and that no chain changes a diagnostic."""

import random
import re
import shutil
from pathlib import Path

import pytest

from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages.c.compiler import precompiled_headers
from unstuck.languages.cpp.checker import check_source
from unstuck.languages.project import Dialect, Project


def format_includes(headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def list_errors(text, **project_fields):
    return [error.message for error in get_errors(check_source(text, Project(**project_fields)))]


class RecordingCache(precompiled_headers.PrecompiledHeaderCache):
    """Each file has the names of the headers of its chain, in place of their compiled form."""

    def __init__(self):
        super().__init__(self.precompile)
        self.built_headers, self.paths = [], []

    def precompile(self, text, flags, path):
        headers = re.findall(r"<([^_].*)>", text)
        self.built_headers.append(headers)
        self.paths.append(path)
        path.write_text(" ".join(self.read_headers(flags) + headers))
        return True

    def read_headers(self, flags):
        if "-include-pch" not in flags:
            return []
        path = Path(flags[flags.index("-include-pch") + 1])
        return path.read_text().split()


def test_each_set_extends_its_largest_subset():
    cache = RecordingCache()
    for headers in (
        "iostream vector",
        "cmath iostream string",
        "iostream map vector",
        "map bits/stdc++.h",
        "bits/stdc++.h",
        "cstdio",
    ):
        cache.get_flags(format_includes(headers.split()), ())
    assert cache.built_headers == [["iostream"], ["vector"], ["map"], ["bits/stdc++.h"]]


def test_only_flags_that_affect_the_library_need_other_files():
    cache = RecordingCache()
    for flags in (), ("-iquote/course", "-I/course", "-Werror"), ("-std=c++20",), ("-DNDEBUG",):
        assert cache.get_flags("#include <map>\n", flags)[: len(flags)] == flags
    assert len(cache.built_headers) == 3


def test_eviction_bounds_the_size_and_keeps_each_chain_whole(monkeypatch):
    monkeypatch.setattr(precompiled_headers, "_MAX_TOTAL_BYTES", 120)
    cache, generator = RecordingCache(), random.Random(0)
    for _ in range(200):
        headers = generator.sample("iostream map set list deque".split(), generator.randint(1, 5))
        flags = cache.get_flags(format_includes(headers), ())
        assert sorted(cache.read_headers(flags)) == sorted(headers)
        assert sum(path.stat().st_size for path in cache.paths if path.exists()) <= 120


def test_header_of_another_chain_stays_undeclared():
    use = "int main() { std::list<int> marks; }\n"
    assert not list_errors(format_includes(["iostream", "list"]) + use)
    assert list_errors(format_includes(["iostream"]) + use)


def test_error_limit_of_one_text_does_not_affect_the_next():
    assignments = "".join(f"x{index} = 1;" for index in range(40))
    assert len(list_errors(f"int main() {{ {assignments} }}\n")) >= 30
    assert not list_errors("int main() {}\n")


def test_growing_set_of_headers_does_not_crash_clang(capfd):
    headers = []
    for added in "algorithm iostream", "map queue set", "utility vector", "deque fstream sstream":
        headers += added.split()
        assert not list_errors(format_includes(headers) + "std::string name;\n")
    assert "crash" not in capfd.readouterr().err


def test_note_on_omitted_overloads_does_not_affect_the_next_text():
    overloads = "".join(f"void show(char (*)[{size}]);" for size in range(1, 41))
    assert list_errors(f"{overloads} int main() {{ show(); }}\n")
    assert check_source("int main() {}\n", Project()) == []


def test_deleted_files_are_built_again():
    text = "#include <utility>\nstd::pair<int, int> point = 1;\n"
    errors = list_errors(text)
    shutil.rmtree(precompiled_headers.get_scratch_directory().name)
    assert list_errors(text) == errors != []


def test_error_that_a_flag_causes_in_the_library_is_reported():
    assert list_errors("#include <utility>\n", dialect=Dialect(flags=("-Dpair=1",)))


def test_submission_uses_the_precompiled_headers(tmp_path):
    text = "#include <utility>\nstd::pair<int, int> point = 1;\n"
    assert list_errors(text, directory=str(tmp_path), root=str(tmp_path)) == list_errors(text)
    shutil.rmtree(precompiled_headers.get_scratch_directory().name)
    assert list_errors(text, directory=str(tmp_path), root=str(tmp_path)) == list_errors(text)


@pytest.mark.parametrize(
    "declarations",
    [
        "std::pair<int, int> edges[200000];",
        "constexpr int count() { int n = 0; while (n < 9000) n++; return n; } int marks[count()];",
    ],
)
def test_long_constant_evaluation_is_valid(declarations):
    assert not list_errors(f"#include <utility>\n{declarations}\n")
