/*
help = "The noise in one variant's score, from each campaign's stored arms. It is known only for a mean of independent cases."
materialize = true
split = { list = "_campaign_arms", order = "campaign" }

[params]
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. `repeat` tests over whole repeats. Default: the metric's own; `none` turns that off." }
*/
select grid as campaign, cases, {{ 'noise_sd' if resolved.aggregate == 'mean' and not (cluster or resolved.over_repeats) else 'null::double' }} as noise_sd
from {{ ref('_noise', using={'_entrants': '_campaign_arms'}, missing='drop', slice=none) }}
where arms > 1
