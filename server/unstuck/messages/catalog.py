"""Loads the message catalog and matches its entries against slot values."""

import re
import tomllib
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from unstuck.languages import BASE_LANGUAGES

CATALOG_DIRECTORY = Path(__file__).with_name("data")
_C_LANGUAGE_NAME = re.compile(r"(?<!Old )\bC\b(?!\+)")

# Conditions are compiled on first use, because one run evaluates few of them.
_compile_condition = cache(re.compile)


@dataclass(frozen=True)
class CatalogEntry:
    key: str
    explanation: str
    message: str = ""
    when: Mapping[str, str] = field(default_factory=dict)
    """By slot name, a regex that must match the whole value, which is empty for an absent slot.
    Named groups become extra slots.
    """
    broken: str = ""
    """A test program that selects this entry."""
    fixed: str = ""
    """For a cause: `broken` after the fix."""
    language: str = ""
    """For a shared entry: the language of `broken`."""
    is_inherited: bool = False
    """Whether this is a C entry adapted for C++."""

    @cached_property
    def slots(self) -> list[str]:
        return Template(f"{self.message} {self.explanation}").get_identifiers()


class EntryMatch(NamedTuple):
    entry: CatalogEntry
    slots: Mapping[str, str]


def _read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((CATALOG_DIRECTORY / f"{name}.toml").read_text("utf-8"))


def _read_entries(directory: str, kind: str) -> list[CatalogEntry]:
    if not (CATALOG_DIRECTORY / directory / f"{kind}.toml").exists():
        return []
    table = _read_table(f"{directory}/{kind}")
    return [CatalogEntry(f"{directory}.{kind}.{name}", **fields) for name, fields in table.items()]


@cache
def load_title_templates() -> Mapping[str, str]:
    edit_titles = {key: entry["title"] for key, entry in _read_table("titles").items()}
    return edit_titles | _read_table("rule_titles")


@cache
def load_labels() -> Mapping[str, str]:
    return _read_table("labels")


@cache
def load_entries(language: str, kind: str) -> tuple[CatalogEntry, ...]:
    """Return the entries of one `kind` (such as `messages` or `causes`) in matching order.

    Those of `language` precede inherited and shared ones. Entries with a `rule` condition precede
    all others, because a rule identifies the cause, while changed tokens only suggest it.
    """
    entries = _read_entries(language, kind)
    if language in BASE_LANGUAGES and kind != "notes":
        entries += map(_inherit_entry, load_entries(BASE_LANGUAGES[language], kind))
    else:
        entries += _read_entries("shared", kind)
    return tuple(sorted(entries, key=lambda entry: "rule" not in entry.when))


def adapt_for_cpp(text: str) -> str:
    return _C_LANGUAGE_NAME.sub("C++", text)


def _inherit_entry(entry: CatalogEntry) -> CatalogEntry:
    message, explanation = adapt_for_cpp(entry.message), adapt_for_cpp(entry.explanation)
    return replace(entry, message=message, explanation=explanation, is_inherited=True)


def find_matches(
    entries: Iterable[CatalogEntry], slots: MutableMapping[str, str]
) -> Iterator[EntryMatch]:
    """Yield each entry whose conditions match `slots` and whose templates use no empty slot."""
    for entry in entries:
        groups: dict[str, str] = {}
        for slot_name, pattern in entry.when.items():
            if not (match := _compile_condition(pattern).fullmatch(slots.get(slot_name, ""))):
                break
            groups |= match.groupdict("")
        else:
            entry_slots = ChainMap(groups, slots)
            if all(entry_slots.get(name) for name in entry.slots):
                yield EntryMatch(entry, entry_slots)
