import random
from html import unescape

import pytest
from markdown_it import MarkdownIt

from unstuck.examples.example import Example

from .programs import ERROR_CASES
from .scripted import create_diagnostic

EXAMPLES = (
    Example("\tif 名 = 1:", "\tif 名 == 1:", ((6, 7),), ((6, 8),)),
    Example("second", "second;", (), ((6, 7),)),
)
MARKUP = [
    *"`\\*_[]()<>!#&|~-+=. \n",
    *("``", "```", "**", "<img src=x>", "[a](b)", "&amp;", "<https://a.invalid>", "1.", "word"),
]


@pytest.mark.parametrize(
    ("language", "broken", "fixed", "substring"), ERROR_CASES, ids=["c", "python"]
)
def test_hover_shows_the_explanation_and_an_example(editor, language, broken, fixed, substring):
    buffer = editor.open(broken, language)
    contents, help_result = (
        buffer.request_hover(substring)["contents"],
        buffer.request_help(substring),
    )
    assert contents["kind"] == "markdown"
    html = unescape(MarkdownIt().render(contents["value"]))
    assert help_result["explanation"] in html.replace("<code>", "`").replace("</code>", "`")
    assert help_result["examples"][0]["after"].splitlines()[0] in html
    assert contents["value"].count(f"```{language}\n") == 2
    assert buffer.request_hover(broken[:5]) is None


def test_plain_text_carets_align_under_tabs_and_wide_characters(launch_scripted, script):
    script.set_report(
        "x", create_diagnostic("x", "x", "Use `==`.", explanation="Why.", examples=EXAMPLES)
    )
    assert launch_scripted({}).open("x").request_hover("x")["contents"] == {
        "kind": "plaintext",
        "value": "Use ‘==’.\n\nWhy.\n\n"
        "An example, with the mistake:\n\n"
        "        if 名 = 1:\n"
        "              ^\n\n"
        "Fixed:\n\n"
        "        if 名 == 1:\n"
        "              ^^",
    }


def test_source_text_is_never_rendered_as_markdown(launch_scripted, script):
    editor, rng = launch_scripted(), random.Random(0)
    for number in range(150):
        text, code = str(number), "".join(rng.choices(MARKUP, k=rng.randint(1, 8)))
        example = Example(code, code, (), ())
        diagnostic = create_diagnostic(
            text, text, f"See `{code}`", explanation=code, examples=(example,)
        )
        script.set_report(text, diagnostic)
        buffer = editor.open(text)
        markdown = buffer.request_hover(text)["contents"]["value"]
        buffer.close()
        blocks = MarkdownIt().enable(["strikethrough", "table"]).parse(markdown)
        assert {token.type for token in blocks} == {
            "paragraph_open",
            "inline",
            "paragraph_close",
            "fence",
        }
        assert [token.content for token in blocks if token.type == "fence"] == [
            code.rstrip("\n") + "\n"
        ] * 2
        heading, *others = [
            [token for token in block.children if token.type != "text"]
            for block in blocks
            if block.children
        ]
        assert (heading[0].type, heading[-1].type) == ("strong_open", "strong_close"), code
        quoted = heading[1:-1] + [token for other in others for token in other]
        assert {token.type for token in quoted} <= {"code_inline"}, code
        if "`" not in code:
            assert quoted[0].content == code.replace("\n", " ")
