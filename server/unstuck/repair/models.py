"""The models that repair one language."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from unstuck.examples.classifier import Classifier, Predictor
from unstuck.languages.language import Language
from unstuck.repair.correctors import Correctors
from unstuck.repair.patterns import EditPatterns
from unstuck.repair.ranker import Ranker


@dataclass(frozen=True)
class RepairModels:
    patterns: EditPatterns
    classifier: Predictor
    prior: Ranker
    """Ranks candidates before they are compiled."""
    ranker: Ranker
    """Ranks the verified candidates."""
    correctors: Correctors | None

    @classmethod
    def load(cls, language: Language, directory: Path) -> RepairModels:
        """Raise `ModelError` if a file is missing or damaged. The correctors load lazily."""
        return cls(
            EditPatterns.load(language, directory),
            Classifier(directory).predictor,
            Ranker.load(directory, "prior"),
            Ranker.load(directory, "ranker"),
            Correctors(directory),
        )

    def iterate_loaders(self) -> Iterator[Callable[[], object]]:
        """Yield a function for each model that is loaded lazily. It may raise `ModelError`."""
        if correctors := self.correctors:
            yield lambda: correctors.encoder
            yield lambda: correctors.decoders
