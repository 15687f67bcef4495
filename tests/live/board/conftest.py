from tests.live.scoring.conftest import db

__all__ = ["db"]
