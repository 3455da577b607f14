"""Parse and validate a notebook's parameters, by the types that its `parameters` cell declares."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from suiko.errors import SuikoError
from suiko.study.notebook_registry import escape_braces, get_notebook_path

VALIDATED_VARIABLE = "SUIKO_STUDY_PARAMETERS_VALIDATED"
"""Set in the kernels of `suiko study`, which validates parameters before it starts them."""
_MAX_SEED = 2**32 - 2
"""NumPy takes 32 bits, and some notebooks also use `seed + 1`."""


@dataclass(frozen=True)
class _ParameterType:
    parse_text: Callable[[str], Any]
    """Raises ValueError or KeyError for text of another type."""
    is_valid: Callable[[Any], bool]
    description: str


def _is_finite_number(value: Any, number_type: type, min_value: int) -> bool:
    is_number = isinstance(value, number_type) and not isinstance(value, bool)
    return is_number and min_value <= value < math.inf


def _is_text(value: Any) -> bool:
    return isinstance(value, str | Path)


def _is_float_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(_is_finite_number(number, Real, 0) for number in value)


def _is_seed(value: Any) -> bool:
    return _is_finite_number(value, Integral, 0) and value <= _MAX_SEED


def _parse_bool(text: str) -> bool:
    return {"true": True, "false": False}[text.lower()]


def _parse_float_list(text: str) -> list[float]:
    return [float(number) for number in text.strip("[]").split(",")]


_TYPES_BY_ANNOTATION = {
    "str": _ParameterType(str, _is_text, "a name or a path"),
    "Path": _ParameterType(str, _is_text, "a name or a path"),
    "bool": _ParameterType(_parse_bool, lambda value: isinstance(value, bool), "true or false"),
    "int": _ParameterType(int, lambda value: _is_finite_number(value, Integral, 1), "a whole number above 0"),
    "float": _ParameterType(float, lambda value: _is_finite_number(value, Real, 0), "a number of 0 or more"),
    "list[float]": _ParameterType(_parse_float_list, _is_float_list, "numbers such as 0.75,0.95"),
}
_SEED_TYPE = _ParameterType(int, _is_seed, f"a whole number from 0 to {_MAX_SEED}")


@dataclass(frozen=True)
class Parameter:
    """One declaration in a notebook's `parameters` cell."""

    name: str
    annotation: str
    is_optional: bool

    def _get_type(self) -> _ParameterType:
        if self.annotation not in _TYPES_BY_ANNOTATION:
            raise SuikoError(
                f"the parameter {self.name} has the type {self.annotation}; "
                f"annotate it in the parameters cell as one of {', '.join(_TYPES_BY_ANNOTATION)}"
            )
        return _SEED_TYPE if self.name == "seed" else _TYPES_BY_ANNOTATION[self.annotation]

    def validate_value(self, value: Any) -> None:
        """Raise SuikoError if `value` has another type, is out of range, or is a `Path` that does not exist."""
        if value is None and self.is_optional:
            return
        parameter_type = self._get_type()
        if not parameter_type.is_valid(value):
            raise SuikoError(f"{self.name} is {value!r}; give {parameter_type.description}")
        if self.annotation == "Path" and not Path(value).expanduser().exists():
            raise SuikoError(f"{self.name}: {value} does not exist; check the path")
        if self.name == "teacher" and not Path(value, "meta.json").expanduser().exists():
            raise SuikoError(f"teacher: {value} has no meta.json; give the directory of a spaCy pipeline")

    def parse_text(self, text: str) -> Any:
        """Return the validated value of the option `-p NAME TEXT`."""
        try:
            value = self._get_type().parse_text(text)
        except ValueError, KeyError:
            value = text  # validation rejects it, and names the expected type
        self.validate_value(value)
        return value


def read_parameters(notebook_name: str) -> dict[str, Parameter]:
    """Return the parameters that a notebook declares, by name."""
    import papermill  # takes over a second, which a kernel with `VALIDATED_VARIABLE` saves

    declarations = papermill.inspect_notebook(escape_braces(get_notebook_path(notebook_name)))
    return {
        name: Parameter(name, declaration["inferred_type_name"], is_optional=declaration["default"] == "None")
        for name, declaration in declarations.items()
    }


def validate_parameters(notebook_name: str, values: Mapping[str, Any]) -> None:
    """Validate the `values` that the notebook declares. A user's copy of the notebook may pass further ones."""
    if VALIDATED_VARIABLE in os.environ:
        return
    parameters = read_parameters(notebook_name)
    for name, value in values.items():
        if name in parameters:
            parameters[name].validate_value(value)
