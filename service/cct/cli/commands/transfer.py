"""Commands that bring files in and take them out."""

from pathlib import Path
from typing import Annotated

from cct.cli.answers import Outcomes, Written
from cct.cli.arguments import Parameters, argument, option, parameters_of
from cct.cli.binding import all_finished, finished
from cct.cli.commands.jobs import OutputFile, output
from cct.operations.access import Call
from cct.operations.messages import Job, Scope


def import_(
    call: Call,
    inputs: Annotated[
        list[str], argument("FILE_OR_URL", "Files, folders or addresses; - is standard input.")
    ],
    source: Annotated[
        str | None,
        option(
            "--source", "-s", value="NAME", help="The site that they come from. Our own exports need none."
        ),
    ] = None,
    user: Annotated[str | None, option("--user", "-u", value="NAME", help="Whose posts these are.")] = None,
    format: Annotated[
        str | None, option("--format", "-f", value="NAME", help="By default it is told from the content.")
    ] = None,
    include_private: Annotated[
        bool, option("--include-private", help="Publish what the input marks private.")
    ] = False,
    replace: Annotated[
        bool, option("--replace", help="Remove its users' posts that the input lacks.")
    ] = False,
    parameters: Parameters = None,
) -> Outcomes:
    """Import exports, feeds and dumps.

    Examples:
        cct import bookmarks.html --source browser --user ada
        cct import https://lobste.rs/rss --source lobsters
        cct import pinboard.json --source pinboard --user ada --replace
    """
    from cct.cli.inputs import as_one, inputs_of
    from cct.operations.imports import import_data, import_url

    given = parameters_of(parameters)
    reading = format, {parameter.name: parameter.value for parameter in given}
    how = (format, user, include_private, replace, True, given)

    def take(place: Path | str) -> Job:
        return (
            import_url(call, source, place, *how)
            if isinstance(place, str)
            else import_data(call, source, place, *how)
        )

    found = list(inputs_of(inputs, *reading))
    if replace and len(found) > 1:
        with as_one(found, *reading) as joined:
            return all_finished(take, [joined])
    return all_finished(take, found)


def export(
    call: Call,
    scope: Scope,
    file: OutputFile = None,
    format: Annotated[
        str | None,
        option(
            "--format", "-f", value="NAME", help="csv, jsonl, netscape or turtle; by default as FILE ends."
        ),
    ] = None,
    as_json: bool = False,
) -> Written | None:
    """Write the posts to a file.

    Examples:
        cct export everything.jsonl
        cct export bookmarks.html --source portal --since 2024
        cct export --format csv | gzip > posts.csv.gz
    """
    from cct.operations.export import export
    from cct.operations.jobs import drop_job_output

    job = finished(export(call, format or (file and file.suffix) or "csv", scope))
    try:
        return output(call, job.id, file, as_json)
    finally:
        drop_job_output(call, job.id)
