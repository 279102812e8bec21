/*
help = "Each arm's latency, cost and tokens on each dataset. These are facts, not tests: compare one with --metric."
materialize = true

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
dataset = { required = false, help = "The dataset. Inferred if there is only one." }
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
-- Usage stands beside each metric's score, and counts once.
with calls as (
    select series.arm, series.dataset, max(latency_ms) as latency_ms, max(cost) as cost, max(tokens_in) as tokens_in, max(tokens_out) as tokens_out
    from {{ '_labelled_results' if slice else '_results' }} as stored
    join (
        select series_key, arm, dataset from _series
        where arm in ({{ baseline }}, {{ candidate }}) and dataset = coalesce({{ dataset }}, dataset)
    ) as series using (series_key)
    {% if slice %}
    where slice = {{ slice }}
    {% endif %}
    group by series.arm, series.dataset, case_key, repeat
)

select
    dataset, arm, count(*) as calls, quantile_disc(latency_ms, 0.5) as latency_p50, quantile_disc(latency_ms, 0.95) as latency_p95,
    favg(cost) as mean_cost, avg(tokens_in) as mean_tokens_in, avg(tokens_out) as mean_tokens_out
from calls
group by dataset, arm
order by dataset, arm <> {{ baseline }}
