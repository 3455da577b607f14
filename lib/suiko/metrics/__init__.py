"""ROUGE, BLEU, METEOR, SARI, BERTScore, language-model loss and significance tests."""
