"""Blocks, sentences, words and parses, in English and Japanese, with offsets into the original text."""
