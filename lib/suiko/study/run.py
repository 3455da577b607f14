"""The context of one notebook's run: its settings, its cached stages, and the record of its inputs and outputs."""

import json
import math
import platform
import time
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from html import escape
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import matplotlib.pyplot as plt
import pandas as pd
import torch
from IPython.display import HTML, display

from suiko.data import labeled_summaries
from suiko.data.corpora import Corpora
from suiko.data.sample import SampleCorpora
from suiko.errors import SuikoError
from suiko.io.atomic import write_atomically, write_text
from suiko.metrics.significance import Estimate
from suiko.models.artifacts import (
    BUNDLED_MODELS_DIRECTORY,
    METADATA_FILE_NAME,
    ModelDirectories,
    read_metadata,
    resolve_model_directory,
)
from suiko.models.device import get_device, get_dtype
from suiko.study import export, provenance
from suiko.study.export_guard import block_exports_on_error, check_exports_allowed
from suiko.study.links import render_file_links
from suiko.study.notebook_registry import NOTEBOOKS, check_corpora, select_corpora
from suiko.study.output_directory import (
    RUN_FORMAT,
    Record,
    get_demo_notice,
    get_record_path,
    list_artifact_files,
    prepare_output_directory,
    reserve_files,
)
from suiko.study.parameters import validate_parameters
from suiko.study.profiles import PROFILES
from suiko.study.verdicts import decide_verdict
from suiko.text.language import Language, detect_language
from suiko.training.fingerprint import compute_content_hash, compute_fingerprint, get_library_versions

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from seaborn import FacetGrid

    from suiko.results import Result, Results

_LOADERS_BY_CORPUS = {
    "cnndm": ("load_news",),
    "cased-test": ("load_news", "cased-test"),
    "cased-train": ("load_news", "cased-train"),
    "wikinews-ja": ("load_wikinews",),
    **{name: ("load_labeled_summaries", name) for name in labeled_summaries.CORPUS_NAMES},
}
"""The `Corpora` method and its first arguments, for each corpus whose method is not `load_NAME`."""
_LANGUAGE_SAMPLE_ARTICLE_COUNT = 6
_LANGUAGE_SAMPLE_LENGTH = 500


class Run:
    """One execution of a notebook. Every method that reads or writes something also adds it to the record."""

    def __init__(
        self,
        notebook: str,
        profile: str,
        data: str | None,
        out: str | None,
        seed: int,
        weights: str = "trained",
        **parameters: Any,
    ) -> None:
        """Validate the notebook's parameters and prepare the output directory. `parameters` are only recorded."""
        self.notebook_name = notebook
        self.profile = profile
        self.seed = seed
        self.weights = weights
        with block_exports_on_error():
            validate_parameters(notebook, {"profile": profile, "data": data, "out": out, "seed": seed, **parameters})
            if profile not in PROFILES:
                raise SuikoError(f"there is no profile {profile!r}; choose from {', '.join(PROFILES)}")
            if weights not in ("trained", "shipped"):
                raise SuikoError(f"weights is {weights!r}; use 'trained', or 'shipped' to skip training")
            self.data_directory = Path(data).expanduser().resolve() if data else None
            check_corpora([notebook], profile, self.data_directory)
            output_directory = Path(out).expanduser() if out else _get_default_output_directory(profile)
            self._output_directory = prepare_output_directory(output_directory, profile)
        self._omitted_files: set[str] = set()
        self._start_time = time.perf_counter()
        self._record: Record = {
            "format": RUN_FORMAT,
            "commit": provenance.get_commit(),
            "code": provenance.compute_code_hash(notebook),
            "parameters": {"profile": profile, "seed": seed, "weights": weights, **parameters},
            "data": {},
            "parts": {},
            "stages": {},
            "exhibits": [],
            "claims": [],
        }
        export.set_plot_style()
        warnings.filterwarnings("ignore", category=UserWarning, module="bert_score")
        self._demo_notice = get_demo_notice(uses_user_data=self.data_directory is not None)
        if self.is_demo:
            display(HTML(f"<b>{self._demo_notice}</b>"))

    @property
    def is_demo(self) -> bool:
        return self.profile == "demo"

    @property
    def output_directory(self) -> Path:
        """Every write goes through this property, so it raises after an invalid parameter."""
        check_exports_allowed()
        return self._output_directory

    def get_sample_size(self, purpose: str, override: int | None = None) -> int | None:
        """Return `override` if it is set, else the profile's size for `purpose`. None means all rows."""
        return override or PROFILES[self.profile].sample_sizes[purpose]

    def describe_scale_deviations(self, deviations: str) -> str:
        """Return `deviations` as the `differs` of a claim, or "" in the `paper` profile, which has the full scale."""
        return "" if self.profile == "paper" else deviations

    def _select_corpora(self, corpus_name: str) -> Corpora:
        return select_corpora(corpus_name, self.profile, self.data_directory, self.seed)

    def has_corpus(self, corpus_name: str) -> bool:
        """Return whether `load_dataset` can load the corpus."""
        return self._select_corpora(corpus_name).has_corpus(corpus_name)

    def load_dataset(self, corpus_name: str, *subsets: str, max_rows: int | None = None) -> pd.DataFrame:
        """Return a seeded sample of a corpus. `subsets` are the loader's arguments, such as a split."""
        corpora = self._select_corpora(corpus_name)
        method_name, *arguments = _LOADERS_BY_CORPUS.get(corpus_name, (f"load_{corpus_name}",))
        dataset = getattr(corpora, method_name)(*arguments, *subsets)
        dataset = dataset.head(self.get_sample_size("corpus", max_rows))
        label = f"{' '.join([corpus_name, *subsets])} ({len(dataset):,} rows)"
        self._record["data"][label] = {"from": _describe_origin(corpora), "sha256": compute_content_hash(dataset)}
        return dataset

    @cached_property
    def language(self) -> Language:
        """The language of the summarization corpus."""
        articles = self._select_corpora("cnndm").load_news("validation").article.head(_LANGUAGE_SAMPLE_ARTICLE_COUNT)
        return detect_language(" ".join(articles.str[:_LANGUAGE_SAMPLE_LENGTH]))

    def require_english(self) -> None:
        """Raise SuikoError unless the summarization corpus is English."""
        if self.language != "en":
            raise SuikoError(
                "the paper's rewriters are for English, and this corpus is Japanese; 01, 02 and 03 take it"
            )

    @property
    def models_directory(self) -> Path | None:
        """The directory of the trained models to evaluate, or None for the bundled ones, as always in the demo."""
        directory = self.output_directory / "models"
        if self.is_demo or self.weights == "shipped":
            return None
        return directory if any(directory.glob(f"*/{METADATA_FILE_NAME}")) else None

    def resolve_models(self, *model_names: str) -> ModelDirectories:
        """Return the directories of the named models: this run's if it trained them, else the bundled ones."""
        directories = {name: resolve_model_directory(name, self.models_directory) for name in model_names}
        for name, directory in directories.items():
            model_metadata = read_metadata(directory)
            self._record["parts"][name] = {
                "from": "shipped" if directory.parent == BUNDLED_MODELS_DIRECTORY else "this run",
                "base": model_metadata["config"]["base_model_name_or_path"],
                "base_revision": model_metadata.get("base_revision", "local"),
                "weights": model_metadata["weights"],
            }
        return ModelDirectories(directories)

    def resolve_model(self, model_name: str) -> Path:
        """Return the directory of one model, as `resolve_models` does."""
        return self.resolve_models(model_name)[model_name]

    def compute_cached(
        self, stage_name: str, function: Callable[..., pd.DataFrame], *inputs: Any, **unhashed_options: Any
    ) -> pd.DataFrame:
        """Return `function(*inputs)`, cached by its inputs and code. `unhashed_options` must not change the result."""
        cache_directory = self.output_directory / "stages"
        fingerprint = compute_fingerprint(function, inputs, str(get_dtype()))
        cache_path = cache_directory / f"{function.__name__}-{fingerprint}.parquet"
        is_cached = cache_path.exists()
        if not is_cached:
            print(f"computing: {stage_name}", flush=True)
            start_time = time.perf_counter()
            frame = function(*inputs, **unhashed_options)
            frame.attrs = {"seconds": round(time.perf_counter() - start_time, 1)}
            with write_atomically(cache_path) as temporary_path:
                frame.to_parquet(temporary_path, index=False)
        frame = pd.read_parquet(cache_path)
        self._record["stages"][stage_name] = {"seconds": frame.attrs.pop("seconds"), "reused": is_cached}
        return frame

    def record_duration(self, stage_name: str, seconds: float) -> None:
        """Record the duration of a stage that `compute_cached` does not run."""
        self._record["stages"][stage_name] = {"seconds": round(seconds, 1)}

    def record_parameter(self, name: str, value: Any) -> None:
        """Record the value that a parameter left at None resolves to."""
        self._record["parameters"][name] = value

    def _remove_from_record(self, kind: str, name: str) -> None:
        artifacts = self._record["exhibits"]
        artifacts[:] = [artifact for artifact in artifacts if (artifact["kind"], artifact["name"]) != (kind, name)]

    def _save_artifact(
        self, kind: str, name: str, caption: str, write_files: Callable[[Path, str], str], *, own_data: bool
    ) -> None:
        """Write, record and display an artifact. `write_files(path_stem, caption)` returns its HTML."""
        if not name.replace("-", "_").isidentifier():
            raise SuikoError(f"{name!r} cannot name a file; use letters, digits and underscores")
        if self.is_demo and not own_data:
            caption = f"{caption} {self._demo_notice}"
        weights = " ".join(sorted(model_entry["weights"] for model_entry in self._record["parts"].values()))
        artifact = {
            "kind": kind,
            "name": name,
            "caption": caption,
            "commit": self._record["commit"],
            "weights": weights,
        }
        relative_paths = list_artifact_files([artifact])
        reserve_files(self.output_directory, relative_paths)
        self._remove_from_record(kind, name)
        self._record["exhibits"].append(artifact)
        html = write_files(self.output_directory / kind / name, caption)
        paths = [self.output_directory / relative_path for relative_path in relative_paths]
        links = render_file_links(paths, self.output_directory / "notebooks")
        footer = f"<p><small>{escape(caption)}<br>{links}</small></p>"
        display(HTML(f'<div class="{export.NO_MATH_CLASSES}">{html}{footer}</div>'))

    def table(self, name: str, frame: pd.DataFrame, caption: str, digits: int = 2, *, own_data: bool = False) -> None:
        """Export and display `frame`. `own_data` omits the demo notice, for results that come from no corpus."""

        def write_files(path_stem: Path, full_caption: str) -> str:
            return export.write_table(frame, path_stem, full_caption, digits)

        self._save_artifact("tables", name, caption, write_files, own_data=own_data)

    def figure(self, name: str, plot: Figure | Axes | FacetGrid, caption: str, *, own_data: bool = False) -> None:
        """Export and display the figure of `plot`. `own_data` is as in `table`."""
        figure = cast("Figure", plot.figure)
        plt.close(figure)
        if self.is_demo and not own_data:
            figure.text(0.5, 1.01, "Demo: these figures measure nothing.", ha="center", va="bottom", color="grey")
        self._save_artifact("figures", name, caption, partial(export.write_figure, figure), own_data=own_data)

    def omit_figure(self, name: str, reason: str) -> None:
        """Display `reason` instead of a figure that has no data. `finish_notebook` deletes any earlier export of it."""
        relative_paths = list_artifact_files([{"kind": "figures", "name": name}])
        reserve_files(self.output_directory, relative_paths)
        self._omitted_files.update(relative_paths)
        self._remove_from_record("figures", name)
        display(HTML(f'<p class="{export.NO_MATH_CLASSES}">{escape(reason)}</p>'))

    def save_example(self, name: str, result: Result | Results[Any], caption: str) -> None:
        """Export and display the HTML view of a result on the embedded sample."""

        def write_files(path_stem: Path, _caption: str) -> str:
            html = result._repr_html_()
            write_text(path_stem.with_suffix(".html"), html)
            return html

        self._save_artifact("examples", name, caption, write_files, own_data=True)

    def claim(
        self,
        text: str,
        reported_value: str,
        estimate: Estimate | None,
        *,
        above: float = -math.inf,
        below: float = math.inf,
        table: str,
        rows: str,
        differs: str = "",
    ) -> None:
        """Record a paper's claim that a value lies between `above` and `below`, and the verdict on it.

        `table` and `rows` locate `estimate` in the report. `differs` lists the deviations from the paper's method.
        """
        check_exports_allowed()
        verdict = "no verdict in the demo" if self.is_demo else decide_verdict(estimate, above, below)
        estimate_text = f"{estimate:.3g}" if estimate and not math.isnan(estimate.value) else ""
        self._record["claims"] = [claim for claim in self._record["claims"] if claim["text"] != text]
        self._record["claims"].append(
            {
                "text": text,
                "verdict": verdict,
                "theirs": reported_value,
                "ours": estimate_text,
                "table": table,
                "rows": rows,
                "differs": differs,
            }
        )
        comparison = f"The paper: {escape(reported_value)}. Here: {estimate_text or 'no figure'}."
        display(HTML(f"<p>{escape(text)}: <b>{verdict}</b>. {comparison}</p>"))

    def finish_notebook(self, finding: str = "", *, own_data: bool = False) -> None:
        """Display `finding`, store the record, and delete the artifacts that only an earlier run exported."""
        record_path = get_record_path(self.output_directory, self.notebook_name)
        if finding and self.is_demo and not own_data:
            finding = f"In the demo, which measures nothing: {finding}"
        display(HTML(f'<p class="{export.NO_MATH_CLASSES}"><b>{escape(finding)}</b></p>'))
        self._delete_obsolete_files(record_path)
        self._record |= {
            "finding": finding,
            "title": NOTEBOOKS[self.notebook_name].title,
            "seconds": round(time.perf_counter() - self._start_time, 1),
            "machine": _describe_machine(),
            "versions": {
                "suiko": metadata.version("suiko"),
                "python": platform.python_version(),
                **get_library_versions(),
            },
        }
        write_text(record_path, json.dumps(self._record, indent=1, ensure_ascii=False, default=str))

    def _delete_obsolete_files(self, record_path: Path) -> None:
        previous_artifacts = json.loads(record_path.read_bytes())["exhibits"] if record_path.exists() else []
        previous_files = self._omitted_files.union(list_artifact_files(previous_artifacts))
        for relative_path in previous_files.difference(list_artifact_files(self._record["exhibits"])):
            (self.output_directory / relative_path).unlink(missing_ok=True)


def _get_default_output_directory(profile: str) -> Path:
    """Return runs/PROFILE. Jupyter starts kernels in notebooks/, and runs/ is its sibling."""
    project_directory = Path.cwd().parent if Path.cwd().name == "notebooks" else Path.cwd()
    return project_directory / "runs" / profile


def _describe_origin(corpora: Corpora) -> str:
    if isinstance(corpora, SampleCorpora):
        return "embedded sample"
    return "folder" if corpora.data_directory else "download"


def _describe_machine() -> str:
    is_cuda = get_device().type == "cuda"
    processor = torch.cuda.get_device_name() if is_cuda else f"{torch.get_num_threads()} CPU threads"
    return f"{platform.machine()}, {processor}, {str(get_dtype()).removeprefix('torch.')}"
