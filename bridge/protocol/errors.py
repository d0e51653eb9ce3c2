"""The errors of `bridge.errors` on the wire."""

from __future__ import annotations

from bridge.errors import BridgeError
from bridge.protocol.base import ReplyModel

NODE_LOST = "the episode's node died or stopped answering"


class ErrorDetail(ReplyModel):
    code: str
    message: str
    retryable: bool = False
    """A fault of the service: try again, and record no reward."""

    @classmethod
    def describing(cls, error: BridgeError) -> ErrorDetail:
        return cls(code=error.code, message=str(error), retryable=error.retryable)

    def as_exception(self) -> BridgeError:
        return BridgeError.by_code.get(self.code, BridgeError)(self.message)


class ErrorReply(ReplyModel):
    error: ErrorDetail
