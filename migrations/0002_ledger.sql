-- The eval-set ledger. Rows are only ever added: a correction is a later row about the same subject.
create table _ledger (
    entry integer not null,
    -- The entry that first logged this variant, checkpoint or read.
    subject integer not null,
    withdrawn boolean not null,
    -- The JSON object as it was written, unknown fields included. The columns below are read from it.
    line varchar not null,
    kind varchar not null,
    campaign varchar not null,
    -- Counts each kind within its campaign, from 1. A correction keeps its subject's number.
    number integer not null,
    logged date not null,
    variant_id varchar,
    parent varchar,
    change varchar,
    motivated_by varchar[],
    kept boolean,
    variants_since_last integer,
    dev_score double,
    dev_se double,
    dev_cases integer,
    scoring varchar,
    holdout_score double,
    holdout_se double,
    arm varchar,
    dataset varchar,
    purpose varchar,
    budget integer,
    note varchar,
    -- The campaign's settings when the row was written.
    metric varchar,
    direction varchar,
    dev_dataset varchar,
    holdout_dataset varchar
);

-- What the ledger says now: each subject's latest entry.
create view _standing_entries as
select *
from _ledger
where entry in (select max(entry) from _ledger group by subject) and not withdrawn;

create view _campaigns as
select
    campaign,
    arg_max(metric, entry) as metric,
    coalesce(arg_max(direction, entry), 'higher') as direction,
    coalesce(arg_max(dev_dataset, entry), 'dev') as dev_dataset,
    arg_max(holdout_dataset, entry) as holdout_dataset
from _standing_entries
group by campaign;

create view variants as
select
    campaign, variant_id, logged, parent, change, motivated_by, dev_score, kept, dev_se, dev_cases, arm,
    settings.metric, settings.direction, settings.dev_dataset, note, subject as entry
from _standing_entries
join _campaigns as settings using (campaign)
where kind = 'Variant';

create view checkpoints as
select
    campaign, number as checkpoint_id, logged, variants_since_last, dev_score, holdout_score, dev_se, holdout_se,
    dev_cases, arm, settings.metric, settings.direction, settings.dev_dataset, settings.holdout_dataset, budget, note,
    subject as entry
from _standing_entries
join _campaigns as settings using (campaign)
where kind = 'Checkpoint';

-- Every checkpoint is a read of its holdout.
create view reads as
select campaign, number as read_id, logged, dataset, purpose, arm, budget, note, subject as entry
from _standing_entries
where kind = 'Read'
union all
select campaign, null, logged, holdout_dataset, 'checkpoint', arm, budget, note, entry
from checkpoints;
