"""Words too common to tell one text from another."""

# Negations stay searchable, and so do words that are also names (May, Will).
_ENGLISH = """
    a about above after again all also am an and any are aren't as at be because been before being below between both
    but by can can't could couldn't did didn't do does doesn't doing don't down during each few for from further had
    hadn't has hasn't have haven't having he her here hers herself him himself his how i if in into is isn't it its
    itself just me might more most much must my myself of off on once only or other our ours ourselves out over own
    same shall she should shouldn't so some such than that the their theirs them themselves then there these they this
    those through to too under until up us very was wasn't we were weren't what when where which while who whom whose
    why with won't would wouldn't you your yours yourself yourselves
"""
STOP_WORDS = frozenset(["", *_ENGLISH.split()])
