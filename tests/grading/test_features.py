import random

import pytest

from unstuck.grading.estimator import MarkEstimator
from unstuck.grading.features import output, paths
from unstuck.grading.features.control_flow import ControlFlowGraph
from unstuck.grading.features.data_flow import ignores_input
from unstuck.grading.parsing.macros import expand_macros
from unstuck.grading.parsing.program import parse_program
from unstuck.grading.profiling import build_profile

from .classroom import create_program


def parse_terms(code, language="c"):
    source = code if language == "python" or "main" in code else f"int main() {{ int n; {code} }}"
    return parse_program(source, language).to_terms()


def compute_metrics(code, language="c"):
    return paths.analyze_paths(ControlFlowGraph(parse_terms(code, language))).metrics


def compute_ngrams(code, language="c"):
    graph = ControlFlowGraph(parse_terms(code, language))
    return output.extract_ngrams(graph, paths.analyze_paths(graph).unreachable)


@pytest.mark.parametrize(
    ("code", "feasible", "infeasible"),
    [
        ("if (n > 5) f(); if (n < 3) f();", 3, 1),
        ("if (n > 5 && n < 3) f();", 1, 1),
        ("if (n > 5 || n < 3) f();", 2, 0),
        ("n = 2; n = n * 3 + 1; if (n == 7) f();", 1, 1),
        ('n = 2; scanf("%d", &n); if (n == 7) f();', 2, 0),
        ("for (int i = 0; i < 9; i++) if (i == 4) f();", 2, 1),
        ("for (int i = 0; i < 9; i++) if (i < 0) f();", 1, 2),
        ("while (1) { if (n) break; }", 1, 2),
        ("switch (n) { case 1: f(); case 2: f(); break; default: f(); }", 3, 0),
    ],
)
def test_paths_are_classified_by_interval_analysis(code, feasible, infeasible):
    assert compute_metrics(code)[:2] == (feasible, infeasible)


def test_path_metrics():
    code = "n = 1\nif n > 2:\n    print(n)\n    print(n)\n"
    assert compute_metrics(code, "python") == (1, 1, 2, 4, 1, 2)


def test_a_large_function_has_its_paths_counted_without_enumeration():
    code = "".join(f"int v{n} = f(); if (v{n} > {n}) n = {n};" for n in range(1200))
    assert compute_metrics(code)[:2] == (2**1200, 0)


def test_equivalent_output_statements_have_equal_ngrams():
    expected = compute_ngrams('printf("Sum: %d\\n", n);')
    assert expected == compute_ngrams('printf("Sum:"); putchar(\' \'); printf("%i", n); puts("");')
    assert expected == compute_ngrams('std::cout << "Sum: " << n << std::endl;', "cpp")
    assert expected == compute_ngrams(
        'void say(int n) { printf("Sum: %d", n); } int main() { say(f()); puts(""); }'
    )
    for value in '"Sum:", n', 'f"Sum: {n}"', '"Sum: %d" % n', '"Sum: {}".format(n)':
        assert expected == compute_ngrams(f"n = 1\nprint({value})\n", "python")
    assert expected != compute_ngrams('printf("Sum: %d \\n", n);')


@pytest.mark.parametrize(
    ("code", "ignores"),
    [
        ('scanf("%d", &n); printf("6");', True),
        ('scanf("%d", &n); int m = 3; if (n) n++; printf("%d", m);', True),
        ('scanf("%d", &n); if (n) puts("yes");', False),
        ('while (getchar() != EOF) puts("a");', False),
        ('for (;;) { puts("a"); if (getchar() < 0) break; }', False),
        ('if (getchar() < 0) return 1; puts("a");', False),
        ('int *p = &n; scanf("%d", p); printf("%d", n);', False),
        ("void get(int *p) { *p = getchar(); } int main() { int n; get(&n); putchar(n); }", False),
        ("int main(int argc, char **argv) { puts(argv[1]); }", False),
    ],
)
def test_ignoring_the_input(code, ignores):
    assert ignores_input(parse_terms(code)) == ignores


def test_each_way_of_binding_a_python_name_is_recognized():
    code = (
        "import math as m\ndef f(a, b=1, *c):\n    global g\n    g = a, b, c\n"
        "with open('x') as h:\n    d = {k: v for k, v in h if (w := k)}\n"
        "match d:\n    case [first, *rest]:\n        print(first, rest, g, w, m.pi, lambda z: z)\n"
    )
    assert "undefined" not in {term.kind for term in parse_terms(code, "python").walk()}
    assert "undefined" in {term.kind for term in parse_terms(code + "print(z)\n", "python").walk()}


def test_macros_are_expanded_within_bounds_and_lines_keep_their_numbers():
    text = "#define N 3 // size\n#define twice(x) \\\n (x + x)\nint a = twice(f(1,\nN));\nint b;"
    lines = ["".join(line.split()) for line in expand_macros(text).split("\n")]
    assert (lines[3], lines[5]) == ("inta=(f(1,3)+f(1,3))", "intb;")
    exponential_macros = "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60)) + "M0"
    assert len(expand_macros(exponential_macros)) < 1_000_000


@pytest.mark.parametrize(("suffix", "language"), [("c", "c"), ("cpp", "cpp"), ("py", "python")])
def test_any_mutated_program_has_a_profile_and_gets_one_of_the_marks(suffix, language):
    rng, profiles = random.Random(suffix), []
    for _ in range(100):
        words = create_program(suffix, rng.randrange(4), rng.random() < 0.5).split(" ")
        for _ in range(rng.randrange(6)):
            words[rng.randrange(len(words))] = rng.choice([*words, *"(){}[]\"':;,=\n"])
        profiles.append(build_profile(" ".join(words), language))
    marks = {index: rng.choice([-1, 0.5, 300]) for index in range(30)}
    estimator = MarkEstimator(profiles, marks)
    assert {estimator.estimate(index).mark for index in range(30, 100)} <= {-1, 0.5, 300}


def test_the_weights_are_fitted_to_what_the_teacher_marks():
    kinds = [
        (style, verbose, start) for style in range(4) for verbose in (0, 1) for start in (0, 1, 2)
    ]
    profiles = [build_profile(create_program("c", *kind), "c") for kind in kinds]
    by_output = MarkEstimator(profiles, {n: verbose for n, (_, verbose, _) in enumerate(kinds)})
    by_loop = MarkEstimator(profiles, {n: style % 2 for n, (style, _, _) in enumerate(kinds)})
    assert by_output.feature_weights["output"] > 1.5 * by_loop.feature_weights["output"]
