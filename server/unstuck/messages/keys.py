"""The catalog keys that a course can override, and the validation of overrides."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from string import Template

from unstuck.languages import LANGUAGE_BY_SUFFIX
from unstuck.messages.catalog import load_entries, load_labels, load_title_templates


@cache
def load_default_templates() -> Mapping[str, str]:
    """Return all templates by key. Course files use these keys and slots: never remove one."""
    templates = {
        f"{entry.key}.{field}": template
        for language in dict.fromkeys(LANGUAGE_BY_SUFFIX.values())
        for kind in ("messages", "causes", "notes", "crashes")
        for entry in load_entries(language, kind)
        for field, template in (("message", entry.message), ("explanation", entry.explanation))
        if template and not entry.is_inherited
    }
    templates |= {f"titles.{key}": title for key, title in load_title_templates().items()}
    return templates | {f"labels.{key}": label for key, label in load_labels().items()}


def get_slot_names(key: str) -> list[str]:
    """Return the slots available to `key`. An entry's message and explanation share theirs."""
    templates, entry_key = load_default_templates(), key.rpartition(".")[0]
    keys = [f"{entry_key}.message", f"{entry_key}.explanation"]
    if key not in keys or keys[1] not in templates:
        keys = [key]
    slots = Template(" ".join(templates.get(name, "") for name in keys)).get_identifiers()
    # Course files of format 1 quote an operand with `anchor`.
    return [*slots, "anchor"] if "last_operand" in slots else slots


def validate_override(key: str, text: str) -> str:
    """Return `text` with whitespace collapsed. Raise ValueError if it is not valid for `key`."""
    text = " ".join(text.split())
    if not text:
        raise ValueError("is empty")
    if text.count("`") % 2:
        raise ValueError("has an unmatched backtick")
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise ValueError("contains a control character")
    template, slot_names = Template(text), get_slot_names(key)
    if not template.is_valid():
        raise ValueError("has a `$` that starts no slot; write `$$` for a dollar sign")
    for name in template.get_identifiers():
        if name not in slot_names:
            available = ", ".join(f"`${slot}`" for slot in slot_names) or "none"
            raise ValueError(f"has no slot `${name}`. It has {available}")
    return text
