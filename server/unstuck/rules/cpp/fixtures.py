"""Builds rule fixtures that use the containers and algorithms."""

from unstuck.rules.registry import Fixture


def create_contest_fixture(before: str, after: str, declarations: str = "") -> Fixture:
    """Put both statements in a `main` that has the whole library, and `a`, `v` and `m`."""
    start = (
        f"#include <bits/stdc++.h>\nusing namespace std;\n{declarations}"
        "int main() {\n    int a = 1; vector<int> v(2); map<int, int> m;\n"
    )
    return Fixture(*(f"{start}    {code}\n}}\n" for code in (before, after)))
