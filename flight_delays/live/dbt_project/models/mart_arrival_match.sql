select outcomes.*
from {{ ref('int_outcomes') }} as outcomes
inner join {{ source('run', 'scored_days') }} as scored on outcomes.day_utc = scored.day_utc
