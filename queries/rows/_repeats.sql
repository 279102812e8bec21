/*
help = "The stored rows of the arms that are compared: one for each case and repeat."
*/
{% set stored = '_labelled_results' if resolved.has_labels else '_results' %}
{% set keys = resolved.keys or '(select unnest([baseline_key, candidate_key]%s) from %s)' % (' || past_keys' if resolved.pools_runs else '', ref('_comparisons')) %}
{% if metric and resolved.is_usage %}
select * from (
    select metrics.series_key, stored.* exclude (series_key, score, error), if(is_usage, null, error) as error, case
        when not is_usage then score when metrics.metric = 'tokens_in' then tokens_in
        when metrics.metric = 'tokens_out' then tokens_out when metrics.metric = 'latency_ms' then latency_ms else cost
    end as score
    from (select * from {{ ref('_metrics', dataset=none) }} where series_key in {{ keys }}) as metrics
    join _series as beside on beside.arm = metrics.arm and beside.dataset = metrics.dataset
        and (is_usage or beside.metric = metrics.metric)
    join {{ stored }} as stored on stored.series_key = beside.series_key
) as beside_each_metric
-- Usage stands beside each metric's score, and counts once. A call that ended in an error took its time too.
qualify row_number() over (partition by series_key, case_key, repeat order by score desc nulls last) = 1
{% else %}
select * from {{ stored }} where series_key in {{ keys }}
{% endif %}
