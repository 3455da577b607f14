"""The results that the two papers report. Nothing here was measured by suiko."""

ROUGE_COLUMNS = ("ROUGE-1", "ROUGE-2", "ROUGE-L")

# Takatsuka, Kobayashi and Hayashi, 抽出型要約の書き換えによる要約生成
PAIR_THRESHOLD = 0.95
TOTAL_PAIR_COUNT = 1_070_203
FILTERED_PAIR_COUNTS = {"train": 240_918, "validation": 14_814, "test": 11_806}
TABLE_1 = (
    "His performances in such a role, however, have been somewhat mixed.",
    "Midfielder 's previous performances in defense have been mixed.",
    0.857,
)
"""Source sentence, target sentence and edit distance."""
TABLE_2 = {
    ("lead3", "none"): (39.94, 17.47, 36.08),
    ("lead3", "edits"): (40.44, 17.66, 36.77),
    ("matchsum", "none"): (43.96, 20.72, 39.99),
    ("matchsum", "seq2seq"): (None, 20.74, None),
    ("matchsum", "edits"): (44.10, 20.93, 40.38),
}
TABLE_3 = {"redundancy": (110, 231, 159), "understanding": (175, 225, 100), "overall": (201, 248, 51)}
"""Votes for the extract, for the rewrite, and "fair"."""
TABLE_3_STARS = {"redundancy": "**", "understanding": "*", "overall": "*"}
TABLE_5 = {
    "source": (69.09, 55.09, 67.39, None, 5.3),
    "baseline": (72.09, 57.94, 70.24, 48.66, 15.8),
    "edit model": (71.92, 57.99, 70.21, 46.97, 22.5),
}
TABLE_5_COLUMNS = (*ROUGE_COLUMNS, "SARI", "% unchanged")

# Okada and Matsuzawa, 質問応答を用いた日本語要約評価システム
QAGS_TABLE_1 = {
    "ROUGE-1": (28.74, 13.22),
    "ROUGE-2": (17.72, 8.95),
    "ROUGE-L": (24.09, 8.86),
    "METEOR": (26.65, 10.03),
    "BLEU-1": (29.68, 11.76),
    "BLEU-2": (25.65, 11.68),
    "BLEU-3": (23.96, 8.41),
    "BLEU-4": (21.45, 5.64),
    "BERTScore": (27.63, 2.51),
    "QAGS": (54.53, 17.49),
}
"""Pearson correlation times 100, on CNN/DM and on XSum."""
QAGS_TABLES_2_3 = {
    "ROUGE-1": (0.6728, 0.3315),
    "ROUGE-2": (0.4922, 0.0758),
    "BLEU": (0.4394, 0.0237),
    "BERTScore": (0.7729, 0.7485),
    "QAGS-Japanese": (0.8784, 0.0326),
}
"""Means for matched summaries and for swapped ones."""

# ROUGE of other systems on CNN/DailyMail's test split, as their papers report it.
BEST_PUBLISHED = {
    "MatchSum (Zhong et al., 2020)": (44.41, 20.86, 40.55),
    "BART-large (Lewis et al., 2020)": (44.16, 21.28, 40.90),
}
