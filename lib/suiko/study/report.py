"""Write a run's index.html, README.md and manifest from its notebooks' records, and publish them."""

import json
import re
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from suiko.errors import SuikoError
from suiko.io.atomic import write_atomically, write_text
from suiko.io.html import render_page
from suiko.study.export import escape_markdown, render_image_html, render_table_html, render_table_markdown
from suiko.study.notebook_registry import NOTEBOOKS, REPORTED_NOTEBOOKS
from suiko.study.output_directory import (
    MANIFEST_FILE_NAME,
    REPORT_FILE_NAMES,
    RUN_FORMAT,
    Record,
    find_recorded_files,
    get_demo_notice,
    read_manifest,
    read_records,
)
from suiko.study.provenance import check_records_current
from suiko.study.verdicts import VERDICT_RULE, VERDICTS
from suiko.training.model_cards import write_model_cards

_SHORT_HASH_LENGTH = 12

type _Claim = dict[str, str]


class _VerdictGroup(NamedTuple):
    """One line of the report's first list: a paper's claims that share a verdict."""

    title: str
    paper: str
    claims: list[_Claim]
    deviations: str


@dataclass(frozen=True)
class _Report:
    """The content that README.md and index.html share."""

    output_directory: Path
    introduction: str
    verdict_counts: dict[str, int]
    verdict_groups: list[_VerdictGroup]
    claims_by_paper: dict[str, list[_Claim]]
    records_with_artifacts: dict[str, Record]
    setup_tables: dict[str, pd.DataFrame]


def _make_introduction(profile: str, records: dict[str, Record]) -> str:
    introduction = f"Generated from a run of the {profile} profile. What is marked as the paper's is quoted."
    if missing_names := [name for name in REPORTED_NOTEBOOKS if name not in records]:
        introduction += f" Not run, with their claims: {', '.join(missing_names)}."
    if profile != "demo":
        return introduction
    origins = {entry["from"] for record in records.values() for entry in record["data"].values()}
    notice = get_demo_notice(uses_user_data=bool(origins - {"embedded sample"}))
    return f"{notice} {introduction}"


def _group_claims_by_verdict(claims_by_paper: dict[str, list[_Claim]]) -> list[_VerdictGroup]:
    groups = []
    for paper, paper_claims in claims_by_paper.items():
        short_title = paper.partition(" (")[0]
        for verdict in VERDICTS:
            claims = [claim for claim in paper_claims if claim["verdict"] == verdict]
            if not claims:
                continue
            reasons = dict.fromkeys(claim["differs"] for claim in claims if claim["differs"])
            deviations = f" What differs: {'; '.join(reasons)}." if reasons and verdict != "reproduced" else ""
            groups.append(_VerdictGroup(f"{short_title}, {verdict}.", paper, claims, deviations))
    return groups


def _tabulate_run_times(records: dict[str, Record]) -> pd.DataFrame:
    rows = []
    for notebook_name, record in records.items():
        parameters = ", ".join(f"{name}={value}" for name, value in record["parameters"].items() if value is not None)
        stages = record["stages"].items()
        training_seconds = sum(stage["seconds"] for name, stage in stages if name.startswith("training"))
        other_seconds = sum(stage["seconds"] for name, stage in stages if not name.startswith("training"))
        commit = record.get("commit", record["versions"]["suiko"])
        rows.append((notebook_name, parameters, training_seconds / 60, other_seconds / 60, record["machine"], commit))
    columns = ["notebook", "parameters", "minutes training", "minutes in other stages", "machine", "commit"]
    return pd.DataFrame(rows, columns=columns)


def _tabulate_datasets(records: dict[str, Record]) -> pd.DataFrame:
    entries = {name: entry for record in records.values() for name, entry in record["data"].items()}
    rows = [(name, entry["from"], entry["sha256"][:_SHORT_HASH_LENGTH]) for name, entry in entries.items()]
    return pd.DataFrame(sorted(rows), columns=["corpus", "from", "SHA-256"])


def _tabulate_models(records: dict[str, Record]) -> pd.DataFrame:
    rows = {
        (name, entry["from"], entry["base"], entry["base_revision"][:_SHORT_HASH_LENGTH], entry["weights"])
        for record in records.values()
        for name, entry in record["parts"].items()
    }
    return pd.DataFrame(sorted(rows), columns=["part", "from", "base model", "revision", "weights"])


def _build_report(output_directory: Path, profile: str, records: dict[str, Record]) -> _Report:
    claims_by_paper: dict[str, list[_Claim]] = defaultdict(list)
    verdict_counts: Counter[str] = Counter()
    for notebook_name, record in records.items():
        for claim in record.get("claims", ()):
            claims_by_paper[NOTEBOOKS[notebook_name].paper].append(claim)
            verdict_counts[claim["verdict"]] += 1
    return _Report(
        output_directory=output_directory,
        introduction=_make_introduction(profile, records),
        verdict_counts={verdict: verdict_counts[verdict] for verdict in VERDICTS if verdict_counts[verdict]},
        verdict_groups=_group_claims_by_verdict(claims_by_paper),
        claims_by_paper=claims_by_paper,
        records_with_artifacts={name: record for name, record in records.items() if record["exhibits"]},
        setup_tables={
            "Run time": _tabulate_run_times(records),
            "Data": _tabulate_datasets(records),
            "Models": _tabulate_models(records),
        },
    )


def _end_sentence(title: str) -> str:
    return title if title.endswith((".", "?", "!")) else f"{title}."


def _make_anchor(heading: str) -> str:
    """Return the id that GitHub gives a Markdown heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _render_group_markdown(group: _VerdictGroup) -> str:
    links = "; ".join(f"[{escape_markdown(claim['text'])}](#{claim['table']})" for claim in group.claims)
    return f"- **[{group.title}](#{_make_anchor(group.paper)})** {links}.{escape_markdown(group.deviations)}"


def _render_finding_markdown(record: Record) -> str:
    link = f"[{_end_sentence(record['title'])}](#{_make_anchor(record['title'])})"
    return f"- **{link}** {escape_markdown(record['finding'])}"


def _render_claims_markdown(claims: list[_Claim]) -> str:
    rows = []
    for claim in claims:
        cells = [escape_markdown(claim[key]) for key in ("text", "verdict", "theirs", "ours")]
        location = f"[{claim['table']}](#{claim['table']}): {claim['rows']}"
        rows.append([*cells, location, claim["differs"]])
    columns = ["claim", "verdict", "the paper's", "ours, with its 95% interval", "from", "what differs"]
    return pd.DataFrame(rows, columns=columns).to_markdown(index=False, disable_numparse=True)


def _render_artifact_markdown(output_directory: Path, artifact: dict[str, str]) -> str:
    name = artifact["name"]
    if artifact["kind"] == "tables":
        table = (output_directory / "tables" / f"{name}.md").read_text("utf-8")
        return f"### {name}\n\n{table.strip()}"
    caption = escape_markdown(artifact["caption"])
    if artifact["kind"] == "figures":
        return f"![{name}](figures/{name}.png)\n\n{caption}"
    return f"{caption} See [index.html](index.html)."


def _render_report_markdown(report: _Report) -> str:
    records = report.records_with_artifacts.values()
    blocks = [
        "# suiko: results",
        report.introduction,
        ", ".join(f"**{count} {verdict}**" for verdict, count in report.verdict_counts.items()),
        "\n".join(map(_render_group_markdown, report.verdict_groups)),
        "## Findings",
        "\n".join(_render_finding_markdown(record) for record in records if record.get("finding")),
        "## The papers' claims",
        VERDICT_RULE,
    ]
    for paper, claims in report.claims_by_paper.items():
        blocks += [f"### {paper}", _render_claims_markdown(claims)]
    for record in records:
        blocks.append(f"## {record['title']}")
        blocks += [_render_artifact_markdown(report.output_directory, artifact) for artifact in record["exhibits"]]
    blocks.append("## Set-up")
    for title, table in report.setup_tables.items():
        blocks += [f"### {title}", render_table_markdown(table, digits=1)]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _make_artifact_context(output_directory: Path, artifact: dict[str, str]) -> dict[str, str]:
    kind = artifact["kind"]
    name = artifact["name"]
    path_stem = output_directory / kind / name
    if kind == "figures":
        label = f"{name} (figure)"
        html = render_image_html(path_stem.with_suffix(".png").read_bytes(), artifact["caption"])
    else:
        label = name
        html = path_stem.with_suffix(".html").read_text("utf-8")
    return {"anchor": f"{kind}-{name}", "label": label, "caption": artifact["caption"], "html": html}


def _make_setup_context(title: str, table: pd.DataFrame) -> dict[str, str]:
    html = render_table_html(table, digits=1)
    return {"anchor": _make_anchor(title), "label": title.lower(), "caption": title, "html": html}


def _render_report_html(report: _Report) -> str:
    sections: list[dict[str, Any]] = []
    for name, record in report.records_with_artifacts.items():
        artifacts = [_make_artifact_context(report.output_directory, artifact) for artifact in record["exhibits"]]
        sections.append(
            {"anchor": name, "title": record["title"], "finding": record.get("finding"), "artifacts": artifacts}
        )
    setup_artifacts = [_make_setup_context(title, table) for title, table in report.setup_tables.items()]
    sections.append({"anchor": "set-up", "title": "Set-up", "finding": None, "artifacts": setup_artifacts})
    chunks = render_page(
        "report",
        introduction=report.introduction,
        verdict_counts=report.verdict_counts,
        verdict_rule=VERDICT_RULE,
        claims_by_paper=report.claims_by_paper,
        verdict_groups=report.verdict_groups,
        sections=sections,
        end_sentence=_end_sentence,
        make_anchor=_make_anchor,
    )
    return "".join(chunks)


def write_report(output_directory: Path) -> None:
    """Write the manifest, the model cards, README.md and index.html from the records in `output_directory`."""
    profile = read_manifest(output_directory)["profile"]
    records = read_records(output_directory)
    manifest = {"format": RUN_FORMAT, "profile": profile, "notebooks": records}
    write_text(output_directory / MANIFEST_FILE_NAME, json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")
    evaluated_weights = {entry["weights"] for record in records.values() for entry in record["parts"].values()}
    write_model_cards(output_directory, profile, evaluated_weights)
    report = _build_report(output_directory, profile, records)
    write_text(output_directory / "README.md", _render_report_markdown(report))
    write_text(output_directory / "index.html", _render_report_html(report))


def _find_publishable_files(directory: Path) -> set[str]:
    return {relative_path for relative_path in find_recorded_files(directory) if not relative_path.endswith(".html")}


def publish_report(output_directory: Path, publish_directory: Path) -> None:
    """Copy the files that hold no corpus text. Replace or delete only files that an earlier run published."""
    check_records_current(output_directory, read_records(output_directory))
    if publish_directory == output_directory:
        return
    previous_files = _find_publishable_files(publish_directory)
    current_files = _find_publishable_files(output_directory)
    for relative_path in sorted(current_files - previous_files):
        path = publish_directory / relative_path
        if path.exists():
            raise SuikoError(f"{path} is not a file of this study's; move it, or publish to another folder")
    for relative_path in (*current_files, *REPORT_FILE_NAMES, MANIFEST_FILE_NAME):
        with write_atomically(publish_directory / relative_path) as temporary_path:
            shutil.copyfile(output_directory / relative_path, temporary_path)
    for relative_path in previous_files - current_files:
        (publish_directory / relative_path).unlink(missing_ok=True)
