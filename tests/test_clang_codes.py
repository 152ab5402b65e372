"""Each row of the clang table matches a message that the bundled libclang really produces."""

import pytest

from unstuck.diagnostics.clang import CLANG_MESSAGES, classify_clang_message
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.languages import load_language
from unstuck.languages.c.compiler.libclang import COMMON_FLAGS, get_clang_diagnostics
from unstuck.languages.project import Project

# Each program produces a diagnostic with the code that is its key.
C_PROGRAMS = {
    "missing-semicolon": "int a = 1 int b;",
    "missing-closing-parenthesis": "int a = (1;",
    "expected-expression": "int a = ;",
    "expected-identifier": "struct { int x; } p; int a = p.;",
    "expected-declarator": "int 1;",
    "expected-token": "void f() {",
    "expected-parameter": "void f(1);",
    "extraneous-token": "}",
    "invalid-character": "int a = 1 × 2;",
    "invalid-syntax": "#include stdio",
    "undeclared-identifier": "int a = b;",
    "undeclared-function": "void f() { g(); }",
    "unknown-type": "number a;",
    "unknown-member": "struct { int x; } p; int a = p.y;",
    "undeclared-name": "void f() { goto end; }",
    "conflicting-symbol-kind": "int a; void a() {}",
    "redefinition": "void f() { int a; int a; }",
    "unterminated-comment": "/* a",
    "unterminated-construct": "#if 1\n",
    "unterminated-string": 'char *a = "b;',
    "unicode-whitespace": "int\u00a0a;",
    "invalid-directive": "#inclde <stdio.h>",
    "header-not-found": "#include <absent.h>",
    "too-many-errors": "int a = b;" * 30,
    "outside-loop": "void f() { break; }",
    "nested-function": "void f() { void g() {} }",
    "return-value-mismatch": "void f() { return 1; }",
    "implicit-int": "const a = 1;",
    "untyped-parameters": "int f(a, b);",
    "conflicting-types": "int f(); void f() {}",
    "invalid-main-parameters": "int main(char a, char **b) {}",
    "non-constant-initializer": "int a; int b = a;",
    "missing-array-size": "void f() { int a[]; }",
    "initialized-variable-length-array": "void f(int n) { int a[n] = {0}; }",
    "folded-variable-length-array": "const int n = 1; int a[n];",
    "incomplete-element-type": "int a[2][];",
    "incomplete-variable-type": "void f() { struct p a; }",
    "incomplete-type": "int a = sizeof(struct p);",
    "too-few-arguments": "void f(int a) { f(); }",
    "too-many-arguments": "void f(int a) { f(1, 2); }",
    "not-callable": "void f(int a) { a(); }",
    "format-mismatch": '#include <stdio.h>\nvoid f() { printf("%d", 1.5); }',
    "not-subscriptable": "void f(int a) { a[0]; }",
    "invalid-subscript": "void f(int *a) { a[0.5]; }",
    "invalid-operands": "int a = 1.5 % 2;",
    "invalid-assignment-target": "void f() { 1 = 2; }",
    "read-only-assignment": "void f(const int a) { a = 2; }",
    "invalid-dereference": "void f(int a) { *a; }",
    "invalid-member-access": "void f(int a) { a.b; }",
    "incompatible-type": "int *a = 1.5;",
    "invalid-conversion": 'void f(char a) { a = "b"; }',
    "invalid-number": "int a = 2x;",
    "leading-zero": "int a = 09;",
    "missing-tag-keyword": "struct p { int x; }; p a;",
    "outside-function": "while (1) {}",
    "non-constant-expression": "void f(int a) { switch (a) { case a: break; } }",
    "non-integer-switch": "void f() { switch (0.5) {} }",
    "default-argument-in-c": "void f(int a = 1);",
    "missing-directive-name": "#define",
    "conflict-marker": "<<<<<<< HEAD\n=======\n>>>>>>> main",
    "duplicate-case": "void f(int a) { switch (a) { case 1: case 1: break; } }",
    "missing-return": "int f() {}",
    "undeclared-parameter": "int f(a) { return a; }",
    "conflicting-specifiers": "int double a;",
    "invalid-initializer-operator": "int a == 1;",
    "misplaced-array-brackets": "int[2] a;",
    "invalid-array-initializer": "int a[2] = 0;",
    "non-integer-array-size": "int a[0.5];",
    "global-variable-length-array": "int n; int a[n];",
    "void-argument": "void f(int a, ...) { f(a, f(a)); }",
    "address-of-value": "int *a = &1;",
    "integer-pointer-conversion": "int *a = 1;",
    "array-index-out-of-bounds": "int a[1]; int f() { return a[1]; }",
    "pointer-integer-comparison": 'int f(char a) { return a == "b"; }',
}
C89_PROGRAMS = {
    "implicit-declaration": "int f() { return strlen(0); }",
    "c99-comment": "int a; // b",
    "c99-loop-declaration": "void f() { for (int i;;) {} }",
}
CPP_PROGRAMS = {
    "jump-past-declaration": "void f() { switch (1) { case 1: int a = 0; case 2:; } }",
    "missing-colon": "class A { public int a; };",
    "expected-unqualified-id": "int 1;",
    "expected-scope-name": "using namespace b;",
    "unclosed-template-arguments": "template <class T> struct A {}; A<int a;",
    "unknown-template": "list<int> a;",
    "unknown-member-type": "namespace n {} n::A a;",
    "ambiguous-name": "namespace n { int a; } using namespace n; int a; int b = a;",
    "private-member": "class A { int x; } a; int b = a.x;",
    "missing-type-specifier": "f() {}",
    "conflicting-return-types": "int f(); void f() {}",
    "invalid-main-return-type": "void main() {}",
    "undefined-template": "template <class T> struct A; A<int> a;",
    "no-matching-function": "void f(int a) { f(); }",
    "no-matching-overload": "struct A { A(int); } a;",
    "uncalled-method": "struct A { int f(); } a; int b = a.f + 1;",
    "member-of-function": "struct A { int x; }; void f() { A a(); a.x; }",
    "no-viable-conversion": "struct A {} a = 1;",
    "cpp11-extension": "auto a = 1;",
    "unsupported-auto": "void f(auto a);",
    "explicit-object-parameter": "struct A { void f(this A &a); };",
}
CPP17_PROGRAMS = {
    "repeated-default-argument": "void f(int n = 1); void f(int n = 1) {}",
    "non-const-method": "struct A { void f(); }; void g(const A &a) { a.f(); }",
    "mismatched-method": "struct A {}; void A::f() {}",
    "constructor-return-type": "struct A { void A(); };",
    "specifier-outside-class": "struct A { void f(); }; virtual void A::f() {}",
    "extra-qualification": "struct A { void A::f(); };",
    "operator-parameter-count": "struct A { A operator+(A a, A b); };",
    "deleted-constructor": "struct A { A(const A &) = delete; }; A f(A &a) { return a; }",
    "missing-base-initializer": "struct A { A(int); }; struct B : A { B() {} };",
    "private-base": "class A {}; class B : A {} b; A *a = &b;",
    "no-call-operator": "struct A {} a; int n = a(1);",
    "missing-template-arguments": "template <class T> struct A {}; void f(A a);",
    "uncaptured-variable": "void f(int n) { [] { return n; }; }",
    "ambiguous-call": "void f(long); void f(double); void g() { f(1); }",
    "not-a-condition": "struct A {} a; void f() { if (a) {} }",
    "not-a-range": "void f(int n) { for (int i : n) {} }",
    "label-at-block-end": "void f() { end: }",
    "non-constant-initializer": "int f(); constexpr int n = f();",
    "dot-after-type": "struct A { void g(); }; void f() { A.g(); }",
    "type-as-value": "struct A {}; int n = A;",
    "abstract-class": "struct A { virtual void f() = 0; }; A a;",
    "nothing-to-override": "struct A { void f() override; };",
    "method-without-object": "struct A { void g(); }; void f() { A::g(); }",
    "conflicting-lambda-returns": "void f() { [] { if (1) return 1; return 0.5; }; }",
}
CASES = [
    pytest.param(code, source, flags, id=code)
    for flags, programs in (
        (("-xc", "-std=gnu17"), C_PROGRAMS),
        (("-xc", "-std=c89", "-Wpedantic"), C89_PROGRAMS),
        (("-xc++", "-std=c++98"), CPP_PROGRAMS),
        (("-xc++", "-std=c++17"), CPP17_PROGRAMS),
    )
    for code, source in programs.items()
]


@pytest.mark.parametrize(("code", "source", "flags"), CASES)
def test_program_produces_code(code, source, flags):
    diagnostics = get_clang_diagnostics(source + "\n", (*COMMON_FLAGS, *flags))
    assert code in [diagnostic.code for diagnostic in diagnostics], diagnostics


def test_every_code_in_the_table_has_a_program():
    assert {row[0] for row in CLANG_MESSAGES.rows} == {case.id for case in CASES}


def test_suggestion_and_header_location_become_slots():
    base_message = "no member named 'aeg' in 'Pet'"
    message = f"{base_message}; did you mean 'age'?"
    code, slots = classify_clang_message(f"{message} (in pet.h, line 3)")
    assert code is DiagnosticCode.UNKNOWN_MEMBER
    assert dict(slots) == {
        "owner_type": "Pet",
        "base_message": base_message,
        "suggestion": "age",
        "header_message": message,
        "header_name": "pet.h",
        "header_line": "3",
    }


@pytest.mark.parametrize(
    ("language_name", "declaration", "type_name"),
    [
        ("c", "struct { int x; } value;", "struct (unnamed struct)"),
        ("cpp", "auto value = [](int x) { return x; };", "(lambda)"),
    ],
)
def test_unnamed_type_is_quoted_without_a_path(language_name, declaration, type_name):
    text = f"int main(void) {{\n    {declaration}\n    int count = value;\n}}\n"
    error, *_ = load_language(language_name).check_source(text, Project())
    assert type_name in error.quoted_texts
