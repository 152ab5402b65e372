"""C++ rules through the whole engine: the fix that is ranked first, and the examples for it."""

import re

import pytest

from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages import load_language
from unstuck.languages.project import Project
from unstuck.rules.cpp.c_adapter import apply_c_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits
from unstuck.training.cpp_mistakes import generate_mistakes

PREAMBLE = "#include <iostream>\nusing namespace std;\n"


def wrap_in_main(body, declarations=""):
    return (
        f"{PREAMBLE}{declarations}int main() {{\n    int n = 2;\n    string word;\n    {body}\n}}\n"
    )


@pytest.fixture(scope="module")
def analyze():
    analyzer = Analyzer()
    return lambda text: analyzer.analyze(Request(text, "cpp"))


@pytest.mark.parametrize(
    ("broken", "fixed"),
    [
        ("n = max(n * 2LL, 1);", "n = max(n * 2LL, 1LL);"),
        ("n = min(word.size(), n);", "n = min((int)word.size(), n);"),
        ("getline(word, cin);", "getline(cin, word);"),
        ("n = atoi(word);", "n = atoi(word.c_str());"),
        ("string *p = &word; p.clear();", "string *p = &word; p->clear();"),
        ('cout << "n: " + 0.5 + "!";', 'cout << "n: " << 0.5 << "!";'),
        ("n = n % (1e9 + 7);", "n = n % 1000000007;"),
    ],
)
def test_obvious_fix_is_preferred_and_has_an_example(analyze, broken, fixed):
    report = analyze(wrap_in_main(broken))
    assert apply_edits(wrap_in_main(broken), report.repairs[0].edits) == wrap_in_main(fixed)
    assert report.repairs[0].preferred and report.diagnostics[0].examples


@pytest.mark.parametrize(
    "body", ["int size = word;", "n = (n * 0.5) % 2;", "int v[9]; fill(v.begin(), v.end(), 0);"]
)
def test_conversion_that_may_not_be_meant_is_not_preferred(analyze, body):
    repairs = analyze(wrap_in_main(body)).repairs
    assert repairs and not repairs[0].preferred


def test_floating_macro_becomes_one_literal_so_that_its_sum_is_not_split(analyze):
    text = wrap_in_main("n = n % MOD;", "#define MOD 1e9 + 7\n")
    fixed = apply_edits(text, analyze(text).repairs[0].edits)
    assert fixed == text.replace("1e9 + 7", "1000000007")


def test_qualifying_a_global_leaves_members_and_locals_unchanged(analyze):
    text = wrap_in_main("size = word.size(); { int size = 1; n = size; }", "int size;\n")
    fixed = apply_edits(text, analyze(text).repairs[0].edits)
    assert fixed == text.replace("size = word", "::size = word")


def test_function_that_gcc_declares_only_in_its_header_gets_that_header(analyze):
    text = '#include <vector>\nint main() { printf("Hi"); }\n'
    assert "#include <cstdio>" in apply_edits(text, analyze(text).repairs[0].edits)


def test_error_without_a_fix_has_no_example(analyze):
    (diagnostic,) = analyze(wrap_in_main("n = max(word, cout);")).diagnostics
    assert not diagnostic.fixes and not diagnostic.examples


def test_generated_mistakes_are_seeded_and_differ_from_their_programs():
    programs = [wrap_in_main(f"cin >> n; cout << word.size() + {n};") for n in range(4)]
    mistakes = list(generate_mistakes(programs, seed=1))
    assert mistakes and mistakes == list(generate_mistakes(programs, seed=1))
    assert all(mistake.source != mistake.target in programs for mistake in mistakes)


def test_operand_that_is_joined_to_its_stream_is_kept(analyze):
    text = wrap_in_main("coutn << endl;")
    assert apply_edits(text, analyze(text).repairs[0].edits) == wrap_in_main("cout << n << endl;")


@pytest.mark.parametrize(
    ("broken", "fixed"),
    [
        ("String name; Boolean done;", "string name; bool done;"),
        ("int *p = new int[n]; delete p[];", "int *p = new int[n]; delete[] p;"),
        ("cout << 2(n + 1) << endl;", "cout << 2 * (n + 1) << endl;"),
        ("cout << YES << endl;", 'cout << "YES" << endl;'),
    ],
)
def test_fix_that_also_compiles_does_not_outrank_the_intended_one(analyze, broken, fixed):
    text = wrap_in_main(broken)
    assert apply_edits(text, analyze(text).repairs[0].edits) == wrap_in_main(fixed)


@pytest.mark.parametrize(
    ("declarations", "body"),
    [
        ("#include <cstring>\nvoid reset(int *p) { memset(p, 0); }\n", ""),
        ("#include <cstring>\n#include <vector>\n", "vector<int> v(2); memset(v, 63, 8);"),
        ("#include <queue>\n", "queue<int> q; if (n) n = q.pop();"),
        ("struct Dog { int age; } rex;\n", "rex.clear();"),
    ],
)
def test_rewrite_that_would_change_the_meaning_is_not_offered(analyze, declarations, body):
    assert not analyze(wrap_in_main(body, declarations)).repairs


def test_one_of_two_different_programs_is_not_removed_unasked(analyze):
    first, second = wrap_in_main("cout << n;"), wrap_in_main("cout << word;")
    repairs = analyze(first + second).repairs
    assert {apply_edits(first + second, repair.edits) for repair in repairs} == {first, second}
    assert not any(repair.preferred for repair in repairs)


@pytest.mark.parametrize(
    ("body", "is_proposed"),
    [
        ("int table[SIZE];", False),
        ("n = 9 % modulus;", False),
        ("for (int i = 0; i < 2; i++) {} cout << i;", False),
        ("cout << k;", True),
    ],
)
def test_dissimilar_name_is_proposed_only_where_it_is_plausible(body, is_proposed):
    language, text = load_language("cpp"), wrap_in_main(body)
    error = get_errors(language.check_source(text, Project()))[0]
    proposals = apply_c_rules(Snapshot(language, text), error)
    assert any(proposal.rule == "other-name" for proposal in proposals) == is_proposed


@pytest.mark.parametrize(
    ("declarations", "body"),
    [
        ("class A { int n; public: void setN(int); };", "A a; a.«n = 1→setN(1)»;"),
        ("class A { «→public: »A() {} private: int n; };", "A a;"),
        ("struct A { int f(); };", "A a; cout << «A→a».f();"),
        ("struct A { static int f(); };", "A a; cout << A«.→::»f();"),
        ("struct A {}; ostream &operator<<(ostream «→&»out, A) { return out; }", "cout << A();"),
        ("", "double x = «static_cast<double>→stod»(word);"),
        ("", "int v[2]; for («→auto &»x : v) cin >> x;"),
        ("", "try { n++; } catch (exception &e) { cout << e.«getMessage→what»(); }"),
        ("void f(int *p);", "int v[3]; f(v«[3]→»);"),
        ("", "cout << n «→<< »word;"),
        ("#define HALF 2.0", "n = n % «→(int)»HALF; cout << n / HALF;"),
    ],
)
def test_first_repair_makes_the_marked_change(analyze, declarations, body):
    case = wrap_in_main(body, f"{declarations}\n")
    broken, expected = (re.sub("«(.*?)→(.*?)»", group, case) for group in (r"\1", r"\2"))
    assert apply_edits(broken, analyze(broken).repairs[0].edits) == expected


@pytest.mark.parametrize(
    ("body", "fragment"),
    [
        ("cin.getline(word, 9, ',');", "getline(cin, word)"),
        ("word = toupper(word);", "stoi"),
        ("n = n % 1e99999;", "1000000"),
    ],
)
def test_senseless_repair_is_not_offered(analyze, body, fragment):
    text = wrap_in_main(body)
    assert not any(fragment in apply_edits(text, repair.edits) for repair in analyze(text).repairs)
