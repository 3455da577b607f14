"""抽出型要約の書き換えによる要約生成 (Takatsuka, Kobayashi and Hayashi), and the extractors that it rewrites.

Section 3.1, the training pairs: alignment.py (equation 1), edit_scripts.py and examples.py.
Section 3.2, the model: modeling.py (equations 2 to 6), with config.py, inputs.py and edit_state.py.
Section 4.2, inference: generation.py, on the extracts of extractors.py and matchsum.py.
"""
