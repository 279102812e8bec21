/*
help = "What the cases that moved have in common: up to three conditions on their metadata, each tested against the other cases."
accepts = "delta"
guards = ["_unsearchable"]

[params]
fall_back = { type = "bool", help = "Past --max-candidates, search single columns instead of refusing." }
*/
select
    condition, cases, delta, rest_delta, p_adjusted,
    better_or_worse(delta - rest_delta, gain_sign) as versus_rest, overlap, t, candidates, dataset, metric, {{ resolved.scale }} as scale
from {{ ref('_finds') }}
join (select comparison, dataset, metric, gain_sign, unit, lowest, highest from pooled({{ ref('tallies', by=none) }})) using (comparison)
where is_found
order by comparison, position
