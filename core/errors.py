"""The ways a request can be refused. Every interface shows these in its own form; none quotes a memory's text."""


class Problem(Exception):
    status = 400

    def __init__(self, detail: str, field: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.field = field


class Invalid(Problem):
    status = 400


class Unauthenticated(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class NotFound(Problem):
    """Raised alike for a row that is missing and for one that the caller may not read."""

    status = 404


class Conflict(Problem):
    status = 409


class TooLarge(Problem):
    status = 413


class TooFast(Problem):
    status = 429


class DiskFull(Problem):
    status = 507

    def __init__(self) -> None:
        super().__init__("The database's disk is full, so nothing was written. Free some space and send it again.")


class StartError(Exception):
    """MemoryHub cannot start. The message is one sentence that says what to do, shown with no traceback."""
