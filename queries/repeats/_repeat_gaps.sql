/*
help = "For each case that an arm repeated: each `gap` that two of those repeats can show, and the `chance` that they do. With no threshold, all gaps are given as one."
guards = ["_unknown_label"]

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
threshold = { type = "float", delta = true, required = false, min = 0, help = "A graded case has moved when its delta reaches this. Changes counts only." }
*/
with scores as (
    select series_key, case_key, score, count(*) as copies
    from {{ ref('_scored_repeats') }}
    where score is not null{{ ' and slice = %s' % slice if slice else '' }}
    group by series_key, case_key, score
),

{% if threshold %}
counted as (
    select *, sum(copies) over (partition by series_key, case_key) as repeats from scores
),

gaps as (
    select
        series_key, case_key, one.score - other.score as difference, _tolerance_of(one.score, other.score) as tie,
        one.copies * (other.copies - if(one.score = other.score, 1, 0)) / (one.repeats * (one.repeats - 1)) as chance
    from counted as one
    join counted as other using (series_key, case_key)
    where one.repeats > 1
)

select series_key, case_key, if(abs(difference) > tie, difference, 0e0) as gap, tie, chance from gaps
{% else %}
-- With no threshold any gap counts, so it is enough to count the scores below each: a sort, where pairing them is quadratic.
marks as (
    select series_key, case_key, score as place, copies, 0 as copies_above from scores
    union all
    select series_key, case_key, score - tolerance(abs(score)), 0, copies from scores
),

counts as (
    select *, sum(copies) over (partition by series_key, case_key order by place, copies rows unbounded preceding) as copies_below
    from marks
)

select series_key, case_key, 1e0 as gap, 0e0 as tie, 2e0 * sum(copies_above * copies_below) / (sum(copies) * (sum(copies) - 1)) as chance
from counts
group by series_key, case_key
having sum(copies) > 1
{% endif %}
