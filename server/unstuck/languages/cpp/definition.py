"""The `Language` definition of C++. It uses C's symbols, because C's models rank its fixes."""

from dataclasses import replace

from unstuck.languages.c import definition as c
from unstuck.languages.cpp import symbols
from unstuck.languages.cpp.checker import check_source, estimate_check_cost

LANGUAGE = replace(
    c.LANGUAGE,
    name="cpp",
    lexer=symbols.LEXER,
    grammar=symbols.GRAMMAR,
    check_source=check_source,
    find_declarations=symbols.find_declarations,
    get_name_symbol=symbols.get_name_symbol,
    estimate_check_cost=estimate_check_cost,
    has_stream_operators=True,
    warm_up_sources=("#include <iostream>\n", "#include <bits/stdc++.h>\n"),
)
