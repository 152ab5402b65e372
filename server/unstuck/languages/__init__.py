"""The language frontends: lexers, symbols and checkers."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would delay the first worker.
if TYPE_CHECKING:
    from unstuck.languages.language import Language

LANGUAGE_BY_SUFFIX = {
    ".c": "c",
    ".cpp": "cpp",
    ".cc": "cpp",
    ".cxx": "cpp",
    ".py": "python",
    ".pyw": "python",
}
HEADERS_BY_SUFFIX = {".h": "c", ".hh": "cpp", ".hpp": "cpp", ".hxx": "cpp", ".h++": "cpp"}
"""The language is a default: the analysis uses that of the file that includes the header."""
FRAGMENT_SUFFIXES = (".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def")
"""Headers that are checked only if an including file is found."""

# For processes that must not load a frontend. Elsewhere, use the attributes of `Language`.
C_FAMILY = frozenset({"c", "cpp"})
"""The languages with headers and compiler flags."""
NOTEBOOK_LANGUAGE = "python"
BASE_LANGUAGES = {"cpp": "c"}
"""Maps a language to the one whose messages and examples it inherits."""
WORKER_DIRECTORY_VARIABLE = "UNSTUCK_WORKER_FOLDER"
"""The environment variable that names a worker's private temporary directory."""


def load_language(name: str) -> Language:
    """Import the frontend lazily, so that only a process that checks C loads libclang."""
    language: Language = import_module(f"{__name__}.{name}.definition").LANGUAGE
    return language
