"""Finds the shipped models and runs them."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy.typing as npt

from unstuck.languages.deadline import raise_if_cancelled

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel carries the models inside the package; a checkout has them in its root.
MODELS_DIRECTORY = (
    _PACKAGE_DIRECTORY / "models"
    if (_PACKAGE_DIRECTORY / "models").is_dir()
    else _PACKAGE_DIRECTORY.parents[1] / "models"
)

Array = npt.NDArray[Any]


class ModelError(Exception):
    """A model, or the runtime for it, could not be loaded or run."""


@cache
def _import_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise the import writes a device id.
    try:
        import onnxruntime
    except (ImportError, OSError) as error:  # On Windows, if Microsoft's C++ runtime is missing.
        raise ModelError(f"onnxruntime could not be loaded ({error})") from error
    onnxruntime.disable_telemetry_events()  # Event tracing on Windows ignores the variable.
    return onnxruntime


class OnnxModel:
    def __init__(self, path: Path) -> None:
        self._path = path
        options = _import_runtime().SessionOptions()
        # The models are small and each worker has a core; threads would only spin.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It caches a plan for every input shape.
        options.log_severity_level = 4
        try:
            # Its fallback would print to standard output, and retry the same provider.
            self._session = _import_runtime().InferenceSession(
                str(path), options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # The runtime's exceptions have no narrower base class.
            raise ModelError(f"{path} is {'damaged' if path.exists() else 'missing'}") from error

    def __call__(self, **inputs: Array) -> list[Array]:
        raise_if_cancelled()
        try:
            outputs: list[Array] = self._session.run(None, inputs)
        except Exception as error:
            raise ModelError(f"{self._path} is damaged, or from another version") from error
        return outputs
