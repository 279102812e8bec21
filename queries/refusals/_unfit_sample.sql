/*
help = "Refuses labels that cannot correct a judge: too few, in one arm only, or on another scale; and cases that the judge did not score."

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "`drop` leaves out cases that the judge did not score in both arms." }
same_unit = { type = "bool", help = "The scores share a unit, even if some look like fractions and others like percentages." }
*/
with cases as (
    select
        list(case_id order by case_id) filter (where (baseline_human is null) <> (candidate_human is null)) as lone,
        list(case_id order by case_id) filter (where has_gap) as unjudged,
        count(baseline_human + candidate_human + baseline_judge + candidate_judge) as labelled
    from {{ ref('_judged_cases') }}
)

select case
    when lone is not null then format('{} labelled in one arm only ({}), and a difference needs both. Label the other output too, '
        || 'and ingest the sheet again with --replace.', counted(len(lone), 'case') || if(len(lone) = 1, ' is', ' are'), listed(lone))
    when unjudged is not null and {{ missing }} <> 'drop' then format('A score from the judge is missing in {} ({}). Judge them, or leave them out '
        || 'with --missing drop. If they are labelled cases, check that the labels have the results'' ids.', counted(len(unjudged), 'case'), listed(unjudged))
    when labelled < 30 then format('Correcting a judge takes at least 30 cases that are labelled in both arms, and there {} {}. '
        || 'Fill in more of the sheet, or draw a larger one with `evalsql run label_sample --size`, and ingest it with --replace.',
        if(labelled = 1, 'is', 'are'), labelled)
    when judge_sign <> human_sign then format('{} is better for {}, and {} for {}, so they do not answer the same question. '
        || 'Write each label as the judge would have, or correct a direction with --direction.',
        if(judge_sign > 0, 'Higher', 'Lower'), judge, if(human_sign > 0, 'higher', 'lower'), human)
    when not (are_fractions or judge_highest = human_highest or {{ same_unit }}) then format(
        'The judge''s scores run from {:g} to {:g}, and the labels from {:g} to {:g}. Say which scores count as a pass with --pass-at or, '
        || 'if both are on one scale, pass --same-unit.', judge_lowest, judge_highest, human_lowest, human_highest)
end as refusal
from cases, {{ ref('_label_scales') }}
