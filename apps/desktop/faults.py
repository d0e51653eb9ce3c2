"""What can go wrong with a request. `kind` crosses the wire."""


class Fault(Exception):
    """The request failed, but the desktop lives."""

    kind = "failed"


class Lost(Fault):
    """The app or the display died or hangs."""

    kind = "lost"


class Closed(Fault):
    """The agent closed the document or quit the app."""

    kind = "closed"
