"""The settings of the two rewriters. Each variant of the paper's model is a value of one field."""

from dataclasses import dataclass
from typing import Literal, get_args

from suiko.errors import SuikoError
from suiko.models.trainable import ModelConfig
from suiko.rewriting.edit_scripts import OPERATIONS

HeadType = Literal["softmax", "factorized"]
ContextType = Literal["article", "lead_and_previous"]
type ClassWeights = tuple[float, float, float] | Literal["inverse_frequency"] | None

KEEP_HEAVY_CLASS_WEIGHTS = (1.0, 1 / 3, 1 / 3)


@dataclass(frozen=True, kw_only=True)
class RewriterConfig(ModelConfig):
    """The configuration of a rewriter. The defaults of these fields are the paper's settings."""

    head: HeadType = "softmax"
    """The edit model's output layer: equation 6, or `FactorizedEditHead`."""
    context: ContextType = "article"
    """What the encoder reads besides the source: the whole article and the summary prefix, or the article's first
    sentence and the one before the source, and the summary prefix."""
    class_weights: ClassWeights = None
    """The edit model's loss weights of KEEP, DEL and ADD. "inverse_frequency" balances each batch, as in EditNTS."""
    num_beams: int = 1
    """1 is greedy decoding."""
    do_lower_case: bool = True
    label_smoothing: float = 0.1

    def __post_init__(self) -> None:
        for name, choices in (("head", get_args(HeadType)), ("context", get_args(ContextType))):
            if getattr(self, name) not in choices:
                raise SuikoError(f"{name} is {getattr(self, name)!r}; set it to one of {', '.join(choices)}")
        has_fixed_weights = isinstance(self.class_weights, tuple) and len(self.class_weights) == len(OPERATIONS)
        if not has_fixed_weights and self.class_weights not in (None, "inverse_frequency"):
            raise SuikoError(
                f"class_weights is {self.class_weights!r}; "
                "set it to None, 'inverse_frequency' or a tuple of the weights of KEEP, DEL and ADD"
            )
        if self.num_beams < 1:
            raise SuikoError(f"num_beams is {self.num_beams}; set it to 1 or more")


def make_compact_config(base_model_name_or_path: str, lora_rank: int = 16, max_length: int = 144) -> RewriterConfig:
    """Return the bundled rewriters' settings, which depart from the paper's to train in half an hour on a laptop.

    The lead and the previous sentence supply names at a sixth of the cost of the whole article.
    """
    return RewriterConfig(
        base_model_name_or_path,
        lora_rank,
        max_length,
        head="factorized",
        context="lead_and_previous",
        label_smoothing=0.0,
    )
