from tests.rollout.conftest import loopback_only, model, roll_out  # noqa: F401
