"""The `score` and `rank` commands."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from qgfast.cli.files import add_input, read_options
from qgfast.cli.options import add_jobs, add_model
from qgfast.jobs.journal import Progress
from qgfast.jobs.ranking import rank
from qgfast.jobs.running import Job
from qgfast.jobs.scoring import score
from qgfast.tables.table import ReadOptions
from qgfast.tables.writing import OUTPUT_FORMATS, WriteOptions

SOME_ROWS_FAILED = 3


def register(commands: Any) -> None:
    summary = "add a score to every row of a file, or of a folder of files"
    parser = commands.add_parser("score", help=summary, description=summary)
    _add_shared(parser, OUTPUT_FORMATS)
    parser.set_defaults(run=_score)

    summary = "order each source's candidates, best first"
    parser = commands.add_parser("rank", help=summary, description=summary)
    add = parser.add_argument
    add("--top-k", type=int, metavar="K", help="keep the best K of each source")
    add("--fluency-weight", type=float, default=0, metavar="W", help="also weigh grammaticality")
    add("--id", metavar="COLUMN", help="the candidates' ids in a TREC run (default: row numbers)")
    _add_shared(parser, (*OUTPUT_FORMATS, "trec"))
    parser.set_defaults(run=_rank)


def _add_shared(parser: ArgumentParser, formats: tuple[str, ...]) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", help="the file to write (default: standard output)")
    add("--format", choices=formats, help="of the output (default: by OUT's name, else tsv)")
    add("--spreadsheet", action="store_true", help="write CSV in which no cell runs as a formula")
    add("--explain", action="store_true", help="add the kinds of change and the word alignment")
    add(
        "--extra",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a score column that the model was calibrated with; repeat for each",
    )
    add("--strict", action="store_true", help="stop at the first row that cannot be scored")
    add("--resume", action="store_true", help="go on with an unfinished OUT")
    add_model(parser)
    add_jobs(parser)
    add("--engine", choices=("threads", "ray"), default="threads", help="(default: threads)")
    add("--address", help="of a Ray cluster (default: start Ray on this machine)")
    add_input(parser, labels=False)


def _score(args: Namespace) -> int:
    return _summarise(score(_job(args), _report))


def _rank(args: Namespace) -> int:
    job = _job(args, top_k=args.top_k, fluency_weight=args.fluency_weight, id_column=args.id)
    return _summarise(rank(job, _report))


def _job(args: Namespace, **ranking: Any) -> Job:
    bare = args.quoting == "none"
    return Job(
        path=args.file,
        reading=ReadOptions(**read_options(args)),
        output=args.output,
        writing=WriteOptions.choose(
            args.output, args.format, spreadsheet=args.spreadsheet, bare=bare
        ),
        model=args.model,
        annotator=args.annotator,
        extra=args.extra,
        explain=args.explain,
        resume=args.resume,
        strict=args.strict,
        n_jobs=args.jobs,
        engine=args.engine,
        address=args.address,
        **ranking,
    )


def _report(note: str) -> None:
    print(note, file=sys.stderr)


def _summarise(progress: Progress) -> int:
    if not progress.failed:
        _report(f"scored {progress.rows:,} row{'s' * (progress.rows != 1)}")
        return 0
    _report(
        f"{progress.failed:,} of {progress.rows:,} rows could not be scored (see `error`). "
        f"The first: {progress.first_error}"
    )
    return SOME_ROWS_FAILED
