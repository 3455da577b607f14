"""The one lock that serializes the use of models, tokenizers and parsers across threads.

spaCy, Sudachi, MeCab, Pint, fast tokenizers and transformers' loaders and lazy imports all mutate shared state, and a
`functools` cache runs its function twice on concurrent misses. PyTorch still uses every core within one call.

Never run a caller's function or iterator while holding the lock: it may wait for another thread that calls suiko.
"""

from collections.abc import Callable
from functools import wraps
from threading import RLock

MODEL_LOCK = RLock()


def synchronized[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Hold `MODEL_LOCK` during each call of `function`, which must not be a generator."""

    @wraps(function)
    def call_with_lock(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        with MODEL_LOCK:
            return function(*args, **kwargs)

    return call_with_lock
