"""What accepting a referral's code and accepting a reply's have in common."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from core.base.i18n import N_
from core.records.roles import Permission
from core.records.store import Store
from core.records.writing import Write


class _Examined(Protocol):
    @property
    def is_news(self) -> bool: ...


_Seen = TypeVar("_Seen", bound=_Examined)


def accept_if_news(
    store: Store,
    number: str,
    examine: Callable[[], _Seen],
    take: Callable[[Write, _Seen], list[str]],
    *,
    scanned: str,
    agreed: bool,
) -> list[str]:
    """`take` saves the news, and returns what is left for a clinician. `scanned` is the audit's name for a scan.

    A code with no news writes nothing, not even an audit event.
    """
    if not examine().is_news:
        return []
    action, permission = scanned, Permission.BOOK
    if agreed:
        action, permission = N_("Agreed to a slip"), Permission.ASSESS
    with store.write(action, permission, detail=number) as write:
        seen = examine()
        if not seen.is_news:  # another window was quicker
            return []
        return take(write, seen)
