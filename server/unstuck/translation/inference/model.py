"""Runs the line model: the most probable lines of C++ for one step."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from unstuck.ml.beam_search import END_TOKEN, DecoderSession, Hypothesis
from unstuck.ml.inference import Array, ModelError, OnnxModel
from unstuck.translation.inference.lexicon import (
    COLUMN_STARTS,
    FIRST_COPY_ID,
    MAX_SCRIPT_LENGTH,
    Lexicon,
    ProgramStatistics,
    Scope,
    StepContext,
)
from unstuck.translation.parsing.cpp_statements import format_line
from unstuck.translation.parsing.words import Word, split_words

_BEAM_WIDTH = 6
_MIN_LOG_PROBABILITY = -14.0
_SCORE_MARGIN = 6.0


class LineModel:
    def __init__(self, directory: Path) -> None:
        try:
            self.lexicon = Lexicon.load(directory)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ModelError(f"lexicon.json could not be loaded: {error}") from error
        self._encoder = OnnxModel(directory / "encoder.onnx")
        self._decoder = OnnxModel(directory / "forward.onnx")
        # Competing hypotheses and successive document versions share most steps.
        self._decode_cached = lru_cache(maxsize=2048)(self._decode_scripts)
        # Fail now, not at the first free step, if the two networks do not fit together.
        self.predict_lines(
            split_words("stop"),
            StepContext(0, False, False, False),
            {},
            ProgramStatistics([]),
            [0.0],
        )

    def predict_lines(
        self,
        step: Sequence[Word],
        context: StepContext,
        scope: Scope,
        statistics: ProgramStatistics,
        copy_rewards: Sequence[float],
    ) -> dict[str, float]:
        """Map each line to its log probability, less the rewards of the words that it omits."""
        lines: dict[str, float] = {}
        features = self.lexicon.encode_step(step, context, scope, statistics)
        for log_probability, script in self._decode_cached(features.tobytes(), tuple(copy_rewards)):
            if tokens := self.lexicon.decode_script(script, step, scope):
                line = format_line(" ".join(tokens))
                lines[line] = float(
                    np.logaddexp(lines.get(line, -np.inf), log_probability - sum(copy_rewards))
                )
        return lines

    def _decode_scripts(self, features: bytes, copy_rewards: tuple[float, ...]) -> list[Hypothesis]:
        rows = np.frombuffer(features, np.int64).reshape(1, -1, len(COLUMN_STARTS))
        rewards = np.array([*[0.0] * FIRST_COPY_ID, *copy_rewards, 0.0])

        def get_rewards(scripts: Array) -> Array:
            """Reward each first copy at once, so that scripts that skip words leave the beam."""
            remaining = np.tile(rewards, (len(scripts), 1))
            np.put_along_axis(remaining, scripts, 0.0, 1)
            return remaining

        decoding = DecoderSession(self._decoder, *self._encoder(features=rows))
        max_length = min(2 * rows.shape[1] + 30, MAX_SCRIPT_LENGTH)
        return decoding.run_beam_search(
            _BEAM_WIDTH,
            max_length,
            _MIN_LOG_PROBABILITY,
            lambda last: last != END_TOKEN,
            _SCORE_MARGIN,
            get_rewards,
        )
