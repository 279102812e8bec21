/*
help = "The share of each checkpoint's dev gain that showed on the holdout, with its interval and band."
guards = ["_transfer_guard"]
*/
select * from {{ ref('_transfers') }} order by campaign, position
