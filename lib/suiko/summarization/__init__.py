"""The default summarizer at inference: a salience tagger, deletions on a parse, and a joint search over both.

Start with `summarizer.py`, which combines any extractor with any rewriter, and `compressive_summarizer.py`.
"""
