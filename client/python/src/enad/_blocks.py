"""Leaving a `with` block whose clean-up can fail."""

import logging
from collections.abc import Callable

from ._errors import Error

log = logging.getLogger("enad")


def leave_block(
    clean_up: Callable[[], object], failure: type[Error], exception: BaseException | None
) -> None:
    """Raises the `failure`, or only logs it if the block ended in an `exception`."""
    try:
        clean_up()
    except failure as error:
        if exception is None:
            raise
        # The block's own exception is the one that its caller is ready for.
        log.error("%s", error)
