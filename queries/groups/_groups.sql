/*
help = "The groups of --by that each `raw` value puts a case in: one for each element of a list, a range for a number, and every combination for several keys. Exactly one `is_first`."
materialize = true
*/
{% set has_several = by.keys | length > 1 %}
with raws as materialized (
    select {{ 'label' if by else 'slice' }} as raw, count(*) as cases from {{ ref('_case_scores', cluster=none) }} where raw is not null group by raw
),

valued as (
    select *, if(bins > 0, elements(text), null) as elements, as_number(text) as number
    from (
        {% for key in by.keys or [{'name': by, 'bins': 0}] %}
        select raw, cases, {{ loop.index }} as place, {{ key.name }} as name, {{ key.bins }} as bins, {{ 'raw ->> %d' % loop.index0 if has_several else 'raw' }} as text
        from raws {{ '' if loop.last else 'union all' }}
        {% endfor %}
    )
    -- The first key is the whole of --by, in case a column has that very name.
    qualify (place = 1) = bool_or(place = 1 and text is not null) over ()
),

ranked as (
    select place, name, bins, number, sum(cases) over (partition by place order by number) as cases_so_far, cases,
        sum(cases) over (partition by place) as numbered_cases, max(number) over (partition by place) as highest
    from valued
    where number is not null and bins > 0
),

-- Each range holds about as many cases, and none is empty.
cuts as (
    select place, list(distinct cut) as cuts
    from (
        select place, least(min(number) filter (where cases_so_far * bins >= step * numbered_cases), max(number) filter (where number < highest)) as cut
        from (select *, unnest(range(1, bins)) as step from ranked)
        join (select place, sum(cases) as valued_cases, count(elements) as lists from valued where text is not null group by place) using (place)
        where _holds_amounts(name, numbered_cases, valued_cases) and lists = 0
        group by place, step
        having count(distinct number) > _few_numbers()
    )
    group by place
),

parts as (
    select raw, place, if(
        number is not null and cuts is not null,
        [{label: _range(name, number, cuts), condition: _range(name, number, cuts)}],
        [{label: _value, condition: term(name, '=', _value)} for _value in if(len(elements) > 0, elements, [text])]
    ) as choices
    from valued
    left join cuts using (place)
),

combined as (
    select raw, list_reduce(list(choices order by place), lambda so_far, choices: flatten([
        [{label: _one.condition || ' and ' || _other.condition, condition: _one.condition || ' and ' || _other.condition} for _other in choices]
        for _one in so_far
    ])) as choices
    from parts
    group by raw
)

select raw, unnest(choices, recursive := true), generate_subscripts(choices, 1) = 1 as is_first from combined
