"""Make a new process's first calls from one thread each, repeat them serially, and print a JSON report."""

import json
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import suiko
from suiko.results import to_json_value

ENGLISH_ARTICLE = (
    "The town of Harwick will close its only swimming pool in March, the council said on Tuesday. "
    "The baths, which opened in 1894, need repairs costing £3.4 million. Swimmers will walk 5 km in protest. "
    "The mayor, who is 52, has promised a new pool."
)
JAPANESE_ARTICLE = (
    "東都銀行は3月5日、西海証券を450億円で買収したと発表した。金融庁は同日、買収を承認した。店舗は3キロ先に移る。"
)
CALLS = [
    partial(suiko.pairs, ENGLISH_ARTICLE, "Harwick will close its pool in March."),
    partial(suiko.pairs, JAPANESE_ARTICLE, "金融庁は買収を承認した。"),
    partial(suiko.summarize, ENGLISH_ARTICLE, strength=1),
    partial(suiko.summarize, ENGLISH_ARTICLE, extractor="matchsum", rewriter="edits"),
    partial(suiko.summarize, ENGLISH_ARTICLE, extractor="lead3", rewriter="seq2seq"),
    partial(suiko.summarize, ENGLISH_ARTICLE, extractor=lambda sentences: [1], rewriter="none"),
    partial(suiko.summarize, JAPANESE_ARTICLE, strength=1),
    partial(suiko.summarize, JAPANESE_ARTICLE, extractor="lead3"),
    partial(suiko.score, ENGLISH_ARTICLE, "Swimmers will walk 5,000 metres."),
    partial(suiko.score, ENGLISH_ARTICLE, "Repairs cost £9 million.", questions=False),
    partial(suiko.score, JAPANESE_ARTICLE, "東都銀行は西海証券を540億円で買収した。"),
    partial(suiko.score, JAPANESE_ARTICLE, "The regulator approved the purchase."),
    partial(suiko.score, ENGLISH_ARTICLE, "プールは3月に閉鎖される。"),
]
KEY_PARAMETER_BY_LOADER = {
    "load_for_inference": "source",
    "load_tokenizer": "name",
    "load_parser": "weights_path",
    "_load_ginza": None,
}
BARRIER_TIMEOUT_SECONDS = 60
CALL_TIMEOUT_SECONDS = 900


def count_loads(load_counts):
    """Count calls of the loaders' uncached bodies. Patching them would import them before the threads do."""

    def record_call(code, _):
        if code.co_name not in KEY_PARAMETER_BY_LOADER or "suiko" not in code.co_filename:
            return sys.monitoring.DISABLE
        parameter = KEY_PARAMETER_BY_LOADER[code.co_name]
        argument = sys._getframe(1).f_locals[parameter] if parameter else None
        load_counts[f"{code.co_name} {argument}"] += 1

    sys.monitoring.use_tool_id(sys.monitoring.PROFILER_ID, "count_loads")
    sys.monitoring.register_callback(sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_START, record_call)
    sys.monitoring.set_events(sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_START)


def main():
    load_counts = Counter()
    count_loads(load_counts)
    barrier = threading.Barrier(2 * len(CALLS), timeout=BARRIER_TIMEOUT_SECONDS)

    def call_after_barrier(call):
        barrier.wait()
        return to_json_value(call())

    with ThreadPoolExecutor(barrier.parties) as pool:
        concurrent_results = list(pool.map(call_after_barrier, 2 * CALLS, timeout=CALL_TIMEOUT_SECONDS))
    import torch
    import transformers

    report = {
        "concurrent_results": concurrent_results,
        "serial_results": [to_json_value(call()) for call in CALLS],
        "load_counts": load_counts,
        "default_dtype": str(torch.get_default_dtype()),
        "log_level": transformers.logging.get_verbosity(),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
