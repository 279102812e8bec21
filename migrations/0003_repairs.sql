-- `_setting_patterns` is a temporary view of setting_patterns.toml, which evalsql makes before it runs a migration.

-- lm-eval before 0.4.3 names a file after the model's arguments. This comes first, since a note below quotes paths.
update sources
set path = left(path, -length(name)) || regexp_replace(stem, credential, '[secret]', 'g') || name[length(stem) + 1:]
from (
    select distinct path as written, parse_filename(path) as name, regexp_extract(name, '^(.*)\.jsonl', 1) as stem
    from sources
), _setting_patterns
where reader = 'lm-eval' and path = written and contains(stem, '__');

-- Identity -----------------------------------------------------------------------------------------------------------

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
    arg_max(direction, entry) as direction,
    coalesce(arg_max(dev_dataset, entry), 'dev') as dev_dataset,
    arg_max(holdout_dataset, entry) as holdout_dataset
from _ledger
where entry in (select max(entry) from _ledger group by subject) and not withdrawn
group by campaign;

create or replace view variants as
select
    campaign, variant_id, logged, parent, change, motivated_by, dev_score, kept, dev_se, dev_cases, arm,
    arg_max(metric, _ledger.entry) over settings as metric,
    coalesce(
        arg_max(direction, _ledger.entry) over settings,
        case when coalesce(arg_max(_ledger.metric, _ledger.entry) over settings, 'score') = 'score' then 'higher' end
    ) as direction,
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
    coalesce(
        arg_max(direction, _ledger.entry) over settings,
        case when coalesce(arg_max(_ledger.metric, _ledger.entry) over settings, 'score') = 'score' then 'higher' end
    ) as direction,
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

-- Texts --------------------------------------------------------------------------------------------------------------

-- With these, a comparison need not read long texts to tell whether an output changed, or how much memory they will take.
alter table _results add column output_key uhugeint;
alter table _results add column text_bytes integer;

update _results
set output_key = md5_number(strlen(output) || ':' || output),
    text_bytes = coalesce(strlen(input), 0) + coalesce(strlen(expected), 0) + coalesce(strlen(output), 0);

-- Origins ------------------------------------------------------------------------------------------------------------

-- What keeps runs apart from one ingest to the next. All three are null for a run that was stored without them.
-- The file that gave the task.
alter table _task_runs add column path varchar;
-- A digest of the model's settings. Only runs that agree in it share an arm unasked.
alter table _task_runs add column model_digest varchar;
-- The model's and the task's settings, from which arms.config is made.
alter table _task_runs add column knobs varchar;

-- Where the files lie that an arm was named after: a path less its extension, or a folder of shards.
-- Each is kept both in full and relative to the database, so that either may move.
create table _arm_places (
    arm varchar not null,
    place varchar not null
);

insert into _arm_places
select distinct arm, place
from (
    select
        arm,
        unnest([
            path,
            regexp_replace(path, '(?i)(-\d{5}-of-\d{5})?(\.(snappy|zstd|gz))?(\.[a-z]+)?(\.gz|\.zst)?$', ''),
            regexp_replace(path, '([/\\][^/\\]+=[^/\\]*)*[/\\][^/\\]*$', '')
        ]) as written,
    from sources
    where regexp_matches(path, '[/\\]')
), unnest([written, regexp_replace(written, '[^/\\]+=[^/\\]*[/\\]', '', 'g')]) as spellings(place)
where arm in (parse_filename(place), parse_filename(place, true));

-- True for what the user declared, false for what a harness said, and null where that was not recorded.
alter table _task_contracts add column by_user boolean;
update _task_contracts set by_user = true where field = 'direction';

-- The readers once gave these measures the wrong direction, or one where there is none.
create temp table _misread (series_key integer, direction varchar);
insert into _misread
select distinct series_key, case when reader = 'helm' then 'higher' when regexp_matches(metric, '^(unj|rbp)') then 'lower' end
from _task_contracts
join _series using (series_key)
join sources using (arm)
where field = 'direction' and (
    (reader, metric, value) = ('helm', 'edit_distance', 'lower')
    or (reader, value) = ('trec', 'higher')
        and regexp_full_match(metric, '(unj|rbp_resid)(_.+)?|num_(rel|ret)|Num(Q|Ret|Rel(\(.+\))?)')
);

delete from _task_contracts where field = 'direction' and series_key in (select series_key from _misread where direction is null);
update _task_contracts set value = direction, by_user = false
from _misread where field = 'direction' and _task_contracts.series_key = _misread.series_key;

delete from contracts
where field = 'direction' and (arm, dataset, metric) in (select (arm, dataset, metric) from _series semi join _misread using (series_key));
insert into contracts
select arm, dataset, metric, 'direction', direction from _series join _misread using (series_key) where direction is not null;

drop table _misread;

-- Secrets ------------------------------------------------------------------------------------------------------------

-- Harness knobs that were stored before those patterns and do not pass them, each by the SHA-256 of `name=JSON`.
create table _withheld_knobs (
    digest varchar not null,
    -- Not even its name or digest is shown.
    is_omitted boolean not null
);

-- What reports read in place of `arms`.
create view _shown_arms as
select arms.* replace (case when patch is null then config else json_merge_patch(config, patch) end as config)
from arms
left join (
    select arm, json_group_object(knob.key, case when not is_omitted then 'sha256:' || left(digest, 12) end) as patch
    from arms, json_each(config) as knob
    join _withheld_knobs on digest = sha256(knob.key || '=' || knob.value)
    group by arm
) using (arm);

create temp table _harness_arms (arm varchar);
insert into _harness_arms
select distinct arm from sources
where reader in ('every-eval-ever', 'helm', 'inspect', 'inspect-samples', 'lighteval', 'lm-eval', 'promptfoo', 'trec');

-- Each stored setting that is not plain. Lists and objects were stored as JSON text, and are judged by their leaves.
create temp table _unplain (is_knob boolean, name varchar, text varchar, digest varchar, is_omitted boolean, is_suspect boolean, kept varchar);
insert into _unplain
with stored as (
    select true as is_knob, knob.key as name, knob.value ->> '$' as text, sha256(knob.key || '=' || knob.value) as digest
    from arms, json_each(config) as knob
    where arm in (from _harness_arms)
    union
    select false, field, value, sha256(value)
    from _task_contracts
    where regexp_matches(field, '^control\.(.+\.)?(filter|scoring|grader|version|dataset_revision)$')
        and (task is not null and starts_with(field, 'control.' || task || '.'))
),

leaves as (
    select
        stored.*,
        name || regexp_replace(leaf.fullkey, '^\$|\[\d+\]|"', '', 'g') as dotted,
        trim(lower(regexp_replace(regexp_replace(dotted, '([a-z])([A-Z])', '\1_\2', 'g'), '[^A-Za-z0-9]+', '_', 'g')), '_') as snake,
        leaf.fullkey,
        coalesce(leaf.value ->> '$', '') as item
    from stored, json_tree(if(regexp_matches(text, '^[\[{]') and json_valid(text), text::json, to_json(text))) as leaf
    where leaf.type not in ('OBJECT', 'ARRAY') and not regexp_full_match(text, 'sha256:[0-9a-f]{12}')
),

judged as (
    select
        leaves.*,
        regexp_matches(dotted, credential) or regexp_matches(split_part(dotted, '.', -1), opaque) as has_secret_name,
        regexp_matches(snake, credential_name || '|' || likely_credential_name)
            and not regexp_full_match(snake || '=' || item, harmless) as is_credential,
        has_secret_name or is_credential or regexp_matches(item, credential)
            or regexp_matches(item, opaque) and not regexp_matches(snake, identifier_name) as is_suspect,
        regexp_full_match(snake || '=' || item, plain) as is_plain,
        regexp_replace(fullkey, credential, '[secret]', 'g') as masked_key,
        if(is_credential, '[secret]', regexp_replace(item, credential, '[secret]', 'g')) as masked_item
    from leaves, _setting_patterns
)

select
    is_knob, name, text, digest,
    bool_or(has_secret_name) or bool_and(is_credential) filter (where is_unplain) as is_omitted,
    bool_or(is_suspect or regexp_matches(item, '\?\w+=| HTTP/\d')) filter (where is_unplain) as is_suspect,
    case
        when bool_and(masked_key = fullkey and masked_item = item) then text
        when bool_and(fullkey = '$') then any_value(masked_item)
        else to_json(list([masked_key, masked_item] order by masked_key))::varchar
    end as kept
from (select *, is_suspect or not is_plain as is_unplain from judged)
group by is_knob, name, text, digest
having bool_or(is_unplain);

-- Nothing says whether a knob came from the harness or from `--into arms`. Where such a table may have been ingested,
-- only what looks like a secret is withheld, and only if a harness's reader could have written it.
insert into _withheld_knobs
select digest, is_omitted
from _unplain
where is_knob and (
    (select count(*) from sources where arm is null) <= (exists (from slice_costs))::int + (exists (from _slice_labels))::int
    or is_suspect and length(text) <= 200 and not regexp_matches(text, '\b[a-z][a-z0-9+]{0,15}://') and not regexp_matches(name, '(?i)(key|token|secret|password)$')
);

-- The contract values that give way to a digest below, as they were stored. Nothing prints these. A credential in one
-- is masked, and JSON that held one becomes a list of its leaves, each [path, value].
create table _withheld_contracts (
    series_key integer not null,
    task varchar,
    field varchar not null,
    value varchar not null
);

insert into _withheld_contracts
select series_key, task, field, kept
from _task_contracts
join _unplain on not is_knob and (field, value) = (name, text);

-- Refusals and audits quote contracts, and these must equal what the readers give now.
update _task_contracts set value = 'sha256:' || left(digest, 12)
from _unplain where not is_knob and (field, value) = (name, text);

update contracts set value = 'sha256:' || left(digest, 12)
from _unplain where not is_knob and (field, value) = (name, text);

-- An arm that was named after a command line or the model's arguments is named as the readers would name it now.
create temp table _renamed (old varchar, new varchar);
insert into _renamed
select arm, masked || coalesce(' #' || nullif(row_number() over (partition by masked order by arm <> masked, arm), 1), '')
from (select arm, if(arm in (from _harness_arms), regexp_replace(arm, credential, '[secret]', 'g'), arm) as masked from arms, _setting_patterns)
qualify arm <> masked;

update arms set arm = new from _renamed where arm = old;
update _series set arm = new from _renamed where arm = old;
update contracts set arm = new from _renamed where arm = old;
update _task_runs set arm = new from _renamed where arm = old;
update sources set arm = new from _renamed where arm = old;
update _arm_places set arm = new from _renamed where arm = old;
update _ledger set arm = new from _renamed where arm = old;
update arms set run_id = regexp_replace(run_id, credential, '[secret]', 'g') from _setting_patterns where regexp_matches(run_id, credential);
update _task_runs set run_id = regexp_replace(run_id, credential, '[secret]', 'g') from _setting_patterns where regexp_matches(run_id, credential);

drop table _harness_arms;
drop table _unplain;
drop table _renamed;

-- Totals -------------------------------------------------------------------------------------------------------------

-- Each figure that a harness reported for a task, a group of tasks or a whole run, and what the rows give for it.
create table _totals (
    arm varchar not null,
    dataset varchar not null,
    metric varchar not null,
    task varchar,
    task_group varchar,
    -- All the tasks that it covers.
    tasks varchar[] not null,
    -- A digest of the path of the file whose rows it covers. Null for a group whose tasks lie in several files.
    source varchar,
    -- How the harness makes it from the rows, as JSON.
    method varchar not null,
    tolerance double not null,
    reported double not null,
    reported_cases bigint,
    -- False for a figure that cannot be rebuilt.
    has_rows boolean not null,
    recount double,
    agrees boolean,
    problem varchar
);

-- What a reader said about a run, such as which metrics it left out.
create table _run_notes (
    arm varchar not null,
    dataset varchar not null,
    task varchar,
    note varchar not null
);
