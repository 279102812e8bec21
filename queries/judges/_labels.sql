/*
help = """
Each labelled case, with the judge's score of the same output. Where the judge scored a case once, several labels are
several people's, and `human` is their mean. Where it scored several repeats, the first that has a label stands for the case."""
materialize = true
refusals = ["_unfit_labels"]

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "`drop` leaves out labels of outputs that the judge did not score." }
*/
with judged as (
    select *, count(*) over (partition by arm, dataset, case_key) as tries from {{ ref('_both_marks') }} where role = 'judge'
),

matched as (
    select labels.arm, labels.dataset, labels.case_id, judged.repeat, min(judged.score) as judge, favg(labels.score) as human
    from (from {{ ref('_both_marks') }} where role = 'human') as labels
    left join judged on (judged.arm, judged.dataset, judged.case_key) = (labels.arm, labels.dataset, labels.case_key)
        and (tries = 1 or judged.repeat = labels.repeat)
    group by all
)

select *, count(human) over same_case - (human is not null)::int as other_repeats
from matched
window same_case as (partition by arm, dataset, case_id)
qualify row_number() over (same_case order by human is null, judge is null, repeat) = 1
