/*
help = "The winner's row of the sweep, with what is needed to judge it."
materialize = true
*/
with winner as (
    select
        * replace (
            -- If the baseline won, the pair that says what could have been seen is the runner-up's.
            if(is_baseline, lead(mde) over (order by rank), mde) as mde
        ),
        count(*) over () - 1 as challengers,
        count(*) filter (where finding = 'better') over () as better_arms
    from {{ ref('sweep') }}
    qualify rank = 1
)

select
    winner.*,
    -- Six digits of the scores, and at least three of the least difference that matters.
    greatest(
        2, 5 - floor(log10(coalesce(nullif(greatest(abs(score), abs(baseline_score)), 0), 1))), 2 - floor(log10(mde))
    )::integer as decimals,
    (from {{ ref('_cross_checks') }} as checks select checks where purpose = 'confirmation') as confirmation,
    (from {{ ref('_cross_checks') }} as checks select checks where purpose = 'rerun' and candidate = {{ null_arm }}) as null_check
from winner
