/*
help = "The sweep report's one page, as a nested row whose keys are fixed. Null is what was not measured."
guards = ["_unsound_report"]

[params]
baseline = { help = "The arm to compare against. Every delta is an arm minus the baseline." }
judge = { required = false, help = "What graded the answers: its model, prompt and sampling." }
not_tested = { type = "list", required = false, help = "What the sweep left out." }
reindex = { required = false, help = "What adopting the winner takes beyond serving it, such as `5.0 h, $9.07`, or `none`." }
*/
{% macro rounded(value) %}(round({{ value }}, decimals) + 0){% endmacro %}
{% macro digits(value) %}format('{:.6g}', {{ value }})::double{% endmacro %}
{% macro interval(of) %}if({{ of }}.ci_low is null, null, [{{ rounded(of ~ '.ci_low') }}, {{ rounded(of ~ '.ci_high') }}]){% endmacro %}
{% macro estimate(of) -%}
if({{ of }} is null, null, {delta: {{ rounded(of ~ '.delta') }}, ci95: {{ interval(of) }}, queries: {{ of }}.cases})
{%- endmacro %}
{#- JSON keeps each knob's type, and as a variant it reaches Python as values, keys sorted. The patch drops nulls. -#}
{% macro values_of(json) %}json_merge_patch('{}', {{ json }})::variant{% endmacro %}
{% set recipe -%}
json_object(
            'baseline', before.arm, 'dataset', outcome.dataset, 'metric', outcome.metric, 'slice', {{ slice }}, 'sweep', {{ sweep }},
            'arms', {{ arms }}, 'null_arm', {{ null_arm }}, 'reruns', {{ reruns }}, 'confirm', {{ confirm }},
            'reduce', {{ reduce }}, 'missing', {{ missing }}, 'match', {{ match }}, 'same_unit', nullif({{ same_unit }}, false),
            'threshold', {{ threshold.as_typed }}, 'step', {{ step.as_typed }}, 'method', {{ method }}, 'cluster', coalesce(outcome.cluster, 'none'),
            'power', {{ power }}, 'rule', {{ rule }}, 'effect', {{ effect.as_typed }}, 'adjust', {{ adjust }},
            'direction', direction, 'aggregate', nullif(outcome.aggregate, 'formula'), 'positive', {{ positive }},
            {% for field in ['formula', 'weigh', 'range', 'unscored', 'errors', 'controls'] %}
            '{{ field }}', {{ resolved.text(field) }},
            {% endfor %}
            'ignore_contract', {{ ignore_contract }}
        )
{%- endset %}
with measured as materialized (
    select series_key, median(latency_ms) as measured_latency
    from _results
    where series_key in (
        select series_key from {{ ref('_ranking') }}
        where (rank = 1 or is_baseline or arm in (select arm from {{ ref('cheapest', allow_unpriced=true) }}))
            and latency_ms is null and list_contains(usage, 'latency_ms')
    )
    group by series_key
),

splits as (
    select *, dataset || '@sha256:' || left(population, 16) as split
    from {{ ref('_splits') }}
    join {{ ref('_populations', using={'_requested': '_splits'}) }} using (series_key)
),

described as (
    select
        arm, rank, is_baseline, run_id, cost_per_1k,
        {{ values_of("nullif(config::varchar, '{}')") }} as config,
        coalesce(latency_ms, measured_latency) as latency
    from {{ ref('_ranking') }}
    left join measured using (series_key)
),

noise_floor as (
    -- Deltas from one baseline have the spread of the scores. A lone rerun is set beside the baseline itself.
    select
        if(count(*) = 1, abs(min(delta)) / sqrt(2), stddev_samp(delta order by candidate)) as sd,
        if(count(*) = 1, 2, nullif(count(*), 0)) as runs
    from (select unnest(reruns, recursive := true) from {{ ref('_conclusion') }})
    having bool_or(candidate <> {{ baseline }})
)

select
    (select if(count(distinct [sweep]) = 1, min(sweep), null) from {{ ref('_entrants') }} where not is_baseline) as sweep_id,
    outcome.metric,
    {{ judge }} as judge,
    {run_id: before.arm, config: before.config, score: {{ rounded('baseline_score') }}} as baseline,
    {
        run_id: outcome.arm, config: after.config, score: {{ rounded('outcome.score') }},
        delta: {{ rounded('outcome.delta') }}, relative_delta: {{ digits('relative_delta') }}, ci95: {{ interval('outcome') }},
        method: method, p_adjusted: {{ digits('outcome.p_adjusted') }},
        queries_better: improved, queries_worse: worsened, queries_tied: tied
    } as winner,
    (
        select {
            run_id: arm, config: config, score: {{ rounded('score') }}, cost_per_1k: {{ digits('cheapest.cost_per_1k') }},
            gap_to_winner: {{ rounded('gap_to_winner') }}, ci95: {{ interval('cheapest') }}, rule: rule, eligible: eligible,
            p50_latency_ms: {{ digits('latency') }}
        }
        from {{ ref('cheapest', allow_unpriced=true) }} as cheapest
        join described using (arm)
    ) as cheapest,
    {
        queries: outcome.cases,
        selection_split: selection.split,
        confirmation_split: confirming.split,
        selections_against: selection.selections,
        confirmation_reads: confirming.reads,
        confirmation_delta: {{ estimate('confirmation') }},
        noise_floor_sd: {{ rounded('noise_floor.sd') }},
        noise_floor_runs: noise_floor.runs,
        minimum_detectable_difference: {{ rounded('outcome.mde') }},
        null_arm_delta: {{ estimate('null_check') }},
        surface: {
            verdict: verdict, arms: surface.arms,
            {% for column in ['observed_sd', 'noise_sd', 'true_sd', 'mde'] %}
            {{ column }}: {{ rounded('surface.' ~ column) }},
            {% endfor %}
            p_value: {{ digits('surface.p_value') }}
        },
        direction: direction,
        movement_threshold: {{ digits('coalesce(threshold, 0)') }},
        queries_dropped: dropped,
        queries_zeroed: zeroed
    } as measurement,
    {
        p50_latency_ms: {baseline: {{ digits('before.latency') }}, winner: {{ digits('after.latency') }}},
        cost_per_1k: {baseline: {{ digits('before.cost_per_1k') }}, winner: {{ digits('after.cost_per_1k') }}},
        reindex: {{ reindex }}
    } as serving_impact,
    {{ values_of('outcome.searched') }} as searched,
    list_transform({{ not_tested }}, lambda item: trim(item)) as not_tested,
    conclusion,
    {
        evalsql_version: '{{ evalsql_version }}',
        harness_run_ids: {{ values_of('to_json({baseline: before.run_id, winner: after.run_id})') }},
        -- All that decides the numbers, which `evalsql verify --db` runs the report with again.
        parameters: {{ values_of(recipe) }}
    } as reproduce
from {{ ref('_conclusion') }} as outcome
cross join {{ ref('surface', allow_untested=true) }} as surface
join described as before on before.is_baseline
join described as after on after.rank = 1
join splits as selection on selection.is_selection
left join splits as confirming on not confirming.is_selection
left join noise_floor on true
