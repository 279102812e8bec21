/*
help = "The comparisons that call for a search: cases moved, and there is metadata. An `obstacle` is why it is not made unasked, and what to use."
materialize = true

[params]
explain = { type = "bool", default = true, help = "Search the metadata for what the cases that moved have in common." }
*/
{% if explain and has_rows(ref('_metadata_sample')) %}
select comparison, case
    {% if cluster or resolved.over_repeats %}
    when true then ['the search takes cases as independent, and these are clustered', '--by COLUMN']
    {% elif resolved.aggregate != 'mean' %}
    when true then ['the search works on means only', '--by COLUMN']
    {% endif %}
    when row_count > 1e6 or row_count * bytes_per_row > 1e8 then ['there is too much metadata to search unasked', 'evalsql run explain']
end as obstacle
from (select comparison, sum(row_count) as row_count from {{ ref('_comparisons') }} join _series on series_key in (baseline_key, candidate_key) group by comparison)
-- With fewer cases, or fewer that moved, no group could be significant.
semi join (select comparison from {{ ref('tallies', by=none) }} where paired group by comparison having sum(cases) >= 40 and sum(rose + fell) >= 5) using (comparison)
cross join {{ ref('_metadata_sample') }}
{% else %}
select 0 as comparison, null::varchar[] as obstacle where false
{% endif %}
