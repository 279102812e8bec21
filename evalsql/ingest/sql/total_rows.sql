-- Rows that are named like a total, come before or after every case, and equal the cases' sum or mean to a rounding error.
with marked as (
    select _origin, _row, arm, metric, case_id, score, regexp_matches(lower(case_id), {figures}) as is_named
    from {rows}
),

cases as (
    select _origin, metric, arm, min(_row) as first_row, max(_row) as last_row, sum(score) as total, avg(score) as mean,
        min(score) < max(score) as do_vary
    from marked
    where not is_named
    -- A total is of one arm, as in a table with a column for each, or of them all.
    group by grouping sets ((_origin, metric, arm), (_origin, metric))
)

select _origin, _row, case_id
from marked
join cases using (_origin, metric)
where is_named
    and coalesce(cases.arm, marked.arm) = marked.arm
    and (_row > last_row or _row < first_row)
    and (do_vary or (_row > last_row and regexp_matches(lower(trim(case_id)), {total})))
    and least(
        abs(score - mean),
        abs(score / 100 - mean),
        case when lower(case_id) like '%total%' or lower(case_id) = 'sum' then abs(score - total) end
    ) <= 0.005 * greatest(1, abs(mean))
order by _origin, _row
limit 1
