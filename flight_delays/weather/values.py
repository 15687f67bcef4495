"""A report's text as metric values. Each depends on that report alone."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from flight_contracts.weather import (
    CEILING_COVERS,
    CLOUD_FEET,
    CLOUD_LAYERS,
    MEASURES,
    METRES_PER_FOOT,
)

_MISSING = "M"
_TRACE = ("T", "0.0001", "1E-04", "1.00E-04")
_COVERS = (*CEILING_COVERS, "CLR", "SKC", "NSC", "NCD", "FEW", "SCT", "///")
_BOUNDS = {m.source: m.bounds for m in MEASURES} | {feet: CLOUD_FEET for _, feet in CLOUD_LAYERS}


def thousandths(value: Column) -> Column:
    """The engines' own `round` can differ in the last digit."""
    return F.floor(value * 1000 + 0.5) / 1000.0


def believed() -> dict[str, Column]:
    """Each of the source's values, as `ok_…`: null if it is missing, unreadable or absurd."""
    values = {}
    for name, bounds in _BOUNDS.items():
        # Apache Spark would also read 1D and 1F, as Java does.
        number = F.when(F.col(name).rlike("[0-9.]$"), F.col(name).try_cast("double"))
        values[name] = F.when(number.between(*bounds), number)
    values["p01i"] = F.when(F.col("p01i").isin(*_TRACE), 0.0).otherwise(values["p01i"])
    values |= {name: F.when(F.col(name).isin(*_COVERS), F.col(name)) for name, _ in CLOUD_LAYERS}
    codes = F.col("wxcodes")
    values["wxcodes"] = F.when(codes == _MISSING, "").when(codes.rlike("^[-+A-Z /]*$"), codes)
    return {f"ok_{name}": value for name, value in values.items()}


def metric() -> dict[str, Column]:
    """Silver's columns, from those of `believed`."""
    layers = (
        F.when(F.col(cover).isin(*CEILING_COVERS), F.col(f"ok_{feet}"))
        for cover, feet in CLOUD_LAYERS
    )
    doubted = (
        F.when(
            F.col(f"ok_{name}").isNull() & (F.col(name) != _MISSING),
            F.concat(F.lit(f"{name} = "), name),
        )
        for name in (*_BOUNDS, *dict(CLOUD_LAYERS), "wxcodes")
    )
    return {
        **{m.name: thousandths((F.col(f"ok_{m.source}") + m.offset) * m.factor) for m in MEASURES},
        "precip_trace": F.when(F.col("ok_p01i").isNotNull(), F.col("p01i").isin(*_TRACE)),
        "ceiling_m": thousandths(F.least(*layers) * METRES_PER_FOOT),
        "weather_codes": F.col("ok_wxcodes"),
        "metar": F.nullif(F.trim("metar"), F.lit(_MISSING)),
        "implausible": F.nullif(F.concat_ws(", ", *doubted), F.lit("")),
    }
