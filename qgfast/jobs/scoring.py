"""Score files of any size, in constant memory."""

from qgfast.errors import InputError
from qgfast.jobs.journal import Progress
from qgfast.jobs.layout import RowLayout
from qgfast.jobs.running import Job, started
from qgfast.tables.table import Report


def score(job: Job, report: Report) -> Progress:
    """Write every row with its score, in input order."""
    if job.writing.format == "trec":
        raise InputError("a TREC run lists ranks; use qgfast rank")
    with started(job, "score", report) as run:
        layout = RowLayout(run.inputs, run.scorer.columns, job.writing, report)
        if not run.output.progress.rows:
            run.output.write(layout.encoder.header())
        pieces = run.inputs.pieces(portable=job.engine == "ray")
        run.score(pieces, layout, run.output.write)
        run.output.finish()
        return run.output.progress
