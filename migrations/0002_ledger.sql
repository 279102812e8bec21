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
    holdout_score double,
    holdout_se double,
    arm varchar,
    metric varchar,
    direction varchar,
    dev_dataset varchar,
    holdout_dataset varchar,
    dataset varchar,
    purpose varchar,
    note varchar
);

-- What the ledger says now: each subject's latest entry.
create view _standing_entries as
select *
from _ledger
where entry in (select max(entry) from _ledger group by subject) and not withdrawn;

create view variants as
select
    campaign, variant_id, logged, parent, change, motivated_by, dev_score, kept,
    dev_se, dev_cases, arm, metric, direction, coalesce(dev_dataset, 'dev') as dev_dataset, note, subject as entry
from _standing_entries
where kind = 'Variant';

create view checkpoints as
select
    campaign, number as checkpoint_id, logged, variants_since_last, dev_score, holdout_score, dev_se, holdout_se,
    dev_cases, arm, metric, direction, coalesce(dev_dataset, 'dev') as dev_dataset,
    coalesce(holdout_dataset, 'holdout') as holdout_dataset, note, subject as entry
from _standing_entries
where kind = 'Checkpoint';

-- Every checkpoint is a read of its holdout.
create view reads as
select campaign, number as read_id, logged, dataset, purpose, arm, note, subject as entry
from _standing_entries
where kind = 'Read'
union all
select campaign, null, logged, holdout_dataset, 'checkpoint', arm, note, entry
from checkpoints;
