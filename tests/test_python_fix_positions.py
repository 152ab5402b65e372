"""Python syntax errors whose fix depends on the meaning of the surrounding code.

In each program, `«old¦new»` marks the text that the fix replaces.
"""

import re

import pytest

from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.text.edits import apply_edits

ANALYZER = Analyzer()
MARKER = re.compile("«(.*?)¦(.*?)»", re.DOTALL)

CLOSING_BRACKETS = [
    "a = [1]\ni = 0\nwhile i < len(a«¦)» - 1:\n    i += 1",
    "def f(a, i, j):\n    return i < len(a«¦)» and j < 3",
    "def f(d, w):\n    d[w] = d.get(w, 0«¦)» + 1",
    "def f(s):\n    print(s[0].upper(«¦)» + s[1:])",
    "def f(s):\n    if s.startswith('a'«¦)» and len(s) > 3:\n        print(s)",
    "def f(s):\n    return s.split(','«¦)»[1]",
    "def f(s):\n    return int(s.split()[1]«¦)» * 2",
    "def f(a):\n    return min(a«¦)», max(a)",
    "def f(s):\n    return f(s[1:]«¦)» + s[0]",
    "def f(n):\n    return f(n - 1«¦)» + f(n - 2)",
    "def f(n):\n    return n * f(n - 1«¦)»",
    "def f(n, i):\n    print(' ' * (n - i«¦)» + '*' * i)",
    "def f(a, b):\n    return a\nprint(f(1, 2«¦)», 3)",
    "def f(a):\n    print('{} {}'.format(len(a«¦)», a))",
    "n = 1\nprint('Mark ' + str(n + 1«¦)» + ': ')",
    "def f(a, i):\n    if a[i«¦]» % 2 == 0:\n        print(i)",
    "def f(a, i, j):\n    return a[i«¦]» + a[j]",
    "def f(grid, r, c):\n    grid[r«¦]»[c] = 0",
    "def f(d, words):\n    for i in range(len(words)):\n        d[words[i]«¦]» = 0",
    "answer = input('Again? '«¦)».lower()",
    "print(chr(65«¦)», end=' ')",
    "def f(n):\n    return n\nif f(1«¦)» > 2:\n    print(1)",
    "def f(a):\n    return isinstance(a, int«¦)» and a > 0",
    "def f(b, n, m):\n    return pow(b, n, m«¦)»",
    "a = [1]\nprint(f'{len(a«¦)»:3}')",
]
OPENING_BRACKETS = [
    "a = []\nn = 1\na.append«¦(»n)",
    "a = [1]\ni = 0\nprint(a«¦[»i])",
    "import sys\nprint(int(sys.argv«¦[»1]))",
    "s = 'ab'\nprint(s«(1:)¦[1:]»)",
    "d = {}\nw = 'a'\nd«{w}¦[w]» = 1",
    "n = 1\nprint(f'«¦{»n} items')",
]
QUOTES = [
    'name = input()\nprint("Hello «¦"» + name + "!")',
    'name = input()\nprint("Hello " + name + «¦"», how are you?")',
    'c = input()\nif c == "a" or c == "e«¦"» or c == "i":\n    print(c)',
    'c = input()\nif c == "a«¦"» :\n    print(c)',
    'print(input().split(",«¦"»))',
    'words = ["a"]\nprint(" «¦"».join(words))',
    'print("{} m«¦"».format(1))',
    'days = ["Mon", «¦"»Tue", "Wed"]',
    'n = 1\nprint(f«¦"»{n} items")',
    'n = 1\nprint(n, end=" «¦"»)',
]
SEPARATORS = [
    "d = {}\nfor k«¦,» v in d.items():\n    print(k, v)",
    "def f(x«¦,» y):\n    return x + y",
    "name«¦,» mark = input().split()\nprint(name, mark)",
    "from math import sqrt«¦,» pi\nprint(sqrt(pi))",
    "import sys«¦,» math",
    "a = [1]\nprint(range(0«¦,» len(a)))",
    "i = 1\nprint(i«¦,» end=' ')",
    "i = 1\nprint(i, end«¦ = »'')",
    "def f(p):\n    return '{}:{}'.format(p.h«¦,» p.m)",
    "def f(file, i):\n    file.write(str(i) «¦+ »'\\n')",
    "words = ['a']\nprint(' '«¦.»join(words))",
    "class A:\n    def f(self, h):\n        self« ¦.»h = h",
    "class A(dict):\n    def f(self):\n        super()« ¦.»__init__()",
    "tokens «¦= »input().split()\nprint(tokens[0])",
    "a = [[1]]\na.sort(key=lambda p«¦:» p[0])",
    "a = [1]\nif 1 not «¦in »a:\n    print(a)",
    "a = ['b']\nprint([w.strip() «¦for »w in a])",
    "a = ['b']\nprint([w for w «¦in »a])",
    "with open('a') «¦as »file:\n    print(file)",
    "from string «¦import »digits",
]
STATEMENTS = [
    "def f(n):\n    return n % 2 «=¦==» 0",
    "s = input()\nif s «!¦!=» 'a':\n    print(s)",
    "s = input()\nif s «in not¦not in» 'ab':\n    print(s)",
    "s = input()\nif s == 'a' or «if ¦»s == 'b':\n    print(s)",
    "s = input()\nif s == 'a'«:¦» or s == 'b':\n    print(s)",
    "n = 1\nn «+==¦+=» 2",
    "«¦with »open('a') as file:\n    print(file)",
    "«¦#»!/usr/bin/env python3\nprint(1)",
    "def f(n):\n    print(n)\n\n«def ¦»f(3)",
]
INDENTATION = [
    "for n in range(3):\n    if n:\n«¦    »    print(n)\nprint()",
    'def f():\n«¦    »"""Greet."""\n    print(1)\nf()',
    "def f():\n«¦    »n = 1\n«¦    »print(n)\n\nif __name__ == '__main__':\n    f()",
    "try:\n«¦    »n = int(input())\n«¦    »print(n)\nexcept ValueError:\n    print(0)",
    "class A:\n«¦    »def f(self):\n«¦    »    pass\n\n«¦    »def g(self):\n«¦    »    pass\n\nA()",
    "class A:\n    def f(self):\n«¦        pass\n»\n    def g(self):\n        pass",
    "n = 1\n«    ¦»if n:\n«    ¦»    print(n)\nprint()",
    "import sys\n« ¦»def f():\n    print(sys.argv)",
    "def f(n):\n    if n:\n        return 1\n«¦    »else:\n«¦    »    return 2",
    "a = 1\nif a:\n    if a > 1:\n        a = 2\n  «¦  »else:\n        a = 3",
    "for a in [1]:\n    if a:\n«¦    »    print(1)\n    if a > 1:\n        print(2)",
    "try:\n    n = int(input())\n«    ¦»except ValueError:\n«    ¦»    n = 0",
    "for n in range(3):\n    print(n)\n«\t¦    »print(n)",
]


def get_repairs(program):
    """Return each repaired text with its `preferred` flag, and the text that was meant."""
    broken = MARKER.sub(r"\1", program) + "\n"
    repairs = ANALYZER.analyze(Request(broken, "python")).repairs
    texts = [(apply_edits(broken, repair.edits), repair.preferred) for repair in repairs]
    return texts, MARKER.sub(r"\2", program) + "\n"


@pytest.mark.parametrize(
    "program",
    [*CLOSING_BRACKETS, *OPENING_BRACKETS, *QUOTES, *SEPARATORS, *STATEMENTS, *INDENTATION],
)
def test_only_sensible_fix_is_preferred(program):
    repairs, expected = get_repairs(program)
    assert repairs == [(expected, True)]


@pytest.mark.parametrize(
    "program",
    [
        "def f(t):\n    return (t - 32«¦)» * 5 / 9",
        "def f(a, m):\n    return (a[m - 1] + a[m]«¦)» / 2",
        "def f(a, i):\n    if a[i] > a[i + 1«¦]»:\n        print(i)",
        "for i in range(3):\n    print('*' «¦* »i)",
    ],
)
def test_likelier_of_two_sensible_fixes_is_first(program):
    repairs, expected = get_repairs(program)
    assert repairs[0] == (expected, False)
    assert len(repairs) == 2


@pytest.mark.parametrize(
    "program",
    [
        "n = 1\nprint(range(n «¦+ »2))",
        "for i in range«¦(3):»\n    print(i)",
        "a = 6\nprint(int(input(«a = 6)¦)))»",
        "n = d = 1\nn = n * 10 «¦+ »d",
    ],
)
def test_guess_is_not_preferred(program):
    repairs, expected = get_repairs(program)
    assert not any(is_preferred and text != expected for text, is_preferred in repairs)


@pytest.mark.parametrize("source", ["],", 'pairs = [("a", 2), ("b", 1,'])
def test_list_that_is_cut_off_is_reported(source):
    diagnostics = ANALYZER.analyze(Request(source, "python")).diagnostics
    assert diagnostics[0].severity == "error"
