"""Load the corpora from a data directory, or download them from their publishers."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from suiko.data import labeled_summaries
from suiko.data.downloads import REPOSITORY_PATHS, download_corpus
from suiko.errors import SuikoError
from suiko.inputs import convert_to_text
from suiko.io.columns import Columns
from suiko.io.reading import read_rows

SPLITS = ("train", "validation", "test")
NEWS_COLUMNS = Columns({"article": ["article"], "highlights": ["highlights", "summary"]}, {"id": ["id"]})
SQUAD_COLUMNS = ["title", "context", "question", "answers", "start"]
_CNNDM_COMMIT = "96df5e686bee6baa90b8bee7c28b81fa3fa6223d"
_JANLI_VALIDATION_SIZE = 500
_SQUAD_VALIDATION_STRIDE = 25
_JAFAITHSUM_ERROR_TYPES = (
    "Intrinsic Hallucination",
    "Extrinsic Hallucination",
    "Paraphrase Error",
    "Mixed",
    "Unresolved-Disagreement",
)


@dataclass(frozen=True)
class Corpora:
    """The corpus loaders. Each returns a frame shuffled by `seed`, so its head is a random sample."""

    data_directory: Path | None
    """If None, the public corpora are downloaded."""
    seed: int = 0

    def has_corpus(self, corpus_name: str) -> bool:
        """Return whether `corpus_name` is in `data_directory` or, if that is None, can be downloaded."""
        if self.data_directory is None:
            return corpus_name == "cnndm" or corpus_name in REPOSITORY_PATHS
        if corpus_name == "cnndm":
            return all(self._find_split_file(split) for split in SPLITS)
        if corpus_name in labeled_summaries.CORPUS_NAMES:
            return labeled_summaries.find_corpus_file(self.data_directory, corpus_name) is not None
        return (self.data_directory / corpus_name).is_dir() or self._find_split_file(corpus_name) is not None

    def resolve_directory(self, corpus_name: str) -> Path:
        """Return the directory of `corpus_name`. If `data_directory` is None, download the corpus first."""
        if self.data_directory is None:
            return download_corpus(corpus_name)
        return self.data_directory / corpus_name

    def load_news(self, split: str) -> pd.DataFrame:
        """Return CNN/DailyMail, or the user's corpus in its layout. Columns: id, article, highlights."""
        if path := self._find_split_file(split):
            return self._shuffle_rows(_read_news_file(path))
        import datasets

        try:
            dataset = datasets.load_dataset("abisee/cnn_dailymail", "3.0.0", split=split, revision=_CNNDM_COMMIT)
            return self._shuffle_rows(dataset.to_pandas())
        except Exception as error:  # datasets, huggingface_hub and its HTTP client share no exception base class
            raise SuikoError(
                f"cannot download abisee/cnn_dailymail ({error}); check the connection, or use --data"
            ) from error

    def load_labeled_summaries(self, corpus_name: str, split: str) -> pd.DataFrame:
        """Return a corpus of `labeled_summaries.CORPUS_NAMES`. Columns: `labeled_summaries.SUMMARY_COLUMNS`."""
        frame = labeled_summaries.read_labeled_summaries(self.data_directory or Path(), corpus_name, split)
        return self._shuffle_rows(frame)

    def load_squad(self, path: Path) -> pd.DataFrame:
        """Return the questions of a SQuAD-layout file, or of a directory of such files. Columns: `SQUAD_COLUMNS`."""
        file_paths = sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]
        rows: list[tuple[object, ...]] = []
        for file_path in file_paths:
            try:
                rows.extend(_read_squad_rows(file_path))
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise SuikoError(
                    f"{file_path} is not a file in the SQuAD layout ({error!r}); check the QA data"
                ) from error
        return self._shuffle_rows(pd.DataFrame(rows, columns=SQUAD_COLUMNS))

    def load_jaquad(self, split: str) -> pd.DataFrame:
        """Return JaQuAD. Results are reported on "dev", so "validation" is held out of the training set."""
        directory = self.resolve_directory("jaquad")
        if split == "dev":
            return self.load_squad(directory / "dev")
        return select_squad_split(self.load_squad(directory / "train"), split)

    def load_jsquad(self) -> pd.DataFrame:
        """Return JSQuAD, with a full stop in place of the "[SEP]" after each context's title."""
        frame = self.load_squad(self.resolve_directory("jsquad"))
        contexts = frame.context.str.replace(" [SEP] ", "。", n=1)
        removed_lengths = frame.context.str.len() - contexts.str.len()
        return frame.assign(context=contexts, start=frame.start - removed_lengths)

    def load_janli(self, split: str) -> pd.DataFrame:
        """Return JaNLI, with "validation" held out of the training set. Columns: evidence, text, supported."""
        frame = pd.read_csv(self.resolve_directory("janli") / "janli.tsv", sep="\t", quoting=csv.QUOTE_NONE)
        published_split = "test" if split == "test" else "train"
        frame = frame[frame.split == published_split]
        columns = {
            "evidence": frame.sentence_A_Ja,
            "text": frame.sentence_B_Ja,
            "supported": frame.entailment_label_Ja == "entailment",
        }
        pairs = self._shuffle_rows(pd.DataFrame(columns))
        pairs_by_split = {
            "train": pairs.iloc[:-_JANLI_VALIDATION_SIZE],
            "validation": pairs.tail(_JANLI_VALIDATION_SIZE),
            "test": pairs,
        }
        return pairs_by_split[split]

    def load_wikinews(self, split: str) -> pd.DataFrame:
        """Return Japanese Wikinews, split 8:1:1 independently of `seed`. Columns: id, article, headline."""
        frame = _read_table(self._find_file("wikinews-ja", "articles"))
        row_splits = (frame.index % 10).map({0: "test", 1: "validation"}).fillna("train")
        return self._shuffle_rows(frame[row_splits == split])

    def load_livedoor(self, subset: str) -> pd.DataFrame:
        """Return the "general" or "traffic" subset of livedoor news. Columns: id, article, highlights."""
        return self._shuffle_rows(_read_news_file(self._find_file("livedoor", subset)))

    def load_jafaithsum(self) -> pd.DataFrame:
        """Return one row per summary. Each of `labels` is "faithful", an error type or "unresolved"."""
        frame = _read_table(self.resolve_directory("jafaithsum") / "dataset.jsonl")
        columns = {
            "id": frame.example_id,
            "system": frame.model,
            "article": frame.source_text,
            "summary": frame.summary_text,
            "reference": frame.xlsum_summary,
            "faithful": frame.hallucination_present == "faithful",
            "sentences": [[sentence["text"] for sentence in sentences] for sentences in frame.sentences],
            "labels": [list(map(_get_jafaithsum_label, sentences)) for sentences in frame.sentences],
        }
        return self._shuffle_rows(pd.DataFrame(columns))

    def load_qags(self, subset: str) -> pd.DataFrame:
        """Return the QAGS annotations of "cnndm" or "xsum". Columns: article, sentences, human."""
        frame = _read_table(self.resolve_directory("qags") / f"mturk_{subset}.jsonl")
        columns = {
            "article": frame.article,
            "sentences": [[sentence["sentence"] for sentence in sentences] for sentences in frame.summary_sentences],
            "human": [_compute_human_score(sentences) for sentences in frame.summary_sentences],
        }
        return self._shuffle_rows(pd.DataFrame(columns))

    def load_frank(self) -> pd.DataFrame:
        """Return FRANK's validation split. Columns: dataset, article, sentences, human."""
        frame = _read_table(self._find_file("frank", "valid"))
        return self._shuffle_rows(frame[["dataset", "article", "sentences", "human"]])

    def _shuffle_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.sample(frac=1, random_state=self.seed).reset_index(drop=True)

    def _find_file(self, corpus_name: str, stem: str) -> Path:
        return next(self.resolve_directory(corpus_name).glob(f"{stem}.*"))

    def _find_split_file(self, split: str) -> Path | None:
        """Return the news file named `split`, from the subdirectory `cnndm` or else from `data_directory`."""
        if self.data_directory is None:
            return None
        for directory in (self.data_directory / "cnndm", self.data_directory):
            if paths := sorted(directory.glob(f"{split}.*")):
                return paths[0]
        return None


def select_squad_split(squad: pd.DataFrame, split: str) -> pd.DataFrame:
    """Return the rows of `split`. Every 25th title is "validation"; every 25th context, if there is one title."""
    group_keys = squad.title if squad.title.nunique() > 1 else squad.context
    validation_keys = sorted(set(group_keys))[::_SQUAD_VALIDATION_STRIDE]
    is_validation = group_keys.isin(validation_keys)
    return squad[is_validation] if split == "validation" else squad[~is_validation]


def _read_table(path: Path) -> pd.DataFrame:
    return pd.DataFrame(row.values for row in read_rows(path, Columns({})))


def _read_news_file(path: Path) -> pd.DataFrame:
    return _read_news_file_cached(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read_news_file_cached(path: Path, modification_time: int) -> pd.DataFrame:
    """Return the rows that have both an article and a summary. `modification_time` is only a cache key."""
    rows = []
    for row_number, row in enumerate(read_rows(path, NEWS_COLUMNS), 1):
        row_id = str(row.values.get("id") or row_number)
        article = convert_to_text(row.values["article"], "article")
        summary = convert_to_text(row.values["highlights"], "summary")
        rows.append((row_id, article, summary))
    frame = pd.DataFrame(rows, columns=["id", "article", "highlights"])
    return frame[(frame.article.str.strip() != "") & (frame.highlights.str.strip() != "")]


def _read_squad_rows(path: Path) -> Iterator[tuple[object, ...]]:
    for article in json.loads(path.read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            for question in paragraph["qas"]:
                answers = [] if question.get("is_impossible") else question["answers"]
                answer_texts = [answer["text"] for answer in answers]
                answer_start = answers[0]["answer_start"] if answers else 0
                yield article.get("title", ""), paragraph["context"], question["question"], answer_texts, answer_start


def _get_jafaithsum_label(sentence: dict[str, Any]) -> str:
    hallucination_type = sentence["hallucination_type"]
    if hallucination_type == "Not-hallucination":
        return "faithful"
    return hallucination_type if hallucination_type in _JAFAITHSUM_ERROR_TYPES else "unresolved"


def _compute_human_score(sentences: list[dict[str, Any]]) -> float:
    """Return the fraction of `sentences` that a majority of their annotators marked as supported."""
    supported_count = 0
    for sentence in sentences:
        vote_counts = Counter(vote["response"] for vote in sentence["responses"])
        if vote_counts["yes"] > vote_counts["no"]:
            supported_count += 1
    return supported_count / len(sentences)
