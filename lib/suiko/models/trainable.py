"""The base class of trainable models: a pretrained backbone, optional LoRA adapters, and a loss."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import nn

from suiko.models.pretrained import load_config


@dataclass(frozen=True)
class ModelConfig:
    """The settings that rebuild a model before its weights are loaded. Fields of subclasses must be JSON values."""

    base_model_name_or_path: str
    """Empty for a model with no pretrained backbone."""
    lora_rank: int | None = 16
    """0 fine-tunes every weight, and None uses the base model unchanged."""
    max_length: int = 192
    """The maximum input length in tokens."""
    adapts_all_layers: bool = False
    """If false, the lowest third of the layers of a `PairEncoder` has no adapters."""


class TrainableModel[Example](nn.Module):
    """A model that `train_model` can train and `save_model` can store. Subclasses are listed in `registry.py`."""

    config_class: ClassVar[type[ModelConfig]] = ModelConfig

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def get_sequence_length(self, example: Example) -> int:
        """Return the length by which `example` is grouped into batches."""
        raise NotImplementedError

    def compute_loss(self, examples: list[Example]) -> tuple[torch.Tensor, int]:
        """Return the summed loss of `examples` and the number of predictions that it is summed over.

        A model whose `forward` takes tensors instead of examples overrides this method.
        """
        return self(examples)

    def add_lora_adapters(self, backbone: nn.Module, target_modules: list[str]) -> nn.Module:
        """Freeze `backbone` and add adapters to `target_modules` in place, unless `lora_rank` is 0 or None."""
        rank = self.config.lora_rank
        if rank:
            from peft import LoraConfig, inject_adapter_in_model

            from suiko.models.patches import disable_adapter_input_casts

            inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=target_modules), backbone)
            disable_adapter_input_casts(backbone)
        return backbone

    def get_dropout_overrides(self) -> dict[str, Any]:
        """Return the backbone config values that disable dropout, if the model has adapters.

        Adapters are trained for about one epoch, so dropout would only cost time.
        """
        if not self.config.lora_rank:
            return {}
        backbone_config = vars(load_config(self.config.base_model_name_or_path))
        return {name: 0.0 for name, value in backbone_config.items() if "dropout" in name and value}

    def get_trainable_parameters(self) -> dict[str, torch.Tensor]:
        """Return the parameters that require gradients, by name, in registration order."""
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}
