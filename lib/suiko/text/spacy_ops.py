"""The numerical backend of the English and Japanese spaCy pipelines."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language


def use_numpy_ops(pipeline: Language) -> Language:
    """Make `pipeline` multiply matrices with NumPy, which is about twice as fast as spaCy's BLIS, and return it."""
    from thinc.api import NumpyOps

    ops = NumpyOps(use_blis=False)
    for _, component in pipeline.pipeline:
        if hasattr(component, "model"):
            for layer in component.model.walk():
                layer.ops = ops
    return pipeline
