"""Rank files of any size: group the rows on disk, then score and write group by group."""

from collections.abc import Iterator
from typing import Any

from qgfast.errors import InputError
from qgfast.jobs import spool
from qgfast.jobs.batches import BATCH_CHARACTERS, BATCH_ROWS
from qgfast.jobs.inputs import Inputs
from qgfast.jobs.journal import Progress
from qgfast.jobs.layout import RowLayout
from qgfast.jobs.running import Job, started
from qgfast.jobs.standings import Placed, Standings, pack_results
from qgfast.tables.columns import find_column, plain_name
from qgfast.tables.table import Report
from qgfast.tables.writing import TREC_COLUMNS

_DOCUMENT_IDS = ("docid", "docno", "candidateid", "pid")


def rank(job: Job, report: Report) -> Progress:
    """Write each source's rows best first, with the sources in order of first appearance."""
    if job.top_k is not None and job.top_k < 1:
        raise InputError(f"--top-k is {job.top_k}; give a whole number from 1 up")
    with started(job, "rank", report) as run:
        layout = RowLayout(
            run.inputs, ["score", "rank", *run.scorer.columns[1:]], job.writing, report
        )
        document = _document_column(run.inputs, job.id_column)
        journal, progress = run.output.journal, run.output.progress

        def write(entries: Iterator[Placed]) -> None:
            for block in _blocks(entries):
                if job.writing.format == "trec":
                    data = layout.encoder.encode([_trec_row(entry, document) for entry in block])
                else:
                    data = layout([entry.item for entry in block], list(map(_with_rank, block)))
                run.output.write(data)

        if not progress.rows:
            pieces = run.inputs.pieces(portable=False)
            spool.fill(journal.spool, (item for piece in pieces for item in piece()))
            run.output.write(layout.encoder.header())
        standings = Standings(journal, progress, job.top_k)
        run.score(
            spool.pieces(journal.spool),
            pack_results,
            lambda results: write(standings.add(results)),
        )
        write(standings.finish())
        run.output.finish()
        return progress


def _blocks(entries: Iterator[Placed]) -> Iterator[list[Placed]]:
    block, size = [], 0
    for entry in entries:
        block.append(entry)
        size += entry.item.size
        if len(block) == BATCH_ROWS or size > BATCH_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _with_rank(entry: Placed) -> dict[str, Any]:
    return {"score": None, "rank": None if entry.added["error"] else entry.rank} | entry.added


def _document_column(inputs: Inputs, wanted: str | None) -> str | None:
    if wanted is not None:
        return find_column(inputs.columns, wanted, inputs.name)
    return next((name for name in inputs.columns if plain_name(name) in _DOCUMENT_IDS), None)


def _trec_row(entry: Placed, document: str | None) -> dict[str, Any]:
    group, rank, number, item, added = entry
    values = (
        item.group[0] if item.group else group,
        number if document is None else item.cells.get(document),
        rank,
        -1 if added["error"] else added["score"],  # the format has no empty score
    )
    return dict(zip(TREC_COLUMNS, values, strict=True))
