"""The operations that any key may call."""

from cct.operations import browse, catalogue, clusters, search, statistics, tag_graph, trends
from cct.soap.contract.answers import (
    Catalogue,
    Clustering,
    PostPage,
    Ranking,
    Statistics,
    TagGraph,
    Timeline,
    Trends,
)
from cct.soap.contract.common import OPTIONS, SCOPE, Interval, Kind, Options
from cct.soap.contract.declaring import many, one, operation, optional
from cct.soap.spyne_compat import Boolean, DateTime, Integer32, Unicode

_KIND = one(Kind, "The sort of object that key names.")
_KEY = one(Unicode, "The object, in any of its spellings.")
_TARGET = optional(Kind, "The sort of object to return.", "resource")
_TOPIC = many("tag", Unicode, "A topic to keep to. With none, everything counts.")
_INTERVAL = optional(Interval, "The step in which posts are counted.", "week")

QUERIES = {
    "Search": operation(
        search.search,
        "Ranks resources, users or tags by how well they fit some tags or words.",
        Ranking,
        tags=many("tag", Unicode, "The tags to look for, in any spelling."),
        text=optional(Unicode, "Words as typed into a search box. They are sought in tags and in titles."),
        exclude_tags=many("excludeTag", Unicode, "Leave out objects that carry any of these tags."),
        target=_TARGET,
        match_all=optional(Boolean, "Whether an object must carry every tag, rather than some.", False),
        user=optional(Unicode, "Leans the ranking towards the interests of this name@source."),
        options=OPTIONS,
    ),
    "FindSimilar": operation(
        search.find_similar,
        "Ranks the objects most related to a given one, which is itself left out.",
        Ranking,
        kind=_KIND,
        key=_KEY,
        target=optional(Kind, "The sort of object to return; by default the same as kind."),
        options=OPTIONS,
    ),
    "Recommend": operation(
        search.recommend,
        "Ranks objects that a user is likely to want and has not yet posted or used.",
        Ranking,
        user=one(Unicode, "Whom to recommend to, as name@source."),
        tags=many(
            "tag", Unicode, "Interests that the user has stated. They serve someone with no posts yet."
        ),
        target=_TARGET,
        options=OPTIONS,
    ),
    "SuggestTags": operation(
        search.suggest_tags,
        "Proposes tags for a post that someone is writing. Give whatever is known so far. Phrases of the "
        "title may be proposed as new tags, whose postCount is 0; resultSource leaves them out.",
        Ranking,
        user=optional(Unicode, "Who is writing it, as name@source."),
        resource=optional(Unicode, "What it is about. The repository need not know this yet."),
        title=optional(Unicode, "The resource's title."),
        tags=many("tag", Unicode, "The tags already chosen, which are not proposed again."),
        time=optional(DateTime, "When it is being written; by default now."),
        options=OPTIONS,
    ),
    "Cluster": operation(
        clusters.cluster,
        "Divides resources, users or tags into groups that are tagged alike.",
        Clustering,
        kind=one(Kind, "The sort of object to group."),
        clusters=optional(Integer32, "How many groups to make. Leave it out to let the algorithm decide."),
        tags=_TOPIC,
        options=optional(Options, "The algorithm and scope. Its limit and offset apply within each group."),
    ),
    "DetectTrends": operation(
        trends.detect_trends,
        "Finds what rose or fell during a window of time, measured against the posts before it.",
        Trends,
        kind=optional(Kind, "The sort of object to watch.", "tag"),
        interval=_INTERVAL,
        start=optional(DateTime, "The beginning of the window; by default one interval before its end."),
        end=optional(DateTime, "The end of the window; by default the latest post, ignoring future dates."),
        tags=_TOPIC,
        options=OPTIONS,
    ),
    "GetTimeline": operation(
        trends.get_timeline,
        "Counts the posts and users of some objects, interval by interval.",
        Timeline,
        kind=_KIND,
        keys=many("key", Unicode, "The objects to count."),
        interval=_INTERVAL,
        scope=SCOPE,
    ),
    "GetTagGraph": operation(
        tag_graph.get_tag_graph,
        "Gives the resources, users and tags nearest to an object, with the links among them.",
        TagGraph,
        kind=_KIND,
        key=_KEY,
        options=OPTIONS,
    ),
    "ListTags": operation(
        browse.list_tags,
        "Lists tags by use, for a tag cloud or to complete what someone is typing.",
        Ranking,
        prefix=optional(Unicode, "Only tags that begin so, in any spelling."),
        user=optional(Unicode, "Only the tags of this name@source."),
        resource=optional(Unicode, "Only the tags on this resource."),
        options=OPTIONS,
    ),
    "ListPosts": operation(
        browse.list_posts,
        "Lists posts, the latest first, with the names, URLs and spellings that their sources gave.",
        PostPage,
        user=optional(Unicode, "Only the posts of this name@source."),
        resources=many("resource", Unicode, "Only posts about one of these resources."),
        tags=many("tag", Unicode, "Only posts that have all of these tags."),
        options=OPTIONS,
    ),
    "ListAlgorithms": operation(
        catalogue.list_algorithms,
        "Describes each algorithm, the operations that it serves and its parameters.",
        Catalogue,
    ),
    "GetStatistics": operation(
        statistics.get_statistics,
        "Counts posts, resources, users and tags, in all and by source.",
        Statistics,
        scope=SCOPE,
    ),
}
