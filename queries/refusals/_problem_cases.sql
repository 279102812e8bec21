/*
help = "Stops on a case with a problem. evalsql itself also checks contracts and scales, and says what to do."
*/
select cases || ' cases ' || problem as refusal from {{ ref('tallies') }} join {{ ref('_comparisons') }} using (comparison)
where must_be_sound and {{ 'problem is not null' if missing == 'refuse' else "not regexp_matches(problem, '^(missing|unscored)')" }}
