/*
help = "Up to three groups that moved unlike the rest, each sought among the cases that the earlier ones left. A search ends with a row that is not `is_found`."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with recursive conditions as (
    select condition_number, name, unnest(cells) as cell from {{ ref('_conditions') }}
),

cases as materialized (
    select comparison, case_number, delta, depth, list_sort(list_distinct(cells)) as cells
    from {{ ref('_searched_rows') }}
    join (select comparison, depth from {{ ref('explain_scope') }} where depth > 0 and singles > 0) using (comparison)
    left join (
        select case_number, list(cell) as cells
        from (select cell, unnest(cases) as case_number from {{ ref('_cells') }} semi join conditions using (cell))
        group by case_number
    ) using (case_number)
    where is_first
),

finds as (
    select distinct comparison, 0 as position, true as is_found, null::varchar as condition, 0::bigint as cases, 0::bigint as overlap, 0e0 as delta,
        0e0 as rest_delta, 0e0 as t, 0e0 as p_adjusted, null::bigint[] as candidates, []::integer[] as taken
    from cases

    union all (
        with earlier as (
            select * from finds where is_found and position < 3
        ),

        remaining as materialized (
            select * from cases semi join earlier using (comparison) anti join (select unnest(taken) as case_number from earlier) using (case_number)
        ),

        whole as (
            select comparison, count(*) as all_cases, fsum(delta) as all_total, fsum(delta * delta) as all_squares from remaining group by comparison
        ),

        -- Each cell with itself, and with each later cell of the same case.
        cell_sums as materialized (
            select comparison, cell, other_cell, count(*) as cases, fsum(delta) as total, fsum(delta * delta) as squares
            from (
                select comparison, delta, cell, unnest(if(depth = 2, cells[place:], [cell])) as other_cell
                from (select *, unnest(cells) as cell, generate_subscripts(cells, 1) as place from remaining)
            )
            group by comparison, cell, other_cell
        ),

        sums as materialized (
            select comparison, one.condition_number as one, other.condition_number as other, if(one.name = other.name, 1, 2) as depth,
                sum(cases)::bigint as cases, fsum(total) as total, fsum(squares) as squares
            from cell_sums
            join conditions as one using (cell)
            join conditions as other on other.cell = other_cell
            where one.name <> other.name or (one.condition_number = other.condition_number and one.cell = other.cell)
            group by all
        ),

        candidates as materialized (
            select sums.*, whole.* exclude (comparison), df_against_rest(sums.cases, all_cases) as df,
                t_against_rest(sums.cases, sums.total, sums.squares, all_cases::double, all_total, all_squares) as t
            from sums
            join whole using (comparison)
            join (select one, cases from sums where depth = 1) as first_parent on first_parent.one = sums.one
            join (select one, cases from sums where depth = 1) as second_parent on second_parent.one = sums.other
            where df is not null and (depth = 1 or sums.cases < least(first_parent.cases, second_parent.cases))
        ),

        -- Later rounds keep the first round's counts.
        counts as (
            select comparison, position, taken, coalesce(candidates, counted) as candidates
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
            select *, t_p_value(t, df) * candidates[depth] * if(candidates[2] > 0, 2, 1) as bound
            from contenders
            join counts using (comparison)
            where candidates[depth] > 0
            -- The second key stands in for p-values too small for a double. A group and its complement tie, and the one that moved is named.
            qualify row_number() over (
                partition by comparison order by round(ln(bound + 1e-300), 6), round(df * ln(1 + t * t / df), 6) desc, round(abs(total / cases), 12) desc, cases, one, other
            ) = 1
        ),

        named as (
            select best.*, if(depth = 1, first.condition, first.condition || ' and ' || second.condition) as condition, (
                select list(case_number) from cases where list_has_any(cases.cells, first.cells) and list_has_any(cases.cells, second.cells)
            ) as members
            from best
            join {{ ref('_conditions') }} as first on first.condition_number = one
            join {{ ref('_conditions') }} as second on second.condition_number = other
        )

        select comparison, position + 1, significant(bound, {{ confidence }}), condition, cases, len(members) - cases, total / cases,
            (all_total - total) / (all_cases - cases), t, least(1, bound), candidates, taken || members
        from named
    )
)

select * exclude (taken) replace (list_sum(candidates)::bigint as candidates) from finds where position > 0
