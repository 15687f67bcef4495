{{ config(materialized='ephemeral') }}

-- Each leg twice: as its origin sees it, and as its destination does.
{{ movements('departure') }}
union all
{{ movements('arrival') }}
