"""A preferred C or C++ fix preserves every name, type, operand and branch of the original."""

import pytest

from command_line import run_json_command, write_files
from unstuck.syntax.name_similarity import are_similar_names

C_TEMPLATE = """\
#include <stdio.h>
#include <string.h>
#include <math.h>
typedef struct { double x, y; } Point;
int main(void) {
    int age = 2, total = 0;
    char word[20] = "";
    double m = 1, r = 3;
    Point origin = {0, 0}, *cursor = &origin;
    printf("%d %d %s %f %f %f", age, total, word, m, r, cursor->x);
    BODY
    return 0;
}
"""
CPP_TEMPLATE = """\
#include <iostream>
using namespace std;
struct Account { void pay() {} };
int main() {
    int age = 2;
    double m = 1, r = 3;
    cin >> age >> m >> r;
    BODY
    return 0;
}
"""
BRANCHES = "if (age > 1) { m = 0; } KEYWORD (age > 0) { m = 1; } else { m = 2; }"
ELSE_IF_BRANCHES = BRANCHES.replace("KEYWORD", "else if")

# Each entry is the file suffix, a statement, and its expected preferred fix.
PREFERRED_CASES = [
    *(
        ("c", BRANCHES.replace("KEYWORD", word), ELSE_IF_BRANCHES)
        for word in ("elif", "elseif", "elsif")
    ),
    ("cpp", BRANCHES.replace("KEYWORD", "elif"), ELSE_IF_BRANCHES),
    ("c", BRANCHES.replace("KEYWORD", "else"), ELSE_IF_BRANCHES),
    ("c", "m = m / r^2;", "m = m / (r * r);"),
    ("cpp", "cout << m / r^2;", "cout << m / (r * r);"),
    ("c", "m = m / r**3;", "m = m / (r * r * r);"),
    ("c", "m = origin.x^2 + cursor->y^2;", "m = origin.x * origin.x + cursor->y * cursor->y;"),
    ("c", "m = r^-2;", "m = pow(r, -2);"),
    ("c", "m = sqrt(r)^2;", "m = pow(sqrt(r), 2);"),
    ("c", "m = r^sqrt(m);", "m = pow(r, sqrt(m));"),
    ("c", "if (age <> 3) m = 0;", "if (age != 3) m = 0;"),
    ("c", "age = age mod 2;", "age = age % 2;"),
    ("c", "double rate = 3,05;", "double rate = 3.05;"),
    ("c", "int big = 1,000,000;", "int big = 1000000;"),
    ("c", "const rate = 2.5;", "const double rate = 2.5;"),
    ("c", "age + 2 = total;", "total = age + 2;"),
    ("c", "age = totl + 1;", "age = total + 1;"),
    ("c", "m = (m + 1) * (r - 2));", "m = (m + 1) * (r - 2);"),
]
NOT_PREFERRED_CASES = [
    ("c", "if (height > 150) m = 0;"),
    ("c", "m = PI * r;"),
    ("cpp", "cout << height;"),
    ("cpp", "cout << mean;"),
    ("cpp", "account.pay();"),
    ("c", "age = sizeof(point);"),
    ("c", "int count = cont + 1;"),
    ("c", "unit count = 1;"),
    ("c", "float age = 5.5;"),
    ("c", "static int count = age;"),
    ("c", 'println("done");'),
    ("c", "age = strlen(word, 20);"),
    ("c", 'puts("age", age);'),
    ("c", "if (age > 0 &&) m = 0;"),
    ("c", "age = 50%;"),
    ("cpp", 'cout << "age" << ;'),
    ("c", "age = 5 5;"),
    ("c", "total + 2 = age;"),
    ("c", "double rate = 1,500;"),
]
HEADER_PROGRAMS = {
    "sys_time.c": ("#include <sys/time.h>\nint main(void) { return clock(); }\n", "time.h"),
    "line_comment.c": ("// #include <math.h>\nint main(void) { return sqrt(2); }\n", "math.h"),
    "block_comment.c": (
        "/*\n#include <math.h>\n*/\nint main(void) { return sqrt(2); }\n",
        "math.h",
    ),
    "conditional.c": (
        "#ifdef UNSET\n#include <math.h>\n#endif\nint main(void) { return sqrt(2); }\n",
        "math.h",
    ),
    "power.c": ("// needs math.h\ndouble f(double x) { return x^5; }\n", "math.h"),
}
OTHER_PROGRAMS = {
    "commented_using.cpp": (
        "#include <iostream>\n/*\nusing namespace std;\n*/\nint main() { cout << 1; }\n"
    ),
    "commented_main.cpp": "#include <iostream>\n// void main is not standard\nvoid main() {}\n",
    "misspelled_include.c": "#include <stdoi.h> // for puts\nint main(void) { return 0; }\n",
    "absent_header.c": (
        '#include "config.h"\nint main(void) { int limit = 1; return limit < LIMIT; }\n'
    ),
}


def build_program(suffix, body):
    return (C_TEMPLATE if suffix == "c" else CPP_TEMPLATE).replace("BODY", body)


def get_preferred_texts(record):
    return [repair["text"] for repair in record["repairs"] if repair["preferred"]]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """The `check` record of every program in this module, by source text."""
    files = {
        f"program{index}.{suffix}": build_program(suffix, body)
        for index, (suffix, body, *_) in enumerate(PREFERRED_CASES + NOT_PREFERRED_CASES)
    }
    files |= {name: source for name, (source, _) in HEADER_PROGRAMS.items()} | OTHER_PROGRAMS
    directory = tmp_path_factory.mktemp("programs")
    write_files(directory, files)
    return {
        files[record["path"]]: record for record in run_json_command(directory, "check", *files)[1]
    }


@pytest.mark.parametrize(("suffix", "body", "expected"), PREFERRED_CASES)
def test_unambiguous_fix_is_preferred(records, suffix, body, expected):
    record = records[build_program(suffix, body)]
    assert get_preferred_texts(record) == [build_program(suffix, expected)]


@pytest.mark.parametrize(("suffix", "body"), NOT_PREFERRED_CASES)
def test_fix_that_guesses_or_drops_code_is_not_preferred(records, suffix, body):
    record = records[build_program(suffix, body)]
    assert record["diagnostics"]
    assert not get_preferred_texts(record)


def test_variable_is_never_offered_as_its_own_initializer(records):
    record = records[build_program("c", "int count = cont + 1;")]
    assert not any("count = count" in repair["text"] for repair in record["repairs"])


@pytest.mark.parametrize("name", HEADER_PROGRAMS)
def test_header_name_outside_an_active_include_does_not_hide_the_fix(records, name):
    source, header = HEADER_PROGRAMS[name]
    directive = f"#include <{header}>"
    [fixed_text] = get_preferred_texts(records[source])
    assert fixed_text.count(directive) == source.count(directive) + 1


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("commented_using.cpp", "cout", "std::cout"),
        ("commented_main.cpp", "void main()", "int main()"),
        ("misspelled_include.c", "stdoi", "stdio"),
    ],
)
def test_comments_do_not_affect_a_fix(records, name, old, new):
    source = OTHER_PROGRAMS[name]
    assert get_preferred_texts(records[source]) == [source.replace(old, new)]


def test_rename_is_not_preferred_when_a_header_is_absent(records):
    record = records[OTHER_PROGRAMS["absent_header.c"]]
    assert not any("limit < limit" in text for text in get_preferred_texts(record))


@pytest.mark.parametrize(
    ("name", "other_name", "expected"),
    [
        ("lenght", "length", True),
        ("Total", "total", True),
        ("num", "number", True),
        ("rintf", "printf", True),
        ("height", "age", False),
        ("height", "weight", False),
        ("side2", "side1", False),
        ("min", "max", False),
    ],
)
def test_name_similarity(name, other_name, expected):
    assert are_similar_names(name, other_name) is expected
