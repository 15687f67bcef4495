"""Gold: facts and dimensions, built and tested by dbt in a private DuckDB file."""
