/*
help = "For each case that an arm repeated: each `gap` that two of those repeats can show, and the `chance` that they do."
guards = ["_unknown_label"]

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
with scores as (
    select series_key, case_key, score, count(*) as copies, sum(count(*)) over (partition by series_key, case_key) as repeats
    from {{ ref('_scored_repeats') }}
    where score is not null{{ ' and slice = %s' % slice if slice else '' }}
    group by series_key, case_key, score
),

gaps as (
    select
        series_key, case_key, one.score - other.score as difference, _tolerance_of(one.score, other.score) as tie,
        one.copies * (other.copies - if(one.score = other.score, 1, 0)) / (one.repeats * (one.repeats - 1)) as chance
    from scores as one
    join scores as other using (series_key, case_key)
    where one.repeats > 1
)

select series_key, case_key, if(abs(difference) > tie, difference, 0e0) as gap, tie, chance from gaps
