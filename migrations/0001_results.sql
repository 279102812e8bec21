-- Per-case results and what describes them. Names that start with an underscore are private.

-- The migrations that this database has had. Having this table is what makes a database evalsql's.
create table _evalsql_migrations (
    name varchar not null,
    applied_at timestamp not null
);

-- One row per (arm, dataset, metric), kept current by every write, so that a query can plan without a scan.
create table _series (
    series_key integer not null,
    arm varchar not null,
    dataset varchar not null,
    metric varchar not null,
    row_count bigint not null,
    -- False only when no case has more than one row.
    repeated boolean not null,
    -- Sum over rows of hash(hash(case_id, input_digest, expected, slice)). Series with equal fingerprints hold the
    -- same cases, so pairing them needs no per-case check. Unequal ones only mean that the checks run.
    fingerprint hugeint not null,
    -- The largest absolute score, or 0. Ties are judged relative to it.
    largest double not null,
    -- Some row has an input digest.
    has_inputs boolean not null,
    has_outputs boolean not null,
    -- Which of tokens_in, tokens_out, latency_ms and cost hold a value.
    usage varchar[] not null
);

-- Integer keys for case ids: pairing on them is twice as fast as on text.
create table _cases (
    case_key integer not null,
    case_id varchar not null
);

-- No primary key: it makes loading five times slower. Ingest checks (series_key, case_key, repeat) instead.
create table _results (
    series_key integer not null,
    case_key integer not null,
    case_id varchar not null,
    repeat integer not null,
    score double,
    slice varchar,
    input varchar,
    input_digest varchar,
    expected varchar,
    output varchar,
    error varchar,
    tokens_in bigint,
    tokens_out bigint,
    latency_ms double,
    cost double,
    meta json,
    -- The harness's task, which bounds what --replace drops.
    task varchar
);

-- Slice labels that override those in every arm. A null dataset means any dataset.
create table _slice_labels (
    dataset varchar,
    case_id varchar not null,
    slice varchar not null
);

create view _labelled_results as
select
    series.arm,
    series.dataset,
    series.metric,
    stored.* replace (coalesce(in_dataset.slice, anywhere.slice, stored.slice) as slice)
from _results as stored
join _series as series using (series_key)
left join _slice_labels as in_dataset on in_dataset.case_id = stored.case_id and in_dataset.dataset = series.dataset
left join _slice_labels as anywhere on anywhere.case_id = stored.case_id and anywhere.dataset is null;

create view results as
select
    arm, dataset, metric, score, case_id, repeat, slice, input, input_digest, expected, output, error,
    tokens_in, tokens_out, latency_ms, cost, meta
from _labelled_results;

-- One row per arm that has results or was described by `ingest --into arms`.
create table arms (
    arm varchar not null,
    sweep varchar,
    cost_per_1k double,
    latency_ms double,
    note varchar,
    -- A flat object of knob to value.
    config json,
    -- What the harness called this run, or when it started.
    run_id varchar
);

-- The declared fields of each contract: schema_version, definition, unit, aggregation, direction, control.NAME.
create table contracts (
    arm varchar not null,
    dataset varchar not null,
    metric varchar not null,
    field varchar not null,
    value varchar not null
);

-- What each harness task declared. `contracts` joins the values of a series' tasks, and --replace drops a task's own.
create table _task_contracts (
    series_key integer not null,
    task varchar,
    field varchar not null,
    value varchar not null
);

-- Which run of a harness gave each task of an arm. Another run of the same task is another arm.
create table _task_runs (
    arm varchar not null,
    dataset varchar not null,
    task varchar,
    run_id varchar not null
);

create table slice_costs (
    -- Null prices the cases that have no slice.
    slice varchar,
    cost double not null
);

create table sources (
    path varchar not null,
    digest varchar,
    ingested_at timestamp not null,
    reader varchar not null,
    arm varchar,
    row_count bigint not null
);
