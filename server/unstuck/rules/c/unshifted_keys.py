"""A digit in place of the symbol on the same key of a US keyboard, such as `5` for `%`."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, LOSSLESS, NO_FLAGS, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit

_SYMBOL_BY_DIGIT = dict(zip("157890", "!%&*()", strict=True))
_MAX_WORD_LENGTH = 40


@register_rule(
    "unshifted-key",
    languages=[C],
    priority=272,
    fixtures=[
        create_c_fixture(before, before.translate(str.maketrans(_SYMBOL_BY_DIGIT)))
        for before in (
            "a = a5b;",
            "a = a8b;",
            'scanf("%d", 7a);',
            "if (a1=b) a++;",
            'puts9"a");',
            "putchar(a0;",
        )
    ],
)
def fix_unshifted_key(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The digit joins its neighbors into an unknown name, although each of them is known."""
    if error.code not in (Code.UNDECLARED_IDENTIFIER, Code.INVALID_NUMBER):
        return
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    index -= snapshot.text[snapshot.tokens[index].start - 1].isdigit()  # The suffix of `7n`.
    token = snapshot.tokens[index]
    row = [texts[other] for other in get_nearby_indices(snapshot, error)]
    opener = find_enclosing_bracket(snapshot, index) or 1
    callee = texts[opener - 1] if texts[opener] == "(" else ""

    def is_known(word: str) -> bool:
        symbol = snapshot.get_symbol(token._replace(text=word), token)
        return word.isdigit() or (word.isidentifier() and symbol != UNDECLARED_SYMBOL)

    word = token.text if token.text[0].isalpha() else token.text + texts[index + 1]
    for position, digit in enumerate(word[:_MAX_WORD_LENGTH]):
        left, right = word[:position], word[position + 1 :]
        match digit:
            case "5" | "8":
                fits = is_known(left) and not left.isdigit() and is_known(right)
            case "7":
                fits = not left and callee == "scanf" and is_known(right)
            case "1":
                fits = is_known(left) and not right and texts[index + 1] == "="
                fits &= callee in ("if", "while")
            case "9":
                fits = is_known(left) and row.count("(") < row.count(")")
            case "0":
                fits = is_known(left) and not right and row.count("(") > row.count(")")
            case _:
                continue
        if fits and (snapshot.token_counts[token.text] == 1 or digit == "7"):
            offset, symbol = token.start + position, _SYMBOL_BY_DIGIT[digit]
            title = Title("replace-in", old=digit, new=symbol, code=word)
            # `x1 = y` may also compare a variable that is not declared.
            flags = DECISIVE | LOSSLESS | (AMBIGUOUS if digit == "1" else NO_FLAGS)
            yield Proposal([Edit(offset, offset + 1, symbol)], "unshifted-key", title, "", flags)
