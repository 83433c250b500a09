from core.accounts.actor import Actor
from core.accounts.labels import Label
from memoryhub.transfer.readers.own import NamedLabel
from memoryhub.transfer.report import Report


def circles_of(actor: Actor) -> dict[str, int]:
    return dict(actor.person.circles.values_list("name", "pk"))


def granted(wanted: NamedLabel, circles: dict[str, int], what: str, report: Report) -> Label:
    """The label without the circles that the importer may not write to. The report names each that was dropped."""
    for name in sorted(set(wanted.circles) - circles.keys()):
        report.remark(f"A {what} is not shared with {name!r}, since that needs direct membership of the circle.")
    return Label.of((circles[name] for name in wanted.circles if name in circles), wanted.rank, wanted.classes)
