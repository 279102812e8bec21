create temp table _chosen_series as from store._series where arm in (from _chosen_arms);

create temp table _chosen_cases as
select distinct dataset as in_dataset, metric as in_metric, case_id as id, slice as in_slice
from store.results
where arm in (from _chosen_arms);

create temp table _chosen_knobs as
select sha256(knob.key || '=' || knob.value) from store.arms, json_each(config) as knob where arm in (from _chosen_arms);

-- Part of a campaign would give other ratios than the whole, so each goes whole or not at all.
create temp table _chosen_campaigns as
select campaign, bool_and(arm is null or arm in (from _chosen_arms)) as is_kept
from store._ledger
group by campaign;

create temp table _other_arms as
select arm from store.arms union select arm from store._series union select arm from store._ledger where arm is not null
except
from _chosen_arms;
