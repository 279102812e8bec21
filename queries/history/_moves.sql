/*
help = """
Moving sums (MOSUM) at several scales, paired by case. For each `run`, and each `width`: the delta from up to that
many runs before it to as many from it on, and its variance."""
materialize = true
*/
{% set widths = [1, 2, 4, 8, 16] %}
{% set is_clustered = has_rows(ref('_clustered_series')) %}
-- A score, scaled to lie from 0 to 1, is stored with 32 added. One sum of up to 16 then holds both their count and their total.
with sums_1 as (
    select
        series, coalesce(cluster, case_id) as draw, first_run, len(scores) as span, weight,
        list_resize([0e0], 16, 0) || [coalesce(32 + (_score - lowest) / if(spread > 0, spread, 1), 0) for _score in scores] || list_resize([0e0], 16, 0) as sum_1
    -- So few rows would get one thread, however long their lists.
    from ({% for part in range(4) %}from {{ ref('_case_histories') }} where hash(case_id) % 4 = {{ part }}{{ '' if loop.last else ' union all ' }}{% endfor %})
    join {{ ref('_history_series') }} using (dataset, metric)
    where scored > 1
),

{% for width in widths[1:] %}
sums_{{ width }} as (
    select *, list_transform(sum_{{ width // 2 }}, lambda _sum, _at: _sum + sum_{{ width // 2 }}[_at + {{ width // 2 }}]) as sum_{{ width }} from sums_{{ width // 2 }}
),

{% endfor %}
sides as (
    select
        series, draw, weight, unnest(range(first_run + 1, first_run + span)) as run
        {% for width in widths %}
        , unnest(sum_{{ width }}[{{ 18 - width }}:{{ 16 - width }} + span]) as before_{{ width }}, unnest(sum_{{ width }}[18:16 + span]) as after_{{ width }}
        {% endfor %}
    from sums_16
),

-- A case seen m times before and n times after has the weight w = mn / (m + n), and u is w times its change.
cases as (
    select
        series, draw, run
        {% for width in widths %}
        , floor(before_{{ width }} / 32) as m_{{ width }}, floor(after_{{ width }} / 32) as n_{{ width }}, weight / (m_{{ width }} + n_{{ width }} + 1e-300) as share_{{ width }},
        m_{{ width }} * n_{{ width }} * share_{{ width }} as w_{{ width }}, (m_{{ width }} * after_{{ width }} - n_{{ width }} * before_{{ width }}) * share_{{ width }} as u_{{ width }}
        {% endfor %}
    from sides
),

totals as (
    select series, run, [{% for width in widths %}{width: {{ width }}, w: fsum(w_{{ width }}), u: fsum(u_{{ width }}), squares: fsum(u_{{ width }} * u_{{ width }})}, {% endfor %}] as by_width
    {% if is_clustered %}
    from (select series, run, fsum(columns('^[uw]_[0-9]+$')) from cases group by series, run, draw)
    {% else %}
    from cases
    {% endif %}
    group by series, run
)

select series, run, width, w as weight, spread * u / w as delta, (spread / w) ^ 2 * squares as variance
from (select series, run, unnest(by_width, recursive := true) from totals)
join {{ ref('_history_series') }} using (series)
where width <= runs / 2 and w > 0
