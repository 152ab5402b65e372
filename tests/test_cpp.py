"""C++: agreement with g++ 12, repair rules, messages, examples and the command line."""

import random
import re
import shutil
import subprocess

import pytest

from command_line import run_json_command, write_files
from unstuck import languages
from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.diagnostics.diagnostic import get_errors
from unstuck.examples.bank import get_first_diagnostic, load_example_bank
from unstuck.examples.repair_classes import get_repair_class
from unstuck.languages.cpp.library import TRANSITIVE_NAMES, VERIFIED_HEADERS, get_transitive_names
from unstuck.languages.project import Project
from unstuck.messages.explanations import explain_diagnostic
from unstuck.ml.inference import MODELS_DIRECTORY
from unstuck.repair.models import RepairModels
from unstuck.repair.search import RepairSearch
from unstuck.repair.verification import BudgetedCompiler
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot, get_vocabulary
from unstuck.text.edits import Edit, apply_edits, compute_edit

C, CPP = languages.load_language("c"), languages.load_language("cpp")
IOSTREAM_PREAMBLE = "#include <iostream>\nusing namespace std;\n"
UMBRELLA_PREAMBLE = "#include <bits/stdc++.h>\nusing namespace std;\n"


def get_gcc_version():
    process = shutil.which("g++") and subprocess.run(["g++", "-dumpversion"], capture_output=True)
    return process and process.stdout.decode().strip().partition(".")[0]


requires_gcc = pytest.mark.skipif(
    get_gcc_version() != "12", reason="requires g++ 12 as the reference"
)


def get_gcc_errors(text):
    command = ["g++", "-xc++", "-fsyntax-only", "-"]
    stderr = subprocess.run(command, input=text, capture_output=True, text=True).stderr
    return re.findall("error: .*", stderr)


def wrap_in_main(body, preamble=IOSTREAM_PREAMBLE):
    return f"{preamble}int main() {{\n    int n = 2;\n    string word;\n    {body}\n}}\n"


def check_errors(text, project=None):
    return get_errors(CPP.check_source(text, project or Project()))


@pytest.fixture(scope="module")
def analyze():
    analyzer = Analyzer()
    return lambda text: analyzer.analyze(Request(text, "cpp"))


POLICY_PREAMBLE = (
    "#include <iostream>\n#include <ext/pb_ds/assoc_container.hpp>\n"
    "#include <ext/pb_ds/tree_policy.hpp>\nusing namespace __gnu_pbds;\n"
    "tree<int, null_type, std::less<int>, rb_tree_tag, tree_order_statistics_node_update> t;\n"
    "gp_hash_table<int, int> h;\n"
)
EXTENSIONS_PREAMBLE = "#include <bits/extc++.h>\n" + "".join(
    f"using namespace {name};\n" for name in ("std", "__gnu_cxx", "__gnu_pbds")
)
VALID_PROGRAMS = [
    IOSTREAM_PREAMBLE
    + 'int count, array[3], y1, index;\nchar tag[6] = "count";\nint main() { count = y1; }',
    IOSTREAM_PREAMBLE + "main() { return 0; }",
    IOSTREAM_PREAMBLE
    + "int pow(int a, int b);\nint gcd = 1'000;\nint main() { return pow(gcd, 2); }",
    "#include <cstdio>\nusing namespace std;\nint next[4];\nint main() { next[0] = 1; }",
    "#include <map>\nint most = std::max(1, 2);",
    "#include <functional>\nvoid order(int *a) { std::sort(a, a + 2); }",
    wrap_in_main("int seen[n] = {0}; long long big = n; int cut[] = {big}; register int fast;"),
    wrap_in_main('cout << max(n, abs(n)) << isdigit(n) << R"(" sqrt )"; printf("%s", word);'),
    wrap_in_main(
        "ios_base::sync_with_stdio(0); cin.tie(0); n = __gcd(n, -4) + __lg(n);", UMBRELLA_PREAMBLE
    ),
    UMBRELLA_PREAMBLE + "struct Pet { bool operator<(Pet &other) { return true; } } pets[2];\n"
    "int main() { sort(pets, pets + 2); random_shuffle(pets, pets + 2); }",
    UMBRELLA_PREAMBLE + "constexpr double pi = acos(-1);",
    UMBRELLA_PREAMBLE + "const int N = 1e9, B = sqrt(N);\nint a[B], b[(int)ceil(log2(N))][B];\n"
    "struct S { int x[B]; };\nbitset<(int)std::pow(2, 5)> bits;\nvoid f() { static int c[B]; }",
    EXTENSIONS_PREAMBLE + "__gnu_pbds::priority_queue<int> q;\nrope<int> r;\n"
    "trie<string, null_type, trie_string_access_traits<>, pat_trie_tag,\n"
    "     trie_prefix_search_node_update> words;\n"
    'int main() { q.modify(q.push(1), 2); r.insert(0, r.substr(0, 1)); words.prefix_range("a");\n'
    """    crope s("ab"); cout << s + 'c' << r[0]; r.erase(r.mutable_begin()); }""",
    "#include  <string.h>\nint string;",
    "#include <cstdio>\n#include <vector>\nusing namespace std;\nint left, right = left;",
    POLICY_PREAMBLE
    + "int main() { t.insert(1); h[2]++; return t.order_of_key(*t.find_by_order(0)); }",
    "#include <hash_map>\n__gnu_cxx::hash_map<int, int> counts;",
]
INVALID_PROGRAMS = [
    wrap_in_main("n = sqrt(n);"),
    wrap_in_main("n = INT_MAX;"),
    wrap_in_main("vector<int> marks;"),
    wrap_in_main("reverse(word.begin(), word.end());"),
    wrap_in_main("int marks[] = {1.5};"),
    IOSTREAM_PREAMBLE + "void main() {}",
    UMBRELLA_PREAMBLE + "int count;\nint main() { count = 1; }",
    "// #include <iostream>\nint main() { std::cout << 1; }",
    POLICY_PREAMBLE + "void f() { return undeclared; }",
    UMBRELLA_PREAMBLE + "int link[9];",
    "#include <cmath>\nint gamma;",
    IOSTREAM_PREAMBLE + "int rank[9], first = rank[0];",
    wrap_in_main("find(&n, &n + 1, 2);"),
    "#include <algorithm>\nstd::greater<int> order;",
    "#include <vector>\nstd::string name;",
    "#include <complex>\n#include <memory.h>\nint most = INT_MAX;",
    "typedef int long long;",
    "const const int most = 1;",
    "void f(int n) { switch (n) { default: } }",
    "int main() {}\nmain() {}",
    UMBRELLA_PREAMBLE + "int n = 9;\nconst int B = sqrt(n);\nint a[B];",
    "int a[(int)sqrt(9)];",
    EXTENSIONS_PREAMBLE + "void f() { cin << 1; }",
    "#include <ext/rope>\nint size = __gnu_cxx::crope().size() + undeclared;",
]


@pytest.mark.parametrize("text", VALID_PROGRAMS + INVALID_PROGRAMS)
def test_checker_accepts_only_valid_programs(text):
    assert bool(check_errors(text)) == (text in INVALID_PROGRAMS)


@requires_gcc
@pytest.mark.parametrize("text", VALID_PROGRAMS + INVALID_PROGRAMS)
def test_gcc_accepts_only_valid_programs(text):
    assert bool(get_gcc_errors(text)) == (text in INVALID_PROGRAMS)


@requires_gcc
def test_masked_transitive_names_are_undeclared_in_gcc():
    """For each group of names, include every header that should not declare them."""
    for providers, names in TRANSITIVE_NAMES.items():
        headers = VERIFIED_HEADERS - {*providers.split()}
        assert get_transitive_names(headers) >= {*names.split()}
        text = "".join(f"#include <{header}>\n" for header in sorted(headers))
        text += "using namespace std;\n"
        text += "".join(
            f"#ifdef {name}\n#error\n#endif\nstruct {name}; {name} *user_{name};\n"
            for name in names.split()
        )
        assert get_gcc_errors(text) == [], providers


def test_masked_name_is_reported_with_original_spelling():
    text = wrap_in_main("/* é */ n = sqrt(n);")
    (error,) = check_errors(text)
    assert (error.message, error.start) == (
        "use of undeclared identifier 'sqrt'",
        text.find("sqrt"),
    )


def test_template_errors_become_one_diagnostic_at_the_call(analyze):
    body = "Pet pets[2];\n    sort(pets, pets + 2);"
    text = wrap_in_main(body, UMBRELLA_PREAMBLE + "struct Pet { int age; };\n")
    (diagnostic,) = analyze(text).diagnostics
    assert text[diagnostic.start : diagnostic.end] == "sort"
    assert (
        diagnostic.message
        == "This needs to compare two `Pet` values, but no operator for that is defined"
    )
    assert len(diagnostic.compiler_messages) == 1


def test_unsaved_header_overrides_header_on_disk(tmp_path):
    write_files(tmp_path, {"shape.h": "#include <cmath>\nstruct Shape { int sides; };\n"})
    text = '#include "shape.h"\nint main() { return sqrt(Shape().sides); }\n'
    assert not check_errors(text, Project(str(tmp_path)))
    edited = ((str(tmp_path / "shape.h"), "#include <cmath>\nstruct Shape {};\n"),)
    (error,) = check_errors(text, Project(str(tmp_path), unsaved_headers=edited))
    assert error.message == "no member named 'sides' in 'Shape'"


def test_cpp_uses_the_c_symbol_vocabulary():
    assert list(get_vocabulary(CPP)) == list(get_vocabulary(C))
    text = "using namespace std; class Dog; std::vector<int> v; bool b = true and v.empty();"
    assert " ".join(Snapshot(CPP, text).symbols[1:-1]) == (
        "typedef struct TAG ; struct TAG ; TYPE < int > ARRAY ; int INT = 1 && ARRAY . FIELD ( ) ;"
    )


def get_decisive_fixes(text):
    snapshot, diagnostic = Snapshot(CPP, text), get_first_diagnostic(CPP, text)
    proposals = (
        proposal for rule in get_rules(CPP.name) for proposal in rule.propose(snapshot, diagnostic)
    )
    return [
        apply_edits(text, proposal.edits)
        for proposal in proposals
        if proposal.edits and DECISIVE in proposal.flags and AMBIGUOUS not in proposal.flags
    ]


@pytest.mark.parametrize(
    ("broken", "fixed"),
    [
        ("cin << n << word;", "cin >> n >> word;"),
        ("cout>>n\n        >>endl;", "cout<<n\n        <<endl;"),
        ('cout << "n: ", n, endl;', 'cout << "n: " << n << endl;'),
        ('cout << "n: " n endl;', 'cout << "n: " << n << endl;'),
        ('cout < "Hi";', 'cout << "Hi";'),
        ('cout("Hi");', 'cout << "Hi";'),
        ('cout << "Hi << word;', 'cout << "Hi" << word;'),
        ('cout << Hi" << word;', 'cout << "Hi" << word;'),
        ("cout << Good day!;", 'cout << "Good day!";'),
        ("cout << 'Hi';", 'cout << "Hi";'),
        ("cout << n > 1 << endl;", "cout << (n > 1) << endl;"),
        ("count << n;", "cout << n;"),
        ("cout << n << end;", "cout << n << endl;"),
        ("if (word == 'y') n++;", 'if (word == "y") n++;'),
        ("n = word.lenght();", "n = word.length();"),
    ],
)
def test_unambiguous_error_has_one_decisive_fix(analyze, broken, fixed):
    (fix,) = analyze(wrap_in_main(broken)).diagnostics[0].fixes
    assert fix.preferred and apply_edits(wrap_in_main(broken), fix.edits) == wrap_in_main(fixed)
    assert get_decisive_fixes(wrap_in_main(broken)) == [wrap_in_main(fixed)]
    assert not check_errors(wrap_in_main(fixed))


@pytest.mark.parametrize(
    "body", ["cout << n 2;", 'cout << "Say "hi" now";', "left = 1; max++;", "count = n;"]
)
def test_ambiguous_error_has_no_decisive_fix(body):
    assert get_decisive_fixes(wrap_in_main(body)) == []


@pytest.mark.parametrize("preamble", [UMBRELLA_PREAMBLE, f"#include <vector>\n{IOSTREAM_PREAMBLE}"])
@pytest.mark.parametrize(
    ("old_call", "new_call"),
    [("pushback(1)", "push_back(1)"), ("Size()", "size()"), ("lenght()", "size()")],
)
def test_misspelled_member_of_precompiled_class_is_fixed(analyze, preamble, old_call, new_call):
    text = wrap_in_main(f"vector<int> marks; marks.{old_call};", preamble)
    assert apply_edits(text, analyze(text).repairs[0].edits) == text.replace(old_call, new_call)


def test_missing_std_fix_follows_the_style_of_the_file():
    unqualified = "#include <iostream>\nint main() { int left = 1; cout << left << endl; }\n"
    assert get_decisive_fixes(unqualified) == [
        unqualified.replace("int main", "using namespace std;\nint main")
    ]
    mixed = unqualified.replace("cout", "std::cout")
    assert get_decisive_fixes(mixed) == [mixed.replace("endl", "std::endl")]


def test_code_fences_are_removed_except_in_comments(analyze):
    program = wrap_in_main("/*\n```\n*/")
    report = analyze(f"```c++\n{program}```")
    assert (
        report.repairs[0].preferred
        and apply_edits(f"```c++\n{program}```", report.repairs[0].edits) == program
    )
    assert report.diagnostics[0].examples == ()


def test_edits_to_a_valid_stream_expression_are_not_compiled():
    text = wrap_in_main("cin >> n")
    snapshot, compiler = Snapshot(CPP, text), BudgetedCompiler(CPP, Project())
    node = RepairSearch(
        snapshot, RepairModels.load(CPP, MODELS_DIRECTORY / "c"), compiler
    ).create_node(snapshot, check_errors(text))
    assert apply_edits(text, node.scored_candidates[0].candidate.proposal.edits) == wrap_in_main(
        "cin >> n;"
    )
    assert compiler.spent_cost < 1.5 * CPP.estimate_check_cost(text)


@pytest.mark.parametrize("body", ["cout << n", "cout << wrod", "n = (n;", "cin << n;", "n++;"])
def test_an_editor_which_checks_ahead_gets_the_same_analyze(analyze, body):
    text = wrap_in_main(body)
    assert Analyzer().analyze(Request(text, "cpp", document="open")) == analyze(text)


def test_fix_cannot_introduce_comma_between_stream_operands():
    original, fixed = wrap_in_main("cin >> word n;"), wrap_in_main("cin >> word, n;")
    assert check_errors(fixed, Project(original_text=original))
    assert not check_errors(fixed, Project(original_text=fixed))


@pytest.mark.parametrize(
    ("broken", "fixed"),
    [
        ("cout << n", "cout << n;"),
        ("cin << n;", "cin >> n;"),
        ("cuot << n;", "cout << n;"),
        ("cout << n << end1;", "cout << n << endl;"),
        ("cin >> word; cout << wrod;", "cin >> word; cout << word;"),
        ("if (n % 2 = 0) n++;", "if (n % 2 == 0) n++;"),
        ("for (n = 0, n < 3, n++) cout << n;", "for (n = 0; n < 3; n++) cout << n;"),
    ],
)
def test_common_error_has_fix_and_examples(analyze, broken, fixed):
    text = wrap_in_main(broken)
    report = analyze(text)
    assert apply_edits(text, report.repairs[0].edits) == wrap_in_main(fixed)
    assert report.diagnostics[0].examples


def test_prototype_with_wrong_return_type_is_fixed(analyze):
    text = "int greet();\nint main() { greet(); }\nvoid greet() {}\n"
    fixed_texts = [apply_edits(text, repair.edits) for repair in analyze(text).repairs]
    assert text.replace("int greet", "void greet") in fixed_texts


@pytest.mark.parametrize(
    ("broken", "fixed"),
    [("cin >> word, n;", "cin >> word >> n;"), ("if (n = 1) n++;", "if (n == 1) n++;")],
)
def test_suspicious_code_has_warning_and_fix(analyze, broken, fixed):
    (diagnostic,) = analyze(wrap_in_main(broken)).diagnostics
    assert diagnostic.severity == "warning"
    assert apply_edits(wrap_in_main(broken), diagnostic.fixes[0].edits) == wrap_in_main(fixed)


def test_message_inherited_from_c_names_cpp():
    text = wrap_in_main("n = 1 + ;")
    message = explain_diagnostic(Snapshot(CPP, text), check_errors(text)[0], None).message
    assert message == "C++ expects a value between `+` and `;`"


def test_each_bank_example_reproduces_its_diagnostic():
    cpp_programs = load_example_bank(CPP).programs
    for example in load_example_bank(CPP).examples:
        program = (
            cpp_programs.get(example.program) or load_example_bank(C).programs[example.program]
        )
        assert program.count(example.after) == 1, example.after
        broken = program.replace(example.after, example.before)
        diagnostics = CPP.lint_source(
            Snapshot(CPP, broken), Project(), CPP.check_source(broken, Project())
        ).diagnostics
        assert any(diagnostic.severity != "remark" for diagnostic in diagnostics), example.before
        if example.program in cpp_programs:
            visible = (entry for entry in diagnostics if entry.severity != "remark")
            diagnostic = min(visible, key=lambda entry: entry.severity)
            assert diagnostic.template == example.message, example.before
            assert (
                get_repair_class(Snapshot(CPP, broken), [compute_edit(broken, program)])
                == example.repair
            )


def test_bank_programs_compile():
    assert not load_example_bank(CPP).programs.keys() & load_example_bank(C).programs.keys()
    for name in {example.program for example in load_example_bank(CPP).examples} | {
        *load_example_bank(CPP).programs
    }:
        text = load_example_bank(CPP).programs.get(name) or load_example_bank(C).programs[name]
        assert not get_first_diagnostic(CPP, text), name


def test_repairs_of_random_token_replacements_compile(analyze):
    generator = random.Random(4)
    programs = [
        load_example_bank(CPP).programs[name] for name in ("greeting", "qualified", "kennel")
    ]
    replacements = ["", *"; , \" ' ( ) { } < << >> :: std cout class".split(), "\n"]
    repair_count = 0
    for _ in range(40):
        program = generator.choice(programs)
        token = generator.choice([*re.finditer(r"\w+|\S", program)][7:])
        broken = apply_edits(program, [Edit(*token.span(), generator.choice(replacements))])
        for repair in analyze(broken).repairs:
            assert not check_errors(apply_edits(broken, repair.edits)), broken
            repair_count += 1
    assert repair_count > 15


def test_check_needs_no_compiler_and_leaves_no_temporary_file(tmp_path):
    broken = wrap_in_main("cout << n").replace("\n", "\r\n")
    write_files(
        tmp_path, {"a.cpp": "\ufeff" + broken, "b.cc": wrap_in_main(""), "c.cxx": wrap_in_main("")}
    )
    temporary_directory = tmp_path / "temporary_directory"
    temporary_directory.mkdir()
    status, (first, *valid) = run_json_command(
        tmp_path, "check", ".", PATH="", TMPDIR=str(temporary_directory)
    )
    assert status == 1 and [record["diagnostics"] for record in valid] == [[], []]
    assert first["repairs"][0]["text"] == "\ufeff" + broken.replace("<< n", "<< n;")
    assert not [*temporary_directory.iterdir()]
