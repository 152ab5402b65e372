import pytest

from .programs import C_FIXED, PYTHON, PYTHON_FIXED, C


def create_external_diagnostic(buffer, substring, severity=1, source="gcc"):
    return {
        "range": buffer.find_range(substring),
        "severity": severity,
        "source": source,
        "code": "external",
        "message": "something is expected here",
        "data": {"preserved": [1]},
    }


@pytest.mark.parametrize(
    ("source", "language", "broken", "fixed", "substring"),
    [
        ("clang", "c", C, C_FIXED, "7"),
        ("gcc", "c", C, C_FIXED, "printf"),
        ("Pylance", "python", PYTHON, PYTHON_FIXED, "total +="),
    ],
    ids=["same line", "next line", "python"],
)
def test_external_error_gets_fixes_and_examples(editor, source, language, broken, fixed, substring):
    buffer = editor.open(broken, language)
    external = create_external_diagnostic(buffer, substring, source=source)
    actions = buffer.request_actions(substring, diagnostics=[external])
    assert external in actions[0]["diagnostics"]
    assert actions[-1]["title"] == "Show examples of this mistake"
    assert external in actions[-1]["diagnostics"]
    buffer.apply_edit(actions[0]["edit"])
    assert buffer.text == fixed


def test_token_after_a_missing_semicolon_has_its_help(editor):
    buffer = editor.open(C.replace("+ 7", "+ 7 // a week\n"))
    assert buffer.request_hover("rintf") == buffer.request_hover("7") is not None
    assert buffer.request_actions("printf")[0]["isPreferred"]
    assert buffer.request_hover("%d") is None


def test_external_markup_message_is_returned_unchanged(editor):
    buffer = editor.open(C)
    message = {"kind": "markdown", "value": "Expected `;`"}
    external = create_external_diagnostic(buffer, "7") | {"message": message}
    assert external in buffer.request_actions("7", diagnostics=[external])[0]["diagnostics"]


def test_external_error_on_another_line_is_not_matched(editor):
    buffer = editor.open(C)
    assert (
        buffer.request_actions("stdio", diagnostics=[create_external_diagnostic(buffer, "stdio")])
        == []
    )


@pytest.mark.parametrize("severity", [2, 4], ids=["warning", "hint"])
def test_external_warning_or_hint_on_the_same_line_is_not_matched(editor, severity):
    buffer = editor.open(PYTHON, "python")
    best = buffer.request_actions(
        "number", diagnostics=[create_external_diagnostic(buffer, "number", severity)]
    )[0]
    assert [diagnostic["source"] for diagnostic in best["diagnostics"]] == ["unstuck"]
