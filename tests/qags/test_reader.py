from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, BertJapaneseTokenizer, BertModel

from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY
from suiko.models.serialization import get_cached_model
from suiko.models.trainable import ModelConfig
from suiko.qags.metric import generate_questions, retrieve_evidence_indices
from suiko.qags.reader import ExtractiveQAModel, QAExample
from suiko.text.document import Document
from suiko.text.words import tokenize_words
from suiko.training.loop import TrainingConfig, train_model


def save_tiny_mecab_bert(directory, words):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    vocabulary_path = directory / "vocab.txt"
    vocabulary_path.write_text("\n".join(vocabulary))
    tokenizer = BertJapaneseTokenizer(
        vocabulary_path, word_tokenizer_type="mecab", mecab_kwargs={"mecab_dic": "ipadic"}
    )
    tokenizer.save_pretrained(directory)
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
    )
    torch.manual_seed(0)
    BertModel(config).save_pretrained(directory)


def test_reader_answers_beyond_first_window_and_predicts_no_answer(japanese_dataset):
    long_context = "".join(japanese_dataset.article[:6])
    examples = [
        QAExample("カニの甲羅の幅はどれくらいですか?", long_context),
        QAExample("誰がカニを発見したのか？", japanese_dataset.article[3]),
    ]
    reader = get_cached_model(ExtractiveQAModel, BUNDLED_MODELS_DIRECTORY / "reader")
    answerable, unanswerable = reader.predict_answers(examples)
    assert "8ミリ" in long_context[answerable.start : answerable.end]
    assert unanswerable.null_score_difference < 0 < answerable.null_score_difference


def test_reader_trains_with_tokenizer_without_offsets(tmp_path, float32_precision):
    context = "警察は5日、大阪で男を逮捕した。"
    question = "どこで男を逮捕したのか"
    unknown_words = {"警察"}
    save_tiny_mecab_bert(tmp_path, set(tokenize_words(context + question, "ja")) - unknown_words)
    reader = ExtractiveQAModel(ModelConfig(str(tmp_path), lora_rank=0, max_length=384))
    examples = [QAExample(question, context, answer_start=6, answer_end=8)]
    training_config = TrainingConfig(max_steps=40, batch_size=1, learning_rate=0.02, warmup_steps=1, evaluation_count=1)
    train_model(reader, examples, examples, training_config, tmp_path / "checkpoint.pt")
    (prediction,) = reader.predict_answers(examples)
    assert not reader.tokenizer.is_fast
    assert context[prediction.start : prediction.end] == "大阪"


@pytest.mark.parametrize("model_type", ["distilbert", "modernbert"])
def test_reader_adapts_other_encoders(tmp_path, model_type, float32_precision):
    tokenizer = AutoTokenizer.from_pretrained(Path(__file__).parents[1] / "format_1" / "encoder")
    tokenizer.save_pretrained(tmp_path)
    config = AutoConfig.for_model(
        model_type, vocab_size=len(tokenizer), hidden_size=8, num_hidden_layers=1, num_attention_heads=2, pad_token_id=1
    )
    AutoModel.from_config(config).save_pretrained(tmp_path)
    reader = ExtractiveQAModel(ModelConfig(str(tmp_path), lora_rank=2))
    loss, _ = reader([QAExample("who ran", "rex ran .", answer_start=0, answer_end=3)])
    loss.backward()
    lora_parameters = [parameter for name, parameter in reader.get_trainable_parameters().items() if "lora" in name]
    assert any(parameter.grad is not None for parameter in lora_parameters)


def test_retrieve_evidence_indices_ignores_expected_answer():
    article = Document("The council met. Zebedee likes tea. A man closed the pool.", "en")
    (questions,) = generate_questions(Document("Zebedee closed the pool.", "en").sentences)
    assert questions[0].answer_phrase == "Zebedee"
    assert retrieve_evidence_indices(questions[0], article) == [2]
