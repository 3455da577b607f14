"""Score summaries with pretrained NLI models that are independent of suiko's checker."""

from itertools import batched, chain

import pandas as pd
import torch
from tqdm import tqdm

from suiko.models.batching import map_in_length_batches
from suiko.models.device import get_device, get_dtype
from suiko.models.pretrained import load_model, load_tokenizer
from suiko.study.stages.progress import PROGRESS_INTERVAL_SECONDS
from suiko.text.document import Document
from suiko.text.sentences import split_sentences
from suiko.text.words import extract_content_terms

EVALUATOR_MODEL_NAME = "facebook/bart-large-mnli"
LARGE_NLI_MODEL_NAME = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
SMALL_NLI_MODEL_NAME = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_CHUNK_WORD_COUNT = 350
_MAX_EVIDENCE_SENTENCES = 4
_MAX_INPUT_TOKENS = 512
_MAX_BATCH_TOKENS = 2000
_CHARACTERS_PER_TOKEN = 4
_MIN_SELF_ENTAILMENT = 0.5

type _NLIPair = tuple[str, str]
"""Premise and hypothesis."""


@torch.inference_mode()
def _predict_entailment(pairs: list[_NLIPair], model_name: str) -> dict[_NLIPair, float]:
    """Return the probability of entailment of each distinct pair."""
    tokenizer = load_tokenizer(model_name)
    model = load_model(model_name, "AutoModelForSequenceClassification", get_dtype()).to(get_device())
    distinct_pairs = list(dict.fromkeys(pairs))
    lengths = [(len(premise) + len(hypothesis)) // _CHARACTERS_PER_TOKEN for premise, hypothesis in distinct_pairs]
    with tqdm(desc="judging", total=len(distinct_pairs), mininterval=PROGRESS_INTERVAL_SECONDS) as progress_bar:

        def predict_batch(batch: list[_NLIPair]) -> list[float]:
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=_MAX_INPUT_TOKENS, return_tensors="pt")
            logits = model(**inputs.to(get_device())).logits  # (batch, labels)
            progress_bar.update(len(batch))
            return logits.float().softmax(dim=1)[:, model.config.label2id["entailment"]].tolist()

        probabilities = map_in_length_batches(predict_batch, distinct_pairs, lengths, _MAX_BATCH_TOKENS)
    return dict(zip(distinct_pairs, probabilities, strict=True))


def score_by_chunks(texts: pd.DataFrame, model_name: str) -> pd.DataFrame:
    """Score each `summary` as AlignScore and MiniCheck do: each sentence against every chunk of its `article`.

    A sentence's score is its maximum over the chunks, and a summary's `score` is the minimum over its sentences.
    """
    chunks_and_sentences = []
    pairs = []
    for article, summary in zip(texts.article, texts.summary, strict=True):
        chunks = [" ".join(words) for words in batched(article.split(), _CHUNK_WORD_COUNT, strict=False)]
        sentences = [sentence.text for sentence in split_sentences(summary, "en")]
        chunks_and_sentences.append((chunks, sentences))
        pairs += [(chunk, sentence) for sentence in sentences for chunk in chunks]
    probabilities = _predict_entailment(pairs, model_name)
    scores = []
    for chunks, sentences in chunks_and_sentences:
        sentence_scores = [max(probabilities[chunk, sentence] for chunk in chunks) for sentence in sentences]
        scores.append(min(sentence_scores))
    return pd.DataFrame({"score": scores})


def score_by_evidence(texts: pd.DataFrame, model_name: str) -> pd.DataFrame:
    """Return the probability that the evidence in `article`, or its top sentence alone, entails each `text`.

    The model often denies that a long sentence entails itself. If it does so for the top sentence, `score` is NaN.
    """
    pairs_by_row = []
    for article, claim in zip(texts.article, texts.text, strict=True):
        document = Document(article, "en")
        indices = document.retrieve_sentence_indices(extract_content_terms(claim), max_count=_MAX_EVIDENCE_SENTENCES)
        evidence = document.join_sentences(indices)
        top_sentence = document.join_sentences(indices[:1])
        pairs_by_row.append([(evidence, claim), (top_sentence, claim), (top_sentence, top_sentence)])
    probabilities = _predict_entailment(list(chain.from_iterable(pairs_by_row)), model_name)
    scores = []
    for evidence_pair, top_sentence_pair, identity_pair in pairs_by_row:
        is_reliable = probabilities[identity_pair] >= _MIN_SELF_ENTAILMENT
        scores.append(max(probabilities[evidence_pair], probabilities[top_sentence_pair]) if is_reliable else None)
    return pd.DataFrame({"score": scores}, dtype=float)
