-- This is the last table of ours whose name an analyst may have taken. Later ones start with _ or evalsql_.
select 'Your table case_notes is now called my_case_notes, since evalsql has one of that name.'
from duckdb_tables()
where database_name = current_database() and schema_name = 'main' and lower(table_name) = 'case_notes';

alter table if exists case_notes rename to my_case_notes;

-- What a reviewer concluded about a case. A null dataset or metric means all of them. The latest note counts.
create table case_notes (
    case_id varchar not null,
    dataset varchar,
    metric varchar,
    status varchar not null check (status in ('known', 'bad-label', 'fixed')),
    note varchar not null,
    noted_at timestamp not null
);

-- When an arm's run started, in UTC; what said so (given, harness, column, name or ingest); and the commit that ran.
alter table arms add column started_at timestamp;
alter table arms add column time_from varchar;
alter table arms add column "commit" varchar;

-- Arms that are stored already get the best that is known of them.
update arms set started_at = known.started_at, time_from = known.time_from, "commit" = known."commit"
from (
    with columns as (
        select arm, min(time) as first, max(time) as last, case when min(hash) = max(hash) then min(hash) end as "commit"
        from (
            select
                series_key,
                list_any_value(json_extract_string(meta,
                    ['started_at', 'run_date', 'run_time', 'run_at', 'timestamp', 'datetime', 'date', 'created_at', 'time'])) as time,
                list_any_value(json_extract_string(meta,
                    ['commit', 'git_sha', 'git_commit', 'commit_sha', 'commit_hash', 'commit_id', 'git_hash'])) as hash
            from _results
            where task is null and regexp_matches(meta, 'time|date|_at|commit|git_')
        )
        join _series using (series_key)
        group by arm
    ),

    texts as (
        select arm, 'harness' as source, run_id as text from _task_runs
        union all select arm, 'harness', run_id from arms
        union all select arm, 'column', unnest([first, last]) from columns
        union all select arm, 'name', case when arm in (select arm from _arm_places) then arm else regexp_extract(arm, '@(.*)', 1) end from arms
    ),

    times as (
        select arm, source, coalesce(
            case when regexp_matches(text, '^20\d\d-.*:.*(Z|[+-]\d\d(:?\d\d)?)$') then make_timestamp(epoch_us(try_cast(text as timestamptz))) end,
            case when regexp_matches(text, '^1\d{9}(\d{3}|\.\d+)?$') then make_timestamp(left(text, 10)::bigint * 1000000) end,
            try_strptime(part.year || part.month || part.day || part.hour || part.minute || rpad(part.second, 2, '0'), '%Y%m%d%H%M%S'),
            try_strptime(part.year || part.month || part.day, '%Y%m%d')
        ) as time
        from (
            select *, regexp_extract(text, '(?:^|[^0-9a-f])(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?:[T _-]?(\d\d)[-_:.]?(\d\d)[-_:.]?(\d\d)?)?(?:$|[^0-9a-f])',
                ['year', 'month', 'day', 'hour', 'minute', 'second']) as part
            from texts
        )
        union all select arm, 'ingest', ingested_at from sources where arm is not null
    ),

    found as (
        select
            arm,
            min(time) filter (where source = 'harness') as of_harness,
            -- A column whose times lie further apart dates the cases, and not the run.
            case when max(time) filter (where source in ('column', 'name')) - min(time) filter (where source in ('column', 'name')) <= interval 2 days
                then min(time) filter (where source = 'column') end as of_column,
            min(time) filter (where source = 'name') as of_name,
            min(time) filter (where source = 'ingest') as of_ingest
        from times
        group by arm
    )

    select
        arm, "commit", coalesce(of_harness, of_column, of_name, of_ingest) as started_at,
        case started_at when of_harness then 'harness' when of_column then 'column' when of_name then 'name' when of_ingest then 'ingest' end as time_from
    from found
    left join columns using (arm)
) as known
where known.arm = arms.arm;

-- What BI tools show. Each comment is one line, so that a store in memory can skip them.
comment on view results is 'One row for each arm, dataset, metric, case_id and repeat. To compare arms, average the repeats, then join on dataset, metric and case_id.';
comment on column results.arm is 'One run of one configuration. A run over time is NAME@RUN.';
comment on column results.dataset is 'The eval set or split.';
comment on column results.metric is 'What the score measures. A case has a row for each metric, so filter or group by it.';
comment on column results.score is 'As read. Null for an errored or unscored case. The contracts table says if the metric is not a plain mean.';
comment on column results.case_id is 'The case''s id within its dataset. Text: 007 is not 7.';
comment on column results.repeat is 'Which try at the case this is.';
comment on column results.slice is 'The case''s label: the one stored with --into slices, else the one in its file.';
comment on column results.input is 'The question.';
comment on column results.input_digest is 'Identifies the question, not the prompt.';
comment on column results.expected is 'The expected answer.';
comment on column results.output is 'The model''s answer.';
comment on column results.error is 'Why the call failed. By default evalsql takes a row with an error as unscored.';
comment on column results.tokens_in is 'Input tokens of the case and repeat. They recur on each of its metrics, so sum over one metric.';
comment on column results.tokens_out is 'Output tokens of the case and repeat. They recur on each of its metrics.';
comment on column results.latency_ms is 'Milliseconds that the case and repeat took. They recur on each of its metrics.';
comment on column results.cost is 'What the case and repeat cost to run. It recurs on each of its metrics.';
comment on column results.meta is 'The file''s other columns, as a JSON object.';

comment on table arms is 'One row for each arm that has results or was described.';
comment on column arms.arm is 'One run of one configuration. A run over time is NAME@RUN.';
comment on column arms.sweep is 'The sweep that the arm belongs to.';
comment on column arms.cost_per_1k is 'The cost of 1,000 cases, as given with --into arms.';
comment on column arms.latency_ms is 'The latency in milliseconds, as given with --into arms.';
comment on column arms.note is 'Free text.';
comment on column arms.config is 'A flat JSON object of knob to value.';
comment on column arms.run_id is 'What the harness called the run.';
comment on column arms.started_at is 'When the run started, in UTC.';
comment on column arms.time_from is 'What gave started_at: given, harness, column, name or ingest.';
comment on column arms."commit" is 'The commit that ran.';

comment on table contracts is 'One row for each declared field of an arm''s metric on a dataset. The project file can override these.';
comment on column contracts.arm is 'One run of one configuration. A run over time is NAME@RUN.';
comment on column contracts.dataset is 'The eval set or split.';
comment on column contracts.metric is 'The metric that the field defines.';
comment on column contracts.field is 'Such as direction, range, aggregate, formula, unit or control.NAME.';
comment on column contracts.value is 'The field''s value. Where tasks differ, their values are joined by a bar.';

comment on table slice_costs is 'One row for each slice whose errors have a price.';
comment on column slice_costs.slice is 'The slice. Null prices the cases that have none.';
comment on column slice_costs.cost is 'What one error costs there.';

comment on table sources is 'One row for each file and arm that an ingest added rows from. It also lists rows that were replaced since.';
comment on column sources.path is 'Where the file was.';
comment on column sources.digest is 'The file''s SHA-256. Null for a data frame.';
comment on column sources.ingested_at is 'When it was ingested, in UTC.';
comment on column sources.reader is 'The format that it was read as.';
comment on column sources.arm is 'The arm that got the rows. Null for costs, labels, arms and ledgers.';
comment on column sources.row_count is 'How many rows it added.';

comment on table case_notes is 'One row for each note on a case. The latest counts, and none changes a score.';
comment on column case_notes.case_id is 'The case.';
comment on column case_notes.dataset is 'The dataset that the note is for. Null means all.';
comment on column case_notes.metric is 'The metric that the note is for. Null means all.';
comment on column case_notes.status is 'known, bad-label or fixed.';
comment on column case_notes.note is 'What the reviewer concluded.';
comment on column case_notes.noted_at is 'When it was written, in UTC.';

comment on view variants is 'One row for each edit in the ledger, as corrected.';
comment on column variants.campaign is 'The line of tuning that this entry belongs to.';
comment on column variants.logged is 'The date of the entry.';
comment on column variants.arm is 'The stored arm that the entry is about, if any.';
comment on column variants.note is 'Free text.';
comment on column variants.entry is 'The order of logging, across all campaigns.';
comment on column variants.dev_score is 'The score on the set that is tuned against.';
comment on column variants.dev_se is 'The standard error of dev_score.';
comment on column variants.dev_cases is 'The size of the dev set.';
comment on column variants.metric is 'The campaign''s metric.';
comment on column variants.direction is 'Which way is better: higher or lower. Null if unknown.';
comment on column variants.dev_dataset is 'The set that is tuned against.';
comment on column variants.variant_id is 'Its id within the campaign.';
comment on column variants.parent is 'The variant that it was edited from.';
comment on column variants.change is 'What was edited.';
comment on column variants.motivated_by is 'The ids of the cases that were read before the edit.';
comment on column variants.kept is 'Whether the edit was kept.';

comment on view checkpoints is 'One row for each comparison of dev with holdout in the ledger, as corrected.';
comment on column checkpoints.campaign is 'The line of tuning that this entry belongs to.';
comment on column checkpoints.logged is 'The date of the entry.';
comment on column checkpoints.arm is 'The stored arm that the entry is about, if any.';
comment on column checkpoints.note is 'Free text.';
comment on column checkpoints.entry is 'The order of logging, across all campaigns.';
comment on column checkpoints.dev_score is 'The score on the set that is tuned against.';
comment on column checkpoints.dev_se is 'The standard error of dev_score.';
comment on column checkpoints.dev_cases is 'The size of the dev set.';
comment on column checkpoints.metric is 'The campaign''s metric.';
comment on column checkpoints.direction is 'Which way is better: higher or lower. Null if unknown.';
comment on column checkpoints.dev_dataset is 'The set that is tuned against.';
comment on column checkpoints.checkpoint_id is 'Its number within the campaign.';
comment on column checkpoints.variants_since_last is 'How many variants were tried since the last checkpoint.';
comment on column checkpoints.holdout_score is 'The score on the independent set.';
comment on column checkpoints.holdout_se is 'The standard error of holdout_score.';
comment on column checkpoints.holdout_dataset is 'The independent set.';
comment on column checkpoints.budget is 'How many reads the dataset can bear, if this entry says.';

comment on view reads is 'One row for each look at a dataset in the ledger, checkpoints included.';
comment on column reads.campaign is 'The line of tuning that this entry belongs to.';
comment on column reads.logged is 'The date of the entry.';
comment on column reads.arm is 'The stored arm that the entry is about, if any.';
comment on column reads.note is 'Free text.';
comment on column reads.entry is 'The order of logging, across all campaigns.';
comment on column reads.read_id is 'Its number within the campaign. Null for a checkpoint.';
comment on column reads.dataset is 'The dataset that was read.';
comment on column reads.purpose is 'selection, confirmation, release or checkpoint.';
comment on column reads.budget is 'How many reads the dataset can bear, if this entry says.';
