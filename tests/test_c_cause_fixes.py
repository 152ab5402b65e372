"""Fixes and explanations for C mistakes whose cause is not the token that the compiler reports."""

import re

import pytest

from command_line import run_json_command, write_files
from unstuck.languages import load_language
from unstuck.languages.c.library import get_header_index

HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <math.h>\n"
POINT = "struct point { int x; struct point *next; };\n"
CHANGE = re.compile(r"«(.*?)→(.*?)»", re.DOTALL)


def create_main(body, above="", below=""):
    return f"{HEADERS}{above}int main(void) {{\n    int n = rand();\n    {body}\n}}\n{below}"


REPEATED_OPERAND_CASE = create_main(
    "", POINT + "int f(struct point *p) { return «*p.→p->»x * «*p.→p->»x; }\n"
)
# `«old→new»` marks a change that the first repair makes.
PREFERRED_CASES = [
    REPEATED_OPERAND_CASE,
    create_main("return PI * n * n;", "#define PI 3.14«;→»\n"),
    create_main("return PI * n;", "#«Define→define» PI 3.14\n"),
    create_main("return PI * n;", "«→#»define PI 3.14\n"),
    create_main("return PI * n;", "#define «float →»PI 3.14\n"),
    create_main("char c; c = «\"y\"→'y'»; return c;"),
    create_main("putchar(«\"*\"→'*'»);"),
    create_main("return n;", "«#→//» programa para somar\n"),
    create_main("«#→//» input\n    return n;"),
    create_main("if (n) { n++; «else→} else {» n--; }"),
    create_main("if (n) { n++; «→} »else { n--; }« }→»"),
    create_main("if (n) {\n      while (n) {\n        n--;«→\n      }\n    }»\n    else n++;"),
    create_main("struct point *p = malloc(9); p«.→->»x = 1; return p«.→->»x;", POINT),
    create_main("struct point p = {0}; return p.next«.→->»x;", POINT),
    create_main("struct point p = {0}; return p«->→.»x;", POINT),
    create_main("struct point *p = calloc(9, 9); return «*p.→p->»x;", POINT),
    create_main("«→struct »point p = {0}; return p.x;", POINT),
    create_main("«→enum »color c = RED; return c;", "enum color { RED };\n"),
    create_main("int v[] = {1}; return n / «v.length→(sizeof(v) / sizeof(v[0]))»;"),
    create_main('char s[] = "Ann"; return «len(s)→strlen(s)»;'),
    create_main("int«[] v→ v[]» = {1, 2}; return v[0];"),
    create_main("int«[] v = new int[]→ v[] = »{1, 2}; return v[0];"),
    create_main("double *v = «new double[n]→malloc(n * sizeof(double))»; free(v);"),
    create_main("int v[2]«;\n    v→» = {1, 2};\n    return v[0];"),
    create_main("struct point p«;\n    p→» = {1, 0};\n    return p.x;", POINT),
    create_main("int g[2][3] = {0}; f(g);", "int f(int g[][«→3»]) { return g[0][0]; }\n"),
    create_main("int v[2] = {0}; f(v);", "int f(int v«→[]») { return v[0]; }\n"),
    create_main("int v[2] = {0}; f(v«[]→»);", "int f(int v[]) { return v[0]; }\n"),
    create_main("int g[2][3] = {0}; f(g«[][3]→»);", "int f(int g[][3]) { return g[0][0]; }\n"),
    create_main('char s[9]; scanf("%8s", s«[]→»);'),
    create_main("f(«int →»4);", "int f(int a) { return a; }\n"),
    create_main("«→int y;\n    »if (n) { «int →»y = 1; } else { «int →»y = 2; } return y;"),
    create_main("«→int y;\n    »y = n; int «y, →»z = 1; return y + z;"),
    create_main('int «v[m], →»m; scanf("%d", &m); «→int v[m]; »v[0] = 1;'),
    create_main("int a = 1«, low→»; return low(a);", "int low(int a) { return a; }\n"),
    create_main('printf("%f", f(1));', "«void→double» f(int a) { return a / 2.0; }\n"),
    create_main("return f(1) > 0;", "«int→double» f(int a);\n", "double f(int a) { return a; }\n"),
    create_main("f(1);", "int f(«float→int» a);\n", "int f(int a) { return a; }\n"),
    create_main('printf("%f", f(1));', "«→float f(int a);\n\n»", "float f(int a) { return a; }\n"),
    create_main("f();", "«→void f(void);\n\n»", "void f(void) {}\n"),
    create_main("return f()[0];", "«→char *f();\n\n»", 'char *f() { return "a"; }\n'),
    "«→int f(int a) { return a; }\n\n»int main(void) {\n"
    "«    int f(int a) { return a; }\n→»    return f(0);\n}\n",
    create_main("int first« →_»age = 1; return first« →_»age;"),
    create_main('printf(«→"»Enter a number«→"»);'),
    create_main('printf(«→"»Total is «"→»%d", n);'),
    create_main('printf("Age: «" + n + " years"→%d years", n»);'),
    create_main('char s[] = "Ann"; printf("Hi «" + s→%s", s»);'),
    create_main('printf("age is «" n→%d", n»);'),
    create_main('«cout << "n: " << n << endl→printf("n: %d\\n", n)»;'),
    create_main("double h = «double(n)→(double)n» / 2; return h;"),
    create_main("if (n «=>→>=» 1) n++;"),
    create_main("if (n «===→==» 1) n++;"),
    create_main("double h = (1.0«\\→/»2) * n; return h;"),
    create_main("if (n) {} «if else→else if» (n < 0) { n++; }"),
    create_main("if (n) {} else «→if »(n < 0) n++; else n--;"),
    create_main("if (n)«→ {»\n        n++;\n        n++;«→\n    }»\n    else\n        n--;"),
    create_main("for (int i = 0; i < n«→;») { i += 2; }"),
    create_main('«string→char» a«→[]» = "A"; puts(a);'),
    create_main('struct { char s[9]; } p; «p.s = "Ann"→strcpy(p.s, "Ann")»;'),
    create_main("return N;", "#define N «= →»3«;→»\n"),
    create_main("int v[n]« = {0}→»;«→ memset(v, 0, sizeof(v));» return v[0];"),
    create_main("int v[] = «(1, 2)→{1, 2}»; return v[0];"),
    create_main("char s[] = «'Ann'→\"Ann\"»; puts(s);"),
    create_main("int g[2«, →][»3]; g[0«, →][»1] = 1;"),
    create_main("struct point v[2] = {0}; return v«.x[0]→[0].x»;", POINT),
    create_main("struct point p = {0}; f(«→&»p);", POINT + "void f(struct point *p) {}\n"),
    create_main("f(«→&»n);", "void f(int «&→*»a) { «→*»a = 0; }\n"),
    create_main("int a = 1«,→;» float b = 2; return a + b;"),
    create_main("", "typedef struct «→Node »{ «→struct »Node *next; } Node;\n"),
    create_main("switch (n) { case 1«,→: case» 2: break; }"),
    create_main("switch (n) { case «+→'+'»: break; }"),
    create_main("for (int i = 0; i < n«,→;» i++) {}"),
    create_main("", "void f(int, char[]);\n", "void f(«→int »a, «→char »s[]) {}\n"),
    create_main("struct point *p = calloc(9, 9); return «*(p + 1).→(p + 1)->»x;", POINT),
    create_main("if (n) «then →»{ n++; }"),
    create_main("do { n--; } «until (n < 0)→while (!(n < 0))»;"),
    create_main("«boolean→bool» ok = «True→true»; return ok;", "«→#include <stdbool.h>\n»"),
    create_main("f(3, 4);", "float f(float w, «→float »h) { return w * h; }\n"),
    create_main("", "int f(«→char »s[]) { return strlen(s); }\n"),
    create_main("", "int f(float x, «→int »k) { return k % 2; }\n"),
    create_main("double v[1] = {0}; f(v, 1);", "int f(«→double »v[], «→int »k) { return v[k]; }\n"),
    create_main("", "int f(int v[«k→»], int k) { return v[k]; }\n"),
    create_main(
        "«→int i;\n    »for («int →»i = 2; i < n; i++) if (n % i) break;\n    return i == n;"
    ),
    create_main("float a = 3, total« →_»cost; total« →_»cost = a; return total« →_»cost;"),
    create_main('struct point p; scanf("%d", «p.&→&p.»x);', POINT),
    create_main('scanf("%d", «%→&»n);'),
    create_main("struct point *p = calloc(9, 9); return p«-→->»x;", POINT),
    create_main('FILE «→*»in; in = fopen("a", "r"); if (in == NULL) return 1; fclose(in);'),
    create_main("int «p*→*p»=malloc(9); free(p);"),
    create_main("char s[9]; fgets(s«→, sizeof s, stdin»);"),
    create_main("char s[9]; fgets(s, 9«→, stdin»);"),
    create_main("while (getchar() != «eof→EOF») n++;"),
    create_main("int i, m«, i→»; i = m = n; return i + m;"),
    create_main("int v[3]; for (int j = 0; j < 3; j++) v[«int →»j] = 1; return v[0];"),
    create_main("«void →»f(n);", "void f(int a) {}\n"),
    create_main("f(«A, B→'A', 'B'»);", "void f(char from, char to) {}\n"),
    create_main("int i = 2; if (n«5→%»i == 0) n++;"),
    create_main('scanf("%d", «7→&»n);'),
    create_main('printf«9→(»"a");'),
    create_main('printf("%d", n«0→)»;'),
    create_main("if (n «!<=→>» 1) n++;"),
    create_main("if (n == 1 «!!→||» n == 2) n++;"),
    create_main("return («|n| + |n - 1|→abs(n) + abs(n - 1)»);"),
    create_main("return «size of→sizeof»(int);"),
    create_main("for (int i = 0«,→;» i < n«,→;» i++)«;→»\n    { n--; }"),
    create_main('printf «"(Hi)"→("Hi")»;'),
    create_main('printf("It is %d«".→."», n);'),
    create_main('scanf("%d«,"→",»&n);'),
    create_main("if (n) { «else →»if (n > 1) n++; }"),
    create_main("int v[2];\n    «int →»v[0] = 1; return v[0];"),
    create_main("for (int i = 0«,→;» i < n«,→;» i++«;→») { n--; }"),
    create_main("int i; for («→i»=0; i < n; i++) { n--; }"),
    create_main("if «[→(»n > 0«]→)» n++;"),
    create_main("return n / «n.0→(double)n»;"),
    create_main("return «Math.→»sqrt(n);"),
    create_main('«→int m;\n    »scanf("%d", &«int →»m); return m;'),
    create_main("int g[2][2] = {0}; return g[0«, →][»n];"),
    create_main("", "typedef struct «→node »{ struct node *next; } Node;\nstruct node first;\n"),
    create_main("", "struct node { struct node «→*»next; };\n"),
    create_main("int m = 1; f(«*n, *m→&n, &m»);", "void f(int *a, int *b) {}\n"),
    create_main("int v[3] = {0}; f(v«[3]→»);", "void f(int *p) {}\n"),
    create_main("double d = n; int r = «d.round()→round(d)»; return r;"),
    create_main("FILE *out = stdout; «out.close()→fclose(out)»;"),
    create_main("int «→*»v = (int *)malloc(8); v[0] = 1; free(v);"),
    create_main("int «v[] = new int[n]→*v = malloc(n * sizeof(int))»; free(v);"),
    create_main("int area = n «x→*» n; return area;"),
    create_main("""printf("%c", «*→'*'»);"""),
    create_main("", "int f(int a«;→,» int b) { return a + b; }\n"),
    create_main("for (int i = 0, j = n«,→;» i < j«,→;» i++, j--) { n--; }"),
    create_main("return 1 / (float)«n^2→(n * n)» > 0;"),
    create_main("const «→double »limit = 1e-9; return n < limit;"),
    create_main('printf("%lld", f(1));', "static «void→long long» f(int a) { return a * 2LL; }\n"),
    create_main("int total = 4; return n «\\→/» total;"),
    create_main('struct { char s[9]; } v[3]; «v[n + 1].s = "A"→strcpy(v[n + 1].s, "A")»;'),
    "int main(int argc, char «argv→*argv[]») { return argv[0][0]; }\n",
]
# Each of these has a second reading, or a name or size that the learner should choose.
UNCERTAIN_CASES = [
    create_main("for (int i = 0; i < n; i++)«→ { }»"),
    create_main("if (n) {} else «→if »(n < 0) { n++; }"),
    create_main("for (int i = n; i > 0«→; i--») {}"),
    create_main("«const →»int c = 1; c = 2; return c;"),
    create_main("int «→_»2nd = 1; return «→_»2nd;"),
    create_main("int switch«→_value» = 1; return switch«→_value» + 1;"),
    create_main('char s«→[100]»; scanf("%s", s); return s[0];'),
    create_main("int v[2] = {0}; «float→int» i = 0; return v[i];"),
    create_main("int v[2] = {0}; return v[«n / 2.0→(int)(n / 2.0)»];"),
    create_main("n %= «→(int)»pow(2, n);"),
    create_main('char a[9], b[9] = ""; «a = b→strcpy(a, b)»;'),
    create_main("return n * «pi→M_PI»;"),
    create_main("return n % «4.0→4»;"),
    create_main('«printf("%d\\n", f())→f()»;', 'void f(void) { puts("a"); }\n'),
    create_main('puts("Say «→\\»"hi«→\\»" now");'),
    create_main("int v«→[5]»; for (int i = 0; i < 5; i++) { v[i] = i; n += v[i]; }"),
    create_main("int v[«→6»]; for (int i = 1; i <= 5; i++) v[i] = i;"),
    create_main("int v«→[100]»; for (int i = 0; i < 5; i++) v[i] = i; return v[n];"),
    create_main('«float→int» s; scanf("%d", &s); n = s / 60; return s % 60;'),
    create_main("int a, double«→_value»; double«→_value» = a = n; return double«→_value»;"),
    create_main("char s[MAX]; fgets(s, MAX, stdin);", "«→#define MAX 100\n»"),
    create_main("int c«→_value» = 1, c[2]; c[0] = c«→_value»; return c[0];"),
    create_main("if (n«1→!»=2) n++;"),
    create_main("char s[9]; s[n] = «/0→'\\0'»; puts(s);"),
    create_main('printf("«%d", Hello World!→Hello World!"»);'),
    create_main("n = «char→(char)»(n + 1);"),
    create_main("for (int i = 0«,→;» i < n«,→;» i++);"),
    create_main("for (int i =«→0»; i < n; i++) n--;"),
    create_main("for (int i = 0;«→ ;» i++) { if (i > n) break; }"),
    create_main("n++;«\n    if ()→»\n    return n;"),
    create_main("if (n) { n++; «break; →»}"),
    create_main("int «c, →»d = 0; int c[2]; c[0] = d; return c[0];"),
    create_main("", "int f«→_value»[9];\nint f(int k) { return k ? f«→_value»[k] : f(1); }\n"),
    create_main("char «→A = »'A', «→B = »'B'; return A + B;"),
    create_main("if (n) n++; else «if →»{ n--; }"),
    create_main("if (n) n++;«\n    else→»"),
    create_main('puts("Say \\"hi«"\\→\\"»");'),
    create_main("int u[2], v[2] = {0}; «u = v→memcpy(u, v, sizeof(u))»; return u[0];"),
    create_main("", "int f(int x) {«→\n    int sum = 0;»\n    sum = sum + x;\n    return x;\n}\n"),
    create_main("double tax = n * «8%→0.08»; return tax;"),
    create_main("struct point p = {0}; return p.x + !«→p.»next;", POINT),
    create_main("", "int f(int k) { «f(k) =→return» 2 * k; }\n"),
    "int n;\n«while (!n) n++;\n→»int main(void) {\n«→    while (!n) n++;\n»    return n;\n}\n",
    create_main("if (n) { if (n > 1) n++; else n--; «else→} else {» n = 1; }"),
    create_main('«string→char» a«→[100]», b[3]«→[100]»; scanf("%s%s", a, b[0]);'),
    create_main('«string→char» s«→[100]» = ""; printf("?"); scanf("%s", s);'),
    create_main("char s[DIM«→]»;", "«→#define DIM 100\n»"),
]
# These resemble a mistake above, but its fix would change what the program computes.
REJECTED_CASES = [
    create_main("for (int i = 0; i < n«→; i++»); i++) {}"),
    create_main("return f(n«-→_»1);", "int f(int n«-→_»1);\n"),
    create_main("«→int v[n];\n    »if (n) { n++; «int v[n]; →»v[0] = 1; } return v[0];"),
    create_main("char s[n]« = {'0'}→»;«→ memset(s, 0, sizeof(s));» return s[0];"),
    create_main("for (int i = 0; i < n; i++) {}\n    n++;\n    return «i→n» == n;"),
    create_main("int t = n;\n    «k→n» = t + 1;\n    return n;"),
    create_main('«→int Monday;\n    »printf("%d %d", n, Monday);'),
    create_main("", "void f(char *s) { fgets(s«→, sizeof s, stdin»); }\n"),
    create_main("«if ()\n    →»{ n++; }"),
    create_main("«→int limit;\n    »return n < limit;"),
    create_main("«→int »sum = sum + n;\n    return sum;"),
    create_main("int v[2]«→ = {1, 2}»;\n    if (n)«\n        v = {1, 2};→»\n    return v[0];"),
    create_main("return f(4, «2, →»5);", "int f(int a, int b) { return a + b; }\n"),
    create_main("«inti→int»;\n    i = n; return i;"),
    create_main("""printf(«→"%c", »'Hello')""" + ";"),
]
KEYS_WITHOUT_FIX = {
    "variable-of-other-function": create_main("f();", "int f(void) { return n; }\n"),
    "non-constant-case": create_main("switch (n) { case n > 0: break; }"),
    "function-as-value": create_main("float r; r = f;", "float f(float a, float b);\n"),
    "name-of-cpp": create_main("cin >> n;"),
    "void-argument": create_main('printf("It is %d", f());', "void f(void) {}\n"),
    "list-outside-declaration": create_main("int v[2] = {0}; while (n--) { v = {n, n}; }"),
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    directory = tmp_path_factory.mktemp("causes")
    cases = [*PREFERRED_CASES, *UNCERTAIN_CASES, *REJECTED_CASES, *KEYS_WITHOUT_FIX.values()]
    files = {f"{index}.c": CHANGE.sub(r"\1", case) for index, case in enumerate(cases)}
    write_files(directory, files)
    return dict(zip(cases, run_json_command(directory, "check", *files)[1], strict=True))


@pytest.mark.parametrize(
    "case", PREFERRED_CASES + UNCERTAIN_CASES, ids=lambda case: CHANGE.search(case)[0]
)
def test_first_repair_is_the_intended_one(records, case):
    repair = records[case]["repairs"][0]
    assert repair["text"] == CHANGE.sub(r"\2", case)
    assert repair["preferred"] == (case in PREFERRED_CASES)


@pytest.mark.parametrize("case", REJECTED_CASES, ids=lambda case: CHANGE.search(case)[0])
def test_misleading_repair_is_not_offered(records, case):
    assert records[case]["diagnostics"]
    assert CHANGE.sub(r"\2", case) not in [repair["text"] for repair in records[case]["repairs"]]


@pytest.mark.parametrize("key", KEYS_WITHOUT_FIX)
def test_message_names_the_cause(records, key):
    assert records[KEYS_WITHOUT_FIX[key]]["diagnostics"][0]["key"] == f"c.messages.{key}"


def test_message_quotes_only_the_operand_before_the_dot(records):
    diagnostics = records[REPEATED_OPERAND_CASE]["diagnostics"]
    assert [diagnostic["message"].split()[0] for diagnostic in diagnostics] == ["`p`", "`p`"]


def test_nested_function_gets_no_warning_about_its_parameter(records):
    (case,) = (case for case in PREFERRED_CASES if "«    int f" in case)
    keys = [diagnostic["key"] for diagnostic in records[case]["diagnostics"]]
    assert keys == ["c.messages.gcc-nested-function"]


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_msvc_suffix_is_dropped_from_numeric_input(tmp_path, language):
    case = create_main('«scanf_s→scanf»("%d", &n); «scanf_s→scanf»("%2d\\n", &n);')
    write_files(tmp_path, {f"a.{language}": CHANGE.sub(r"\1", case)})
    (record,) = run_json_command(tmp_path, "check", f"a.{language}")[1]
    (repair,) = record["repairs"]
    assert repair["preferred"] and repair["text"] == CHANGE.sub(r"\2", case)


def test_cpp_keyword_is_renamed(tmp_path):
    case = create_main("int new«→_value» = n; return new«→_value» + 1;")
    write_files(tmp_path, {"a.cpp": CHANGE.sub(r"\1", case)})
    (record,) = run_json_command(tmp_path, "check", "a.cpp")[1]
    assert record["repairs"][0]["text"] == CHANGE.sub(r"\2", case)


def test_header_index_has_no_keywords():
    assert load_language("c").keywords.isdisjoint(get_header_index())
