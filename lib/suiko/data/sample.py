"""Load the embedded sample with the columns of each real corpus."""

from dataclasses import dataclass
from pathlib import Path
from typing import override

import pandas as pd

from suiko.data.corpora import SQUAD_COLUMNS, Corpora

SAMPLE_DIRECTORY = Path(__file__).with_name("embedded")
_ROW_SLICES = {
    "english": {"train": slice(14, None), "validation": slice(8, 14), "test": slice(8)},
    "japanese": {"train": slice(8, None), "validation": slice(4, 8), "test": slice(4)},
}
_LABELED_SPLIT_SIZE = 6
_ANNOTATED_SUBSET_SIZE = 16
_FRANK_CNNDM_ROW_COUNT = 2


def load_articles(language_name: str, split: str | None = None) -> pd.DataFrame:
    """Return the news articles in `language_name`, "english" or "japanese". If `split` is None, return all."""
    frame = pd.read_json(SAMPLE_DIRECTORY / f"{language_name}.jsonl", lines=True, dtype=False)
    if not split:
        return frame
    return frame.iloc[_ROW_SLICES[language_name][split]].reset_index(drop=True)


def load_labeled_summaries(language_name: str) -> pd.DataFrame:
    """Return each article's summary twice: unchanged, and with its last sentence replaced by a false one."""
    rows = []
    for record in load_articles(language_name).to_dict("records"):
        true_sentences = record["summary"].split("\n")
        sentences_by_system = {"faithful": true_sentences, "careless": [*true_sentences[:-1], record["false_sentence"]]}
        for system, sentences in sentences_by_system.items():
            labels = ["faithful" if sentence in true_sentences else "planted" for sentence in sentences]
            rows.append(
                {
                    "id": record["id"],
                    "system": system,
                    "article": record["article"],
                    "summary": "\n".join(sentences),
                    "reference": record.get("headline"),
                    "sentences": sentences,
                    "labels": labels,
                    "faithful": system == "faithful",
                    "human": labels.count("faithful") / len(labels),
                }
            )
    return pd.DataFrame(rows)


def _load_news(language_name: str, split: str) -> pd.DataFrame:
    frame = load_articles(language_name, split).rename(columns={"summary": "highlights"})
    return frame[["id", "article", "highlights"]]


@dataclass(frozen=True)
class SampleCorpora(Corpora):
    """Loaders that substitute the embedded sample for each corpus, without shuffling it."""

    @override
    def has_corpus(self, corpus_name: str) -> bool:
        return corpus_name not in ("cased-test", "cased-train")

    @override
    def load_news(self, split: str) -> pd.DataFrame:
        return _load_news("english", split)

    @override
    def load_labeled_summaries(self, corpus_name: str, split: str) -> pd.DataFrame:
        language_name = "japanese" if corpus_name in ("jhars", "assembly") else "english"
        split_ids = load_articles(language_name, split).id
        frame = load_labeled_summaries(language_name)
        frame = frame[frame.id.isin(split_ids)].head(_LABELED_SPLIT_SIZE)
        error_spans = []
        for row in frame.itertuples():
            last_sentence_span = [row.summary.rindex("\n") + 1, len(row.summary)]
            error_spans.append([] if row.faithful else [last_sentence_span])
        return frame[["article", "summary", "faithful"]].assign(wrong=error_spans, original="").reset_index(drop=True)

    @override
    def load_jaquad(self, split: str) -> pd.DataFrame:
        rows = []
        for record in load_articles("japanese", "test" if split == "dev" else split).to_dict("records"):
            context = record["article"]
            for question, answer in record["questions"].items():
                rows.append((record["headline"], context, question, [answer], context.index(answer)))
        return pd.DataFrame(rows, columns=SQUAD_COLUMNS)

    @override
    def load_jsquad(self) -> pd.DataFrame:
        return self.load_jaquad("validation")

    @override
    def load_janli(self, split: str) -> pd.DataFrame:
        frame = load_articles("japanese", split)
        # JaNLI's sentences have no full stop.
        evidence = frame.article.str.removesuffix("。")
        claims = frame.false_sentence.str.removesuffix("。")
        return pd.DataFrame({"evidence": evidence, "text": claims, "supported": False})

    @override
    def load_wikinews(self, split: str) -> pd.DataFrame:
        return load_articles("japanese", split)[["id", "article", "headline"]]

    @override
    def load_livedoor(self, subset: str) -> pd.DataFrame:
        return _load_news("japanese", "test" if subset == "traffic" else "validation")

    @override
    def load_jafaithsum(self) -> pd.DataFrame:
        return load_labeled_summaries("japanese")

    @override
    def load_qags(self, subset: str) -> pd.DataFrame:
        start = 0 if subset == "cnndm" else _ANNOTATED_SUBSET_SIZE
        return load_labeled_summaries("english").iloc[start : start + _ANNOTATED_SUBSET_SIZE].reset_index(drop=True)

    @override
    def load_frank(self) -> pd.DataFrame:
        frame = load_labeled_summaries("english").tail(_ANNOTATED_SUBSET_SIZE).reset_index(drop=True)
        return frame.assign(dataset=["cnndm" if index < _FRANK_CNNDM_ROW_COUNT else "xsum" for index in frame.index])
