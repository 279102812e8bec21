-- `_series` rested on DuckDB's hash(), which collides on ordinary ids, so that ingest could count rows and not store them.
alter table _series rename to _counted_series;

-- One row per (arm, dataset, metric), kept current by every write, so that a query can plan without a scan.
create table _series (
    series_key integer not null,
    arm varchar not null,
    dataset varchar not null,
    metric varchar not null,
    row_count bigint not null,
    -- Some case has more than one row.
    repeated boolean not null,
    -- The sum, in decimal, of each row's MD5 of (case_id, input_digest, expected, slice). Series with equal fingerprints
    -- hold the same cases, so pairing them needs no per-case check. Null, for files read in place, means unknown.
    fingerprint varchar,
    -- The largest absolute score, or 0. Ties are judged relative to it.
    largest double not null,
    -- Some row has an input digest.
    has_inputs boolean not null,
    has_outputs boolean not null,
    -- Which of tokens_in, tokens_out, latency_ms and cost hold a value.
    usage varchar[] not null,
    has_expected boolean not null,
    -- Every score that is not null is 0 or 1.
    is_binary boolean not null,
    -- Of the stored rows' long texts, which bounds how many rows are held in memory at a time.
    text_bytes bigint not null default 0
);

-- A series that lost every row stays, with its contract, for the ingest that restores them.
insert into _series
select
    series_key, arm, dataset, metric,
    count(case_key),
    count(distinct case_key) < count(case_key),
    coalesce(sum(md5_number(concat(
        strlen(case_id), ':', case_id, strlen(input_digest), ':', input_digest,
        strlen(expected), ':', expected, strlen(slice), ':', slice
    ))::bignum) filter (where case_key is not null)::varchar, '0'),
    coalesce(max(abs(score)), 0),
    count(input_digest) > 0,
    count(output) > 0,
    list_filter([
        if(count(tokens_in) > 0, 'tokens_in', null), if(count(tokens_out) > 0, 'tokens_out', null),
        if(count(latency_ms) > 0, 'latency_ms', null), if(count(cost) > 0, 'cost', null)
    ], lambda name: name is not null),
    count(expected) > 0,
    count(*) filter (where score not in (0, 1)) = 0,
    sum(
        coalesce(strlen(input), 0) + coalesce(strlen(input_digest), 0) + coalesce(strlen(expected), 0)
        + coalesce(strlen(output), 0) + coalesce(strlen(error), 0) + coalesce(strlen(meta), 0)
    )
from _counted_series
left join _results using (series_key)
group by series_key, arm, dataset, metric
order by series_key;

-- Adding to a series recounted it, which left only `sources` to show a loss. But that also lists what --replace dropped.
with arm_rows as (
    select arm, sum(_series.row_count) as stored, sum(counted.row_count) as counted
    from _series
    join (select series_key, row_count from _counted_series) as counted using (series_key)
    group by arm
),

ingests as (
    select *, sum(row_count) over (partition by arm order by ingested_at desc) as rows_since
    from sources
    join arm_rows using (arm)
),

suspects as (
    select
        arm, stored, counted,
        max(rows_since) as given,
        -- Older ingests than those that add up to the count were replaced.
        max(ingested_at) filter (where rows_since = counted) as whole_since
    from ingests
    group by arm, stored, counted
)

select concat(
    if(
        counted > stored,
        format('An earlier evalsql lost {:,} of the {:,} rows of arm ''{}''. To restore them', (counted - stored)::bigint, counted::bigint, arm),
        format('Arm ''{}'' holds {:,} of the {:,} rows that were ingested. Unless --replace dropped the rest, an earlier evalsql lost them. To restore them', arm, stored::bigint, given::bigint)
    ),
    ', ingest again, with the same options but no --replace: ',
    (select string_agg(distinct path, ', ' order by path) from sources where arm = suspects.arm and ingested_at >= coalesce(whole_since, ingested_at))
) as note
from suspects
where counted > stored or (given > stored and whole_since is null)
order by arm;

-- Where an arm has one source, it is known which one gave fewer rows.
update sources
set row_count = stored
from (select arm, sum(row_count) as stored from _series group by arm) as arm_rows
where sources.arm = arm_rows.arm and row_count > stored and sources.arm in (select arm from sources group by arm having count(*) = 1);

drop table _counted_series;

-- EXPORT DATABASE lists views by name, and IMPORT fails on one that reads a later one. So these read only tables, or
-- `checkpoints`, which comes before `reads`.
create or replace view results as
select
    arm, series.dataset, metric, score, stored.case_id, repeat,
    coalesce(in_dataset.slice, anywhere.slice, stored.slice) as slice,
    input, input_digest, expected, output, error, tokens_in, tokens_out, latency_ms, cost, meta
from _results as stored
join _series as series using (series_key)
left join _slice_labels as in_dataset on in_dataset.case_id = stored.case_id and in_dataset.dataset = series.dataset
left join _slice_labels as anywhere on anywhere.case_id = stored.case_id and anywhere.dataset is null;

create or replace view _campaigns as
select
    campaign,
    arg_max(metric, entry) as metric,
    coalesce(arg_max(direction, entry), 'higher') as direction,
    coalesce(arg_max(dev_dataset, entry), 'dev') as dev_dataset,
    arg_max(holdout_dataset, entry) as holdout_dataset
from _ledger
where entry in (select max(entry) from _ledger group by subject) and not withdrawn
group by campaign;

create or replace view variants as
select
    campaign, variant_id, logged, parent, change, motivated_by, dev_score, kept, dev_se, dev_cases, arm,
    arg_max(metric, _ledger.entry) over settings as metric,
    coalesce(arg_max(direction, _ledger.entry) over settings, 'higher') as direction,
    coalesce(arg_max(dev_dataset, _ledger.entry) over settings, 'dev') as dev_dataset,
    note, subject as entry
from _ledger
where _ledger.entry in (select max(entry) from _ledger group by subject) and not withdrawn
window settings as (partition by campaign)
qualify kind = 'Variant';

create or replace view checkpoints as
select
    campaign, number as checkpoint_id, logged, variants_since_last, dev_score, holdout_score, dev_se, holdout_se,
    dev_cases, arm,
    arg_max(metric, _ledger.entry) over settings as metric,
    coalesce(arg_max(direction, _ledger.entry) over settings, 'higher') as direction,
    coalesce(arg_max(dev_dataset, _ledger.entry) over settings, 'dev') as dev_dataset,
    arg_max(holdout_dataset, _ledger.entry) over settings as holdout_dataset,
    budget, note, subject as entry
from _ledger
where _ledger.entry in (select max(entry) from _ledger group by subject) and not withdrawn
window settings as (partition by campaign)
qualify kind = 'Checkpoint';

-- Every checkpoint is a read of its holdout.
create or replace view reads as
select campaign, number as read_id, logged, dataset, purpose, arm, budget, note, subject as entry
from _ledger
where _ledger.entry in (select max(entry) from _ledger group by subject) and not withdrawn and kind = 'Read'
union all
select campaign, null, logged, holdout_dataset, 'checkpoint', arm, budget, note, entry
from checkpoints;
