/*
help = "Whether the campaigns' noise can be left unmeasured, without a scan."
*/
select count(*) = 0 as no_arms from {{ ref('_campaign_grids') }} where arms > 1
