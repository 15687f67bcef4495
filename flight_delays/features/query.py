"""The text of each model's feature query."""

from functools import cache
from pathlib import Path


@cache
def feature_query(model: str) -> str:
    return Path(__file__).with_name(f"{model}.sql").read_text("utf-8")
