/*
help = "The page's review queue, with long texts cut. Outputs that begin alike are shown from shortly before they part."
*/
{% set longest, lead_in = 3000, 300 %}
with measured as (
    select
        *,
        -- A binary search for the length of the beginning that both outputs share.
        if(
            baseline_output <> candidate_output and greatest(length(baseline_output), length(candidate_output)) > {{ longest }},
            list_reduce(
                [1 << power for power in range(26, 3, -1)],
                lambda shared, more: shared
                    + if(left(baseline_output, shared + more) = left(candidate_output, shared + more), more, 0),
                0::bigint
            ),
            0
        ) as shared_length,
        if(shared_length > {{ longest // 2 }}, shared_length - {{ lead_in }}, 0) as skipped
    from {{ ref('_review_texts') }}
)

select
    kind, kind_cases, case_id, slice, baseline_score, candidate_score, skipped,
    {% for text, start in [('input', '0'), ('expected', '0'), ('baseline_output', 'skipped'), ('candidate_output', 'skipped')] %}
    substring({{ text }}, {{ start }} + 1, {{ longest }}) as {{ text }},
    greatest(length({{ text }}) - {{ start }} - {{ longest }}, 0) as {{ text }}_cut,
    {% endfor %}
    row_number() over (order by distance desc, case_id) as position
from {{ ref('_review_sample') }}
join measured using (case_id)
order by turn, kind
