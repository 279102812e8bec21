/*
help = "Up to three groups that moved unlike the rest, each sought among the cases that the earlier ones left. A row that is not `is_found` ends a search."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
{% macro cell_sums(cases) %}
    -- Each cell with itself, and with each other cell of the same case.
    select cell, other_cell, count(*) as cases, fsum(delta) as total, fsum(delta * delta) as squares
    from (
        select delta, cell, unnest(cells[place:if(depth = 2, -1, place)]) as other_cell
        from (select *, unnest(cells) as cell, generate_subscripts(cells, 1) as place from {{ cases }})
    )
    group by cell, other_cell
{% endmacro %}
with recursive conditions as materialized (
    select comparison, condition_number, name, unnest(cells) as cell from {{ ref('_conditions') }}
),

all_cell_sums as materialized ({{ cell_sums(ref('_case_cells')) }}),

finds as (
    select distinct comparison, 0 as position, true as is_found, null::varchar as condition, 0::bigint as cases, 0::bigint as overlap, 0e0 as delta,
        0e0 as rest_delta, 0e0 as t, 0e0 as p_adjusted, false as has_moved, null::bigint[] as candidates, []::integer[] as taken
    from {{ ref('_case_cells') }}

    union all (
        with earlier as (
            select * from finds where is_found and position < 3
        ),

        taken as materialized (
            select distinct unnest(taken) as case_number from earlier
        ),

        remaining as materialized (
            select comparison, case_number, delta from {{ ref('_case_cells') }} semi join earlier using (comparison) anti join taken using (case_number)
        ),

        whole as (
            select comparison, count(*) as all_cases, fsum(delta) as all_total, fsum(delta * delta) as all_squares,
                max(delta) - min(delta) <= tolerance(max(abs(delta))) as all_equal
            from remaining
            group by comparison
        ),

        -- Taking away the few cases that were found is quicker than counting the others again.
        cell_sums as (
            from all_cell_sums
            union all
            select cell, other_cell, -cases, -total, -squares
            from ({{ cell_sums('%s semi join taken using (case_number)' % ref('_case_cells')) | indent(12) }})
        ),

        sums as materialized (
            select one.comparison, least(one.condition_number, other.condition_number) as one, greatest(one.condition_number, other.condition_number) as other,
                if(one.name = other.name, 1, 2) as depth, sum(cases)::bigint as cases, fsum(total) as total, fsum(squares) as squares
            from cell_sums
            join conditions as one using (cell)
            join conditions as other on other.cell = other_cell
            where one.name <> other.name or (one.condition_number = other.condition_number and one.cell = other.cell)
            group by 1, 2, 3, 4
        ),

        candidates as materialized (
            select sums.*, all_cases, all_total, all_squares, df_against_rest(sums.cases, all_cases) as df,
                if(all_equal, 0, t_against_rest(sums.cases, sums.total, sums.squares, all_cases::double, all_total, all_squares)) as t
            from sums
            join whole using (comparison)
            join (select one, cases from sums where depth = 1) as first_parent on first_parent.one = sums.one
            join (select one, cases from sums where depth = 1) as second_parent on second_parent.one = sums.other
            where df is not null and (depth = 1 or sums.cases < least(first_parent.cases, second_parent.cases))
        ),

        -- Later rounds keep the first round's counts.
        counts as (
            select comparison, position, coalesce(candidates, counted) as candidates
            from (select comparison, [count(*) filter (where depth = 1), count(*) filter (where depth = 2)] as counted from candidates group by comparison)
            join earlier using (comparison)
        ),

        -- A p-value is costly, and a group with a smaller t and fewer degrees than another cannot have the smallest.
        contenders as materialized (
            select * from candidates where isfinite(t)
            qualify abs(t) >= (1 - 1e-9) * max(abs(t)) over (partition by comparison, depth order by df desc)
                and row_number() over (partition by comparison, depth, df order by round(abs(t), 8) desc, round(abs(total / cases), 12) desc, cases, one, other) = 1
        ),

        best as materialized (
            -- Webb's (2008) layers: each depth has an equal share of the chance of a false find.
            select *, candidates[depth] * if(candidates[2] > 0, 2, 1) as multiplier, t_p_value(t, df) * multiplier as bound
            from contenders
            join counts using (comparison)
            where candidates[depth] > 0
            -- The second key stands in for p-values too small for a double. A group and its complement tie, and the one that moved is named.
            qualify row_number() over (
                partition by comparison order by round(ln(bound + 1e-300), 6), round(df * ln(1 + t * t / df), 6) desc, round(abs(total / cases), 12) desc, cases, one, other
            ) = 1
        ),

        members as materialized (
            select comparison, case_number
            from (
                select best.comparison, depth, unnest(cells.cases) as case_number
                from best
                join conditions on conditions.comparison = best.comparison and condition_number in (one, other)
                join {{ ref('_cells') }} as cells using (cell)
            )
            group by comparison, case_number, depth
            having count(*) = depth
        )

        select
            comparison, position + 1, significant(bound, {{ confidence }}),
            (select string_agg(condition, ' and ' order by condition_number) from {{ ref('_conditions') }} where condition_number in (one, other)),
            cases, len(members) - cases, own_total / cases, rest_total / (all_cases - cases), t, least(1, bound),
            -- The same test of its own mean against zero. A group can differ from the rest by being the one that held.
            significant(multiplier * t_test(total / cases, sqrt(greatest(_variance(cases, total, squares), _variance(all_cases, all_total, all_squares)) / cases), cases), {{ confidence }}),
            best.candidates, taken || members
        from best
        join (select comparison, taken from earlier) using (comparison)
        join (select comparison, list(case_number) as members from members group by comparison) using (comparison)
        -- fsum gives the same totals in any order of rows.
        join (
            select comparison, fsum(delta) filter (where is_member) as own_total, fsum(delta) filter (where not is_member) as rest_total
            from (select *, case_number in (select case_number from members) as is_member from remaining)
            group by comparison
        ) using (comparison)
    )
)

select * exclude (taken) replace (list_sum(candidates)::bigint as candidates) from finds where position > 0
