"""Code that is valid for another standard, C library or compiler, and the flags that select one."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from command_line import run_json_command, write_files
from unstuck import languages
from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.course.settings import Course
from unstuck.diagnostics.diagnostic import MISSING_HEADER
from unstuck.languages.c.adapters import glibc
from unstuck.languages.c.compiler import driver
from unstuck.languages.project import Dialect, Project, Toolchain
from unstuck.text.edits import apply_edits

ANALYZER = Analyzer()
CPP_HEADERS = "algorithm format iostream ranges set string vector".split()


def create_program(body, headers=("stdio.h",), prefix=""):
    directives = "".join(f"#include <{header}>\n" for header in headers)
    return f"{directives}{prefix}int main(void) {{\n    {body}\n    return 0;\n}}\n"


def analyze_source(source, language="c", standard=None, **course):
    standards = {language: standard} if standard else {}
    return ANALYZER.analyze(Request(source, language, course=Course(standards=standards, **course)))


def list_severities(source, language="c", **project):
    diagnostics = languages.load_language(language).check_source(
        source, Project(original_text=source, **project)
    )
    return [diagnostic.severity for diagnostic in diagnostics if diagnostic.severity != "remark"]


def assert_semicolon_is_repaired(source, language="c"):
    broken = source.replace("    return 0;", "    int last = 0\n    return last;")
    repair = analyze_source(broken, language).repairs[0]
    assert apply_edits(broken, repair.edits) == broken.replace("last = 0", "last = 0;")


C23_CASES = [
    ("bool done = true; done = false;", "<stdio.h>\n", "<stdio.h>\n#include <stdbool.h>\n"),
    ("int *p = nullptr; if (p != nullptr) return 1;", "nullptr", "NULL"),
    ("constexpr int size = 5; return size;", "constexpr", "const"),
    ("long big = 1'000'000 + 0xF'F + 2'5;", "'", ""),
    ("char letter = u8'a';", "u8", ""),
    ('static_assert(sizeof(int) > 1, "small");', "<stdio.h>\n", "<stdio.h>\n#include <assert.h>\n"),
    ("alignas(16) int n = 1;", "<stdio.h>\n", "<stdio.h>\n#include <stdalign.h>\n"),
]


@pytest.mark.parametrize(("body", "old", "new"), C23_CASES)
def test_c23_is_a_warning_by_default_and_an_error_in_an_older_standard(body, old, new):
    source = create_program(body)
    for standard, severity in (None, "warning"), ("c11", "error"):
        [diagnostic] = analyze_source(source, standard=standard).diagnostics
        assert diagnostic.severity == severity and "C23" in diagnostic.message
        assert apply_edits(source, diagnostic.fixes[0].edits) == source.replace(old, new)
    assert not analyze_source(source, standard="c23").diagnostics
    assert not analyze_source(source, compiler=Toolchain("gcc", 15)).diagnostics
    assert analyze_source(source, compiler=Toolchain("gcc", 12)).diagnostics[0].severity == "error"
    assert_semicolon_is_repaired(source)


@pytest.mark.parametrize(
    ("value", "expected_type"),
    [("2.5", "double"), ("3u * 2", "unsigned int"), ('"text"', "char *"), ("&first", "int *")],
)
def test_auto_fix_uses_the_inferred_type(value, expected_type):
    source = create_program(f"int first = 1;\n    auto x = {value};")
    [diagnostic] = analyze_source(source).diagnostics
    assert diagnostic.severity == "warning" and "C23" in diagnostic.message
    [fix] = diagnostic.fixes
    assert (
        apply_edits(source, fix.edits) == source.replace("auto", expected_type)
        and not fix.preferred
    )


@pytest.mark.parametrize(
    "body",
    [
        "constexpr int n = 2; static int a[n] = {1, 2}; switch (a[0]) { case n: break; }",
        "constexpr auto n = 2; int a[n] = {1, 2}; static_assert(n == 2);",
        "const int a = 1; typeof_unqual(a) b = a; b++;",
        "const char data[] = {\n#embed __FILE__\n};",
    ],
)
def test_c23_that_libclang_lacks_is_no_error(body):
    source = create_program(body)
    assert set(list_severities(source)) == {"warning"}
    assert list_severities(source, dialect=Dialect("gnu2y")) == []


@pytest.mark.parametrize("name", ["true", "nullptr", "int32_t", "scanf_s"])
def test_a_fix_may_not_introduce_an_adapted_name(name):
    original = create_program("return !!missing; // true nullptr int32_t scanf_s", ["stdlib.h"])
    candidate = original.replace("!!missing", f"sizeof({name})")
    diagnostics = languages.load_language("c").check_source(
        candidate, Project(original_text=original)
    )
    assert "error" in [diagnostic.severity for diagnostic in diagnostics]


@pytest.mark.parametrize(
    ("provider", "body", "header"),
    [
        ("stdlib.h", "int32_t a = 1; int64_t b = a;", "stdint.h"),
        ("stdlib.h", "uint a = 1; ulong b = a;", "sys/types.h"),
        ("stdlib.h", "time_t now = 0;", "time.h"),
        ("stdlib.h", "struct timeval now;", "sys/select.h"),
        ("malloc.h", "int *p = NULL;", "stdio.h"),
    ],
)
def test_a_name_from_another_glibc_header_is_a_warning(provider, body, header):
    source = create_program(body, [provider])
    [diagnostic] = analyze_source(source).diagnostics
    assert diagnostic.severity == "warning"
    assert apply_edits(source, diagnostic.fixes[0].edits) == create_program(
        body, [provider, header]
    )
    assert "error" in list_severities(create_program(body, ["ctype.h"]))
    assert_semicolon_is_repaired(source)


@pytest.mark.parametrize("header", glibc._INTEGER_PROVIDERS)
def test_internal_types_of_glibc_are_warnings(header):
    comparison = "__compar_fn_t compare = 0;" if header == "stdlib.h" else ""
    source = create_program(f"__int64_t a = 1; __uint8_t b = a; {comparison}", [header])
    subprocess.run(["gcc", "-xc", "-fsyntax-only", "-"], input=source, text=True, check=True)
    assert set(list_severities(source)) == {"warning"}


def test_line_comment_in_c89_reports_c99():
    [diagnostic] = analyze_source("int n; // count\n", standard="c89").diagnostics
    assert diagnostic.severity == "error" and "C99" in diagnostic.message


def test_strict_standards_hide_the_bsd_types():
    source = create_program("uint a = 1;", ["stdlib.h"])
    assert "error" in list_severities(source, dialect=Dialect("c99"))


def test_the_glibc_table_agrees_with_gcc():
    table = tomllib.loads(Path(glibc.__file__).with_name("glibc_names.toml").read_text())
    uses_by_provider = {}
    for group in table["group"]:
        for entry in group["names"].split():
            name, operand = entry.rpartition(":")[2], entry.replace(":", " ")
            use = f"#ifndef {name}\nint size_of_{name} = sizeof({operand});\n#endif\n"
            for provider in group["providers"].split():
                uses_by_provider.setdefault(provider, []).append(use)
    for provider, uses in uses_by_provider.items():
        source = f"#include <{provider}>\n{''.join(uses)}"
        subprocess.run(["gcc", "-xc", "-fsyntax-only", "-"], input=source, text=True, check=True)
        assert "error" not in list_severities(source), provider


NESTED_FUNCTIONS = [
    'int cube(int n) { return n * n * n; }\n    printf("%d", cube(3));',
    "int total = 0;\n    void add(int a[], int n) { if (!n) return; total += *a++; add(a, --n); }",
    "char *skip(char *s) { double half(void) { return 0.5; } return s + (half() > 0); }",
]


@pytest.mark.parametrize("body", NESTED_FUNCTIONS)
def test_a_nested_function_is_a_warning_for_gcc_only(body):
    source = create_program(body)
    subprocess.run(["gcc", "-xc", "-fsyntax-only", "-"], input=source, text=True, check=True)
    assert set(list_severities(source)) == {"warning"}
    assert "error" in list_severities(source, toolchain=Toolchain("clang", 18))
    assert_semicolon_is_repaired(source)


def test_errors_in_and_around_a_nested_function_remain():
    source = create_program(NESTED_FUNCTIONS[0])
    assert "error" in list_severities(source.replace("n * n * n", "n * m"))
    assert "error" in list_severities(source.replace("cube(3)", "cube()"))
    assert "error" in list_severities(source + "int other(void) { return cube(1); }\n")
    unclosed = "int one(void) {\n    return 1;\n\nint two(void) {\n    return 2;\n}\n"
    repaired = apply_edits(unclosed, analyze_source(unclosed).repairs[0].edits)
    assert repaired.index("}") < repaired.index("two")


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_msvc_functions_are_warnings_without_fixes(language):
    body = 'char s[20]; scanf_s("%s", s, 20);\n    errno_t status = strcpy_s(s, _countof(s), "a");'
    source = create_program(body)
    diagnostics = analyze_source(source, language).diagnostics
    assert len(diagnostics) == 4
    assert all(d.severity == "warning" and "MSVC" in d.message and not d.fixes for d in diagnostics)
    assert_semicolon_is_repaired(source, language)


@pytest.mark.parametrize(
    ("body", "standard"),
    [
        ("std::set<int> seen; return seen.contains(1);", "C++20"),
        ('std::string s; return s.starts_with("a");', "C++20"),
        ('std::cout << std::format("{}", 1);', "C++20"),
        ("std::vector<int> v; std::ranges::sort(v);", "C++20"),
        ("for (int n : std::views::iota(1, 4)) std::cout << n;", "C++20"),
        ("return (1 <=> 2) < 0;", "C++20"),
        ('std::string s; return s.contains("a");', "C++23"),
        ("std::vector<int> v; for (auto [i, n] : std::views::enumerate(v)) return i + n;", "C++2"),
    ],
)
def test_newer_cpp_feature_reports_its_standard(body, standard):
    source = create_program(body, CPP_HEADERS)
    [diagnostic] = analyze_source(source, "cpp").diagnostics
    assert diagnostic.severity == "warning" and standard in diagnostic.message


def test_newer_cpp_in_an_older_standard_and_beside_other_errors():
    source = create_program("std::set<int> seen;\n    if (seen.contains(1)) return 1;", ["set"])
    [diagnostic] = analyze_source(source, "cpp", "c++17").diagnostics
    assert diagnostic.severity == "error" and "C++20" in diagnostic.message
    assert apply_edits(source, diagnostic.fixes[0].edits) == source.replace("contains", "count")
    assert_semicolon_is_repaired(source, "cpp")
    assert list_severities(source.replace("set", "vector"), "cpp") == ["error"]


def test_a_valid_program_is_compiled_once(monkeypatch):
    calls, diagnose = [], driver.get_clang_diagnostics
    monkeypatch.setattr(
        driver, "get_clang_diagnostics", lambda *args: calls.append(args) or diagnose(*args)
    )
    assert list_severities(create_program("bool done = true;", ["stdbool.h"])) == []
    assert len(calls) == 1


USES_LIMIT = create_program("int limit = 1; return 2 < LIMIT;")


@pytest.mark.parametrize(
    "arguments",
    [
        "cc -include inc/config.h",
        "cc -Iinc -include config.h",
        "cc --include=inc/config.h",
        "cc -imacros inc/config.h",
        "cc -Xclang -include -Xclang inc/config.h",
        "cc @outer.rsp",
        "cl /FIinc/config.h",
        "cl /FI inc/config.h",
    ],
)
def test_forced_includes_and_response_files_apply(tmp_path, arguments):
    command = {"directory": ".", "file": "prog.c", "command": arguments}
    files = {"outer.rsp": "-O2\n@inner.rsp", "inner.rsp": "-include 'inc/config.h'"}
    write_files(tmp_path, {"compile_commands.json": json.dumps([command]), **files})
    for macro, expected in ("LIMIT", []), ("OTHER_MACRO", ["error"]):
        write_files(tmp_path, {"inc/config.h": f"#define {macro} 3\n"})
        assert list_severities(USES_LIMIT, directory=str(tmp_path), file_name="prog.c") == expected


@pytest.mark.parametrize(
    ("flag", "expected"),
    [("/std:c11", ["error"]), ("/std:clatest", []), ("-std=gnu2y", []), ("-std=c2x", [])],
)
def test_a_standard_flag_applies(tmp_path, flag, expected):
    write_files(tmp_path, {"compile_flags.txt": flag})
    assert list_severities("bool done;\n", directory=str(tmp_path)) == expected


@pytest.mark.parametrize(
    ("flags", "is_trusted", "is_dropped"),
    [
        ("@missing.rsp", True, True),
        ("@compile_flags.txt", True, True),
        ("-include missing.h", True, True),
        ("-Wp,-DLIMIT=3", True, True),
        ("-DLIMIT=3", False, True),
        ("-O2\n-Wall", True, False),
    ],
)
def test_dropped_flag_adds_missing_header_remark(tmp_path, flags, is_trusted, is_dropped):
    write_files(tmp_path, {"compile_flags.txt": flags})
    diagnostics = languages.load_language("c").check_source(
        USES_LIMIT, Project(str(tmp_path), is_trusted=is_trusted)
    )
    assert any(diagnostic.category == MISSING_HEADER for diagnostic in diagnostics) == is_dropped


def test_dropped_flag_prevents_preferred_rename(tmp_path):
    flags = {"complete": "-O2", "dropped": "-Wp,-DLIMIT=3"}
    for name, flag in flags.items():
        write_files(tmp_path / name, {"prog.c": USES_LIMIT, "compile_flags.txt": flag})
    _, (complete, dropped) = run_json_command(tmp_path, "check", *flags)
    assert complete["repairs"][0]["text"] == USES_LIMIT.replace("LIMIT", "limit")
    assert complete["repairs"][0]["preferred"]
    assert dropped["repairs"] and not any(repair["preferred"] for repair in dropped["repairs"])


@pytest.mark.parametrize(("directory", "expected"), [("class", []), ("private", ["error"])])
def test_a_forced_include_is_confined_to_the_submissions(tmp_path, directory, expected):
    write_files(tmp_path, {"class/prog.c": "", f"{directory}/config.h": "#define LIMIT 3\n"})
    root = str(tmp_path / "class")
    dialect = Dialect("", (f"-include{tmp_path}/{directory}/config.h",))
    assert list_severities(USES_LIMIT, directory=root, root=root, dialect=dialect) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("// TODO write helper(int n);\n    helper(1);", ["error"]),
        ('puts("int helper(int n) {"); helper(1);', ["error"]),
        ("int n = 2; n = n * helper(1);", ["error"]),
        ("int n = 2; int a[n] = { /* empty */ };", ["error"]),
        ("int n = 2; int a[n] /* ] = {} */;", []),
        ('puts("("), puts("");\n    // #if\n    if (1) int n;', ["error"]),
    ],
)
def test_comments_and_strings_do_not_change_severity(body, expected):
    assert list_severities(create_program(body)) == expected


def test_implicit_int_is_an_error_only_for_a_bare_parameter():
    assert list_severities("int f(int a, /* ; */ b) { return a + b; }") == ["error"]
    assert list_severities("int f(int a, const *b) { return a + *b; }") == ["warning"]


def test_a_comment_does_not_hide_a_missing_cpp_header():
    source = create_program("// Done. sqrt follows.\n    return sqrt(4.0);", ["iostream"])
    assert list_severities(source, "cpp") == ["error"]
