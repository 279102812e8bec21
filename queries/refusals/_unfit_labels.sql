/*
help = "Refuses graded scores, which have no pass and fail to agree on, and labels of outputs that the judge did not score."
*/
select format('Agreement is on passes and fails, and {} has scores from {:g} to {:g} that are not all 0 or 1. Say which scores count as 1 with --pass-at.',
    metric, min(score), max(score)) as refusal
from {{ ref('_both_marks') }}
group by metric
having not bool_and(score in (0, 1))

union all

select format('{} has {} with no score from the judge ({}). Check that the labels have the results'' case ids and repeats, or leave these out with --missing drop.',
    quoted(arm), counted(count(*), 'labelled case'), listed(list(case_id order by case_id)))
from {{ ref('_labels') }}
where human is not null and judge is null and {{ missing }} <> 'drop'
group by arm

union all

select 'No label is filled in. Write 1 or 0 in the sheet''s `score` column, and ingest it again with --replace.'
from {{ ref('_labels') }}
having count(human) = 0
order by refusal
