-- What a reviewer concluded about a case. A null dataset or metric means all of them. The latest note counts.
create table case_notes (
    case_id varchar not null,
    dataset varchar,
    metric varchar,
    status varchar not null check (status in ('known', 'bad-label', 'fixed')),
    note varchar not null,
    noted_at timestamp not null
);
