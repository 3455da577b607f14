"""Corpus loaders, downloads and the embedded sample."""
