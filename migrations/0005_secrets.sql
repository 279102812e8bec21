-- What may be shown of a harness's settings. The readers take their patterns from this view too, so each must mean
-- the same to Python and to DuckDB. A name is matched in snake_case, with the names that it is nested under in front.
create view _setting_patterns as
select
    -- A setting is readable only if all of `name=value` matches this, and it holds no `credential` or `opaque` text.
    '(\w*_)?(' || concat_ws('|',
        -- Under any name: nothing, a switch, a separator, or a short or round number.
        '\w*=((?i:true|false|none|null|auto|default)|[\s.,:;|#-]{0,4}|-?\d{1,3}(\.\d+)?([eE][-+]?\d+)?'
            || '|\d\d?0{2,8}(\.0)?|1024|2048|4096|8192|16384|32768|65536|131072)',
        -- Another number could be a PIN, so its name must say what it counts.
        '((max|min|num|n|top)_\w+|tokens|toks|token_ids?|len|length|size|seed|limit|budget|steps?|samples|count|timeout'
            || '|ms|seconds|dims?|dimensions|window|ctx|context|k|version)=-?\d{1,10}(\.\d+)?',
        -- One of a few choices: bfloat16, EN_US, cuda:0.
        '(dtype|backend|method|mode|format|type|effort|verbosity|summary|quantization|device|device_map|implementation'
            || '|precision|strategy|language|lang|locale|split|subset|subject|topic|category|difficulty|level|region'
            || '|tier|reducer|aggregation|average|location|choice|tool_calls|batch_size|truncation|side)='
            || '([a-z]{1,16}(\d\d?[a-z]?)?|([A-Z][a-z]{1,15}){0,3}[A-Z]{0,5})'
            || '([-_.:/ ]([a-z]{1,12}(\d\d?([a-z]\d)?)?|\d{1,4}[a-z]{0,4}|[A-Z]{1,5})){0,4}',
        '(solver|scorer|function|fn|metric)=[\w./]+( > [\w./]+)*',
        '((model|pretrained|peft|delta|adapter|lora|checkpoint|tokenizer|gguf)(_name|_id|_(local_)?path|_file)?|deployment'
            || '|engine|provider|grader|judge|runid)=[\w.+-]+([/:]{1,2}[\w.+-]+)*(@[\w.-]*\d)?',
        '(url|endpoint|host|api_base)=(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+|[a-z0-9-]+:\d{2,5})(:\d{2,5})?',
        '(version|revision|branch)=([a-z0-9.+_-]+(/[\w.+-]+)*|[A-Z]?[\d.]+[\w+-]*|N/A)',
        '(sha|commit)=[0-9a-f]{7,64}',
        -- Markers around a prompt or an answer: <|im_end|>, [INST], "Question: ", or a word or two.
        '(tokens?|eos_string|until|stop|stop_seq(uence)?s?|stop_strings|prefix|suffix|delimiter|fallback)='
            || '(\W*[<\[][^\s=]{1,30}[>\]]\W*|\W{0,20}(([A-Z]?[a-z]{1,15}|[A-Z]{1,8})\b\W{0,8}){0,3})',
        '(regex|pattern|regexes_to_ignore)=[^\n]+'
    ) || ')' as plain,
    -- Letters and digits that alternate as no word does, or run on for too long.
    concat_ws('|',
        '\d[A-Za-z]+\d+[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]+\d+[A-Za-z]{2}',
        '[a-z][A-Z]+[a-z]{1,2}[A-Z]+(\d|[a-z]{1,2}[A-Z0-9])|[a-z]\d+[A-Z]+[a-z]{1,2}[A-Z0-9]',
        '[A-Z]\d+[a-z]{1,2}[A-Z]|[a-z][A-Z]+\d+[a-z]',
        '[A-Z]{8}\d\d|[A-Za-z]{12}\d\d|[A-Za-z0-9]{32}'
    ) as opaque,
    -- Names under which opaque text is expected.
    '(^|_)(u?u?ids?|guid|hash|digest|sha\d*|md5|checksum|commit|revision|version|fingerprint)$' as identifier_name,
    -- The rest recognises credentials, which are dropped and not even held as digests.
    '(api|access|auth|private|secret|session|subscription|licen[cs]e|refresh|hf)[-_]?(key|token)s?'
        || '|passw(or)?ds?|passphrase|passcode|credentials?|authorization|connection[-_]?string' as credential_word,
    '(^|_)(' || credential_word || '|secrets?|pwd|(db|user|admin|proxy)_pass|pin|otp)(_id|_?\d+)?$' as credential_name,
    '(^|_)(keys?|token|pass|pw|auth|bearer|cookies?|jwt|dsn)(_id|_?\d+)?$' as likely_credential_name,
    -- A `name=value` that is no credential, in spite of its name.
    '(\w*_)?(bos|eos|eot|pad|unk|sep|cls|mask|start|end|stop|prefix|suffix|think|max|min|num|per|first|answer|sort'
        || '|input|output|text|label|target|question|prompt|group|field|column|response)_(keys?|token|pass)(_id)?=[\s\S]*'
        || '|\w*token=<\S+>|\w+_token_id=\d{1,6}|\w*=(true|false)?' as harmless,
    concat_ws('|',
        '\b[\w.%+-]{1,64}:[^\s/@"]{1,200}@([\w-]+(\.[\w-]+)*(\.[a-z]{2,}|:\d+)|\d+(\.\d+){3}|localhost)\b',
        '://[^\s/@"]+@',
        '(?i:[?&][\w-]{0,30}(key|token|secret|sig|signature|code|auth|pass|pwd)=[^\s&"]+)',
        '(?i:(' || credential_word || '|_secret)(["'']?\s*[:=]\s*["'']?|__)((basic|bearer|token) )?[^\s,"''{$]+)',
        '(?i:["''](token|secret|auth|cookie)["'']\s*:\s*["''][^"'']+|\bcookie: \S+=[^\n]+)',
        '(?i:--[\w-]{0,30}(key|token|secret|pass|password|auth)[ =]\S+)',
        '\b[A-Z_]*_(KEY|TOKEN|SECRET|PASS)=\S+|\b(key|token)__[^\s,]+',
        '\bBearer [a-z]*[A-Z0-9_][\w.=-]{4,}',
        '\b((sk-|xai-|xox[bp]-|glpat-|AIza|AKIA)[\w-]{16,}|(hf|gsk|ghp)_[A-Za-z0-9]{16,}|eyJ[\w.-]{16,})'
    ) as credential;

-- Harness knobs that were stored before that rule and do not pass it, each by the SHA-256 of `name=JSON`.
create table _withheld_knobs (
    digest varchar not null,
    -- Not even its name or digest is shown.
    is_omitted boolean not null
);

-- What reports read in place of `arms`.
create view _shown_arms as
select arms.* replace (if(patch is null, config, json_merge_patch(config, patch)) as config)
from arms
left join (
    select arm, json_group_object(knob.key, if(is_omitted, null, 'sha256:' || left(digest, 12))) as patch
    from arms, json_each(config) as knob
    join _withheld_knobs on digest = sha256(knob.key || '=' || knob.value)
    group by arm
) using (arm);

create temp table _harness_arms (arm varchar);
insert into _harness_arms
select distinct arm from sources
where reader in ('every-eval-ever', 'helm', 'inspect', 'inspect-samples', 'lighteval', 'lm-eval', 'promptfoo', 'trec');

-- Each stored setting that is not plain. Lists and objects were stored as JSON text, and are judged by their leaves.
create temp table _unplain (is_knob boolean, name varchar, text varchar, digest varchar, is_omitted boolean, is_suspect boolean);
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
        regexp_full_match(snake || '=' || item, plain) as is_plain
    from leaves, _setting_patterns
)

select
    is_knob, name, text, digest,
    bool_or(has_secret_name) or bool_and(is_credential) as is_omitted,
    bool_or(is_suspect or regexp_matches(item, '\?\w+=| HTTP/\d')) as is_suspect
from judged
where judged.is_suspect or not is_plain
group by is_knob, name, text, digest;

-- Nothing says whether a knob came from the harness or from `--into arms`. Where such a table may have been ingested,
-- only what looks like a secret is withheld, and only if a harness's reader could have written it.
insert into _withheld_knobs
select digest, is_omitted
from _unplain
where is_knob and (
    (select count(*) from sources where arm is null) <= (exists (from slice_costs))::int + (exists (from _slice_labels))::int
    or is_suspect and length(text) <= 200 and not regexp_matches(text, '\b[a-z][a-z0-9+]{0,15}://') and not regexp_matches(name, '(?i)(key|token|secret|password)$')
);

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
