/*
help = "Refuses arms that lack labels or a judge's scores beside them, and a choice of judge or dataset that is not clear."
*/
with labels as (
    select arm, dataset from _series where metric = {{ human }}
),

lacking as (
    select arm, dataset as labelled_on
    from (select unnest([{{ arm }}, {{ baseline }}, {{ candidate }}]::varchar[]) as arm)
    left join labels using (arm)
    anti join {{ ref('_labelled_arms') }} using (arm)
    where arm is not null
),

found as (
    select
        count(*) as pairs, list(distinct judge order by judge) as judges, list(distinct dataset order by dataset) as datasets,
        (select min(arm) from lacking where labelled_on is null) as unlabelled,
        (select min(arm) from lacking) as unjudged
    from {{ ref('_labelled_arms') }}
)

select case
    when {{ judge }} = {{ human }} then '--judge and --human name the same metric. Give the judge''s scores to one, and people''s labels to the other.'
    when {{ baseline }} = {{ candidate }} then 'The baseline and the candidate are the same arm. Name two.'
    when unlabelled is not null or not exists (from labels) then format(
        '{} labels in a metric called {}. If they are in another, name it with --human; the metrics are {}. '
        || 'To make some, fill in the sheet of `evalsql run label_sample`, and ingest it.',
        coalesce(quoted(unlabelled) || ' has no', 'There are no'), quoted({{ human }}),
        (select listed(list(distinct quoted(metric) order by quoted(metric)), 12) from _series))
    when unjudged is not null or pairs = 0 then format(
        'The labels{} are on the dataset {}, and no judge''s scores were found beside them{}. Labels need the arm and the dataset '
        || 'of the results that they are about: `evalsql run summary` shows both, and `ingest` takes --arm and --dataset.',
        coalesce(' of ' || quoted(unjudged), ''), (select listed(list(distinct quoted(dataset))) from labels where arm = coalesce(unjudged, arm)),
        concat(' in the metric ' || quoted({{ judge }}), ' on ' || quoted({{ dataset }})))
    when len(judges) > 1 then 'Say which metric is the judge''s with --judge: ' || listed([quoted(each) for each in judges], 12) || '.'
    {% if baseline %}
    when len(datasets) > 1 then 'There are labels on several datasets. Choose one with --dataset: ' || listed([quoted(each) for each in datasets], 12) || '.'
    {% endif %}
end as refusal
from found
