/*
help = "Refuses scores that are not probabilities, and labels that are absent or cannot be read as two classes."

[params]
predictions = { type = "bool", help = "The scores are the predicted class, 1 or 0. Otherwise such scores are taken for right or wrong, and refused." }
*/
with metrics as (
    select
        format('{} ({} on {})', quoted({{ arm }}), metric, dataset) as subject, metric,
        -- Read as predictions, right and wrong would swap the true negatives and the false positives.
        bool_and(rows_are_binary) and not {{ predictions }}
            and lower(metric) not in ('prediction', 'predicted', 'pred') as is_correctness,
        sum(unscored) as unscored,
        min(first_unscored) as first_unscored,
        min(first_outside) as first_outside,
        min(first_case) filter (where coalesce(label, '') = '') as first_unlabelled,
        min(label) filter (where actual is null) as strange_label,
        bool_or(actual) as has_positives,
        list(distinct label) as labels
    from {{ ref('_confusion') }}
    group by dataset, metric
),

judged as (
    select
        *,
        {{ positive }} is not null and {{ slice }} is null and not has_positives and first_unlabelled is null as lacks_positive,
        case
            {% if resolved.formula %}
            when true then 'it is a formula over counts, not a probability. `evalsql run summary` gives its value.'
            {% endif %}
            when is_correctness then 'every score is 1 or 0, which says whether a case was right, not what was predicted. '
                || 'For F1 from the labels in expected and output, read the files with `--compute f1 --compute precision --compute recall'
                || coalesce(' --positive ' || quoted({{ positive }}), '') || '`, and use `evalsql compare` or `evalsql run summary`.'
                || if(metric = 'exact_match', '', ' Only if 1 means that the positive class was predicted, pass --predictions.')
            when first_outside is not null then 'the score of case ' || first_outside
                || ' is not a probability from 0 to 1. Name the metric that is one with --metric.'
            when first_unlabelled is not null then 'case ' || first_unlabelled
                || ' has no expected label. Ingest the labels with --map expected=COLUMN.'
            when strange_label is not null then 'the label ' || quoted(strange_label)
                || ' is neither 1 nor 0. Name the positive class with --positive LABEL.'
            when lacks_positive then 'no case has the label ' || quoted({{ positive }}) || '.'
            when unscored > 0 and {{ missing }} = 'refuse' then counted(unscored, 'case') || ' unscored, such as '
                || first_unscored || '. Rerun them, or pass --missing drop or --missing zero.'
        end as problem
    from metrics
)

select
    'Cannot classify ' || subject || ': ' || problem as refusal,
    if(lacks_positive and first_outside is null and not is_correctness, {{ positive }}, null) as mistyped,
    labels as known,
    if(unscored > 0, subject || ' has ' || counted(unscored, 'case') || ' unscored; what has no score '
        || if({{ missing }} = 'zero', 'counts as 0.', 'is left out.'), null) as note
from judged

union all

select quoted({{ arm }}) || ' has no slice ' || quoted({{ slice }}) || '.', null, null, null
where not exists (from metrics)
order by refusal, note
