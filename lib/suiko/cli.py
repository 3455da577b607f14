"""The `suiko` command: parse the arguments, run a subcommand, and report an expected error as one line."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from suiko.api import DEFAULT_STRENGTH, DEFAULT_THRESHOLD, EXTRACTORS, REWRITERS
from suiko.errors import ScoreBelowThresholdError, SuikoError

EXIT_SUCCESS = 0
EXIT_ERROR = 1
EXIT_SCORE_BELOW_THRESHOLD = 3
EXIT_INTERRUPTED = 130  # 128 + SIGINT
EXIT_BROKEN_PIPE = 141  # 128 + SIGPIPE


class _VersionAction(argparse.Action):
    """Import importlib.metadata, which is slow, only when --version is given."""

    def __call__(self, parser: argparse.ArgumentParser, *args: object, **kwargs: object) -> None:
        from importlib.metadata import version

        print(f"suiko {version('suiko')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of `suiko` and its subcommands."""
    parser = argparse.ArgumentParser(
        prog="suiko", description="Polish extractive summaries, and check summaries' facts."
    )
    parser.add_argument(
        "--version", action=_VersionAction, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    subparsers = parser.add_subparsers(dest="command", required=True)

    def add_subcommand(name: str, description: str) -> argparse.ArgumentParser:
        return subparsers.add_parser(name, help=description, description=description)

    _add_study_arguments(add_subcommand("study", "Run the study's notebooks, and export their figures and tables."))
    _add_pairs_arguments(add_subcommand("pairs", "Pair summary sentences with article sentences by edit distance."))
    _add_summarize_arguments(
        add_subcommand("summarize", "Extract and polish summaries. FILE may also be one article as plain text.")
    )
    _add_score_arguments(add_subcommand("score", "Check summaries' facts against their articles."))
    return parser


def _add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="numbers, names, or 'all' (default: the papers, 01 to 04)"
    )
    parser.add_argument("--profile", choices=["demo", "cpu", "paper"], default="demo", help="default: demo")
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="a directory of corpora, or of your own train, validation and test files",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="the output directory (default: runs/PROFILE)")
    parser.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        dest="parameters",
        metavar=("NAME", "VALUE"),
        help="a notebook parameter",
    )
    parser.add_argument("--publish", type=Path, metavar="DIR", help="copy the report, figures and tables to DIR")


def _add_pairs_arguments(parser: argparse.ArgumentParser) -> None:
    _add_file_arguments(parser, ["article", "summary", "id"])
    parser.add_argument(
        "--threshold",
        type=float,
        default=DEFAULT_THRESHOLD,
        help="the maximum edit distance of a pair (default: %(default)s)",
    )


def _add_summarize_arguments(parser: argparse.ArgumentParser) -> None:
    _add_file_arguments(parser, ["article", "extract", "id"])
    parser.add_argument("--extractor", default=EXTRACTORS[0], metavar="|".join(EXTRACTORS), help="default: %(default)s")
    parser.add_argument("--rewriter", default=REWRITERS[0], metavar="|".join(REWRITERS), help="default: %(default)s")
    parser.add_argument("--max-words", type=int, metavar="N", help="the best summary within N words")
    parser.add_argument("--max-chars", type=int, metavar="N", help="the best summary within N characters")
    parser.add_argument(
        "--strength",
        type=float,
        default=DEFAULT_STRENGTH,
        metavar="X",
        help="0 leaves the extract unchanged, 1 is shortest (default: %(default)s)",
    )
    _add_model_argument(parser)


def _add_score_arguments(parser: argparse.ArgumentParser) -> None:
    _add_file_arguments(parser, ["article", "summary", "id"])
    parser.add_argument("--no-coverage", dest="coverage", action="store_false", help="skip `coverage`, which is faster")
    parser.add_argument(
        "--no-questions",
        dest="questions",
        action="store_false",
        help="give only the verdict, evidence and doubtful spans, which is much faster",
    )
    parser.add_argument("--fail-under", type=float, metavar="X", help="exit with 3 if any score is below X or missing")
    _add_model_argument(parser)


def _add_file_arguments(parser: argparse.ArgumentParser, column_names: Sequence[str]) -> None:
    parser.add_argument(
        "source", metavar="FILE", help="JSON Lines, JSON, CSV, TSV, xlsx or Parquet; - is standard input"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        dest="output_path",
        metavar="OUT",
        help=".jsonl, .json, .csv or .html (default: JSON Lines on standard output)",
    )
    parser.add_argument("--language", metavar="en|ja", help="default: detected from each article")
    for name in column_names:
        parser.add_argument(f"--{name}-column", metavar="NAME", help=f"the column that holds the {name}")


def _add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=Path,
        metavar="DIR",
        help="a directory of trained models; the bundled model replaces a missing one",
    )


def _run_command(namespace: argparse.Namespace) -> None:
    options = vars(namespace)
    command = options.pop("command")
    if command == "study":
        from suiko.study.runner import run_study

        run_study(
            namespace.notebooks,
            namespace.profile,
            namespace.data,
            namespace.out,
            namespace.parameters,
            namespace.publish,
        )
        return

    from suiko import commands
    from suiko.streaming import FileOptions

    headers = {}
    for name in ("article", "summary", "extract", "id"):
        headers[name] = options.pop(f"{name}_column", None)
    file_options = FileOptions(options.pop("source"), options.pop("output_path"), options.pop("language"), headers)
    if command == "pairs":
        commands.run_pairs(file_options, **options)
    elif command == "summarize":
        commands.run_summarize(file_options, **options)
    else:
        commands.run_score(file_options, **options)


def _print_error(message: str) -> None:
    print(f"suiko: {' '.join(message.splitlines())}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments`, by default `sys.argv[1:]`, and return the exit code."""
    namespace = build_parser().parse_args(arguments)
    try:
        _run_command(namespace)
    except BrokenPipeError:
        # The reader, such as `head`, has exited. Redirect stdout so that the final flush does not raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except KeyboardInterrupt:
        _print_error("interrupted; run the same command again to resume")
        return EXIT_INTERRUPTED
    except ScoreBelowThresholdError as error:
        _print_error(str(error))
        return EXIT_SCORE_BELOW_THRESHOLD
    except SuikoError as error:
        _print_error(str(error))
        return EXIT_ERROR
    except OSError as error:
        _print_error(f"{error}; check the path and the free disk space, then run it again")
        return EXIT_ERROR
    return EXIT_SUCCESS
