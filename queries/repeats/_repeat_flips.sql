/*
help = "For each case that an arm repeated, the `chance` that it moves between two of those repeats."
guards = ["_unknown_label"]

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
threshold = { type = "float", required = false, min = 0, help = "A graded case has moved when its delta reaches this. Changes counts only." }
*/
with scores as (
    select series_key, case_key, score, count(*) as repeats
    from {{ ref('_repeats') }}
    where score is not null{{ ' and slice = %s' % slice if slice else '' }}
    group by series_key, case_key, score
),

draws as (
    select
        series_key, case_key, one.score - other.score as gap,
        tolerance(greatest(abs(one.score), abs(other.score))) as tie,
        one.repeats * (other.repeats - if(one.score = other.score, 1, 0)) as ways
    from scores as one
    join scores as other using (series_key, case_key)
)

select series_key, case_key,
    sum(if(abs(gap) > tie{{ ' and (is_binary or abs(gap) >= %s - tie)' % threshold if threshold else '' }}, ways, 0)) / sum(ways) as chance
from draws
{% if threshold %}
-- Any flip of a binary score is a move.
join (select series_key, bool_and(score in (0, 1)) as is_binary from scores group by series_key) as scales using (series_key)
{% endif %}
group by series_key, case_key
having sum(ways) > 0
