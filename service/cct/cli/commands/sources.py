"""Commands for sources, and for the feeds and Web APIs behind them."""

import re
import sys
from typing import Annotated

import typer

from cct.cli.answers import Outcomes
from cct.cli.arguments import Parameters, Yes, argument, option, parameters_of
from cct.cli.binding import all_finished, opened
from cct.cli.terminal import confirm
from cct.operations.access import Call
from cct.operations.messages import SourceInfo, SourceList
from cct_store.records import Report

Name = Annotated[str, argument("NAME", "The source's name.")]

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def _duration(text: str) -> int:
    found = re.fullmatch(r"(\d{1,9}) ?([smhd]?)", text.lower())
    if not found:
        raise typer.BadParameter(f"{text!r} is no length of time like 90s, 15m, 6h or 1d.")
    return int(found[1]) * _SECONDS[found[2]]


def _secret(text: str) -> str:
    if text != "-":
        return text
    return (
        str(typer.prompt("Credential", hide_input=True, err=True)) if sys.stdin.isatty() else sys.stdin.read()
    )


def list_sources(call: Call) -> SourceList:
    """List the sources, with their sizes and their last syncs.

    Examples:
        cct sources
    """
    from cct.operations.statistics import list_sources

    return list_sources(call)


def add(
    call: Call,
    name: Name,
    connector: Annotated[
        str,
        argument(
            "CONNECTOR",
            "feed, pinboard, delicious, linkding, shaarli, bibsonomy, zotero, mastodon or stackexchange.",
        ),
    ],
    url: Annotated[str, argument("URL", "The feed's or the site's address.")],
    credential: Annotated[
        str | None,
        option(value="SECRET", help="With -, it is asked for or read from standard input.", parser=_secret),
    ] = None,
    user: Annotated[str | None, option("--user", "-u", value="NAME", help="Whose posts these are.")] = None,
    every: Annotated[
        int | None, option(value="TIME", help="How often a server syncs it: 15m, 6h, 1d.", parser=_duration)
    ] = None,
    parameters: Parameters = None,
) -> SourceInfo:
    """Set the feed or Web API that a source is synced from.

    Examples:
        cct sources add lobsters feed https://lobste.rs/rss --every 30m
        cct sources add links linkding https://links.example.org --user ada --credential - --every 1h
        cct sources add tea mastodon https://mastodon.social/tags/tea
    """
    from cct.operations.sources import put_source

    return put_source(call, name, connector, url, credential, user, every, parameters_of(parameters))


def sync(
    call: Call,
    names: Annotated[list[str] | None, argument("NAME", "By default all that have a connector.")] = None,
) -> Outcomes:
    """Fetch what has changed, now.

    Examples:
        cct sources sync
        cct sources sync lobsters
    """
    from cct.operations.sources import sync_source

    names = names or [source.name for source in call.service.store.source_records() if source.connector]
    return all_finished(lambda name: sync_source(call, name), [(name, name) for name in names])


def delete(name: Name, yes: Yes = False) -> Report:
    """Delete a source and all of its posts.

    Examples:
        cct sources delete lobsters
    """
    from cct.operations.coordinator import delete_source

    confirm(f"Delete {name} and all of its posts?", yes)
    with opened() as call:
        return delete_source(call, name)
