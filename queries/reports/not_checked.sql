/*
help = "What a comparison could not check, why, and what would enable each check."
*/
select checks."check", reason, command
from {{ ref('_evidence') }}
cross join lateral (
    values
        (1, 'noise floor', {{ null_arm }} is null,
            'no rerun of the baseline was named', '--null-arm RERUN'),
        (2, 'slices', one_slice and {{ slice }} is null and {{ by }} is null,
            'the cases are all in one slice', 'evalsql ingest LABELS.csv --into slices'),
        (3, 'cost', not can_weigh,
            if(has_costs, 'no cost is stored for ' || unpriced, 'no slice costs are stored'),
            if(has_costs, '--default-cost N', 'evalsql ingest COSTS.csv --into slice_costs')),
        (4, 'changed answers', not (is_binary and has_outputs and not repeated or is_expense),
            case when not has_outputs then 'outputs are not stored for both arms'
                when repeated then 'cases have several repeats' else 'the scores are graded' end,
            if(has_outputs, 'evalsql run review_queue', '--map output=COLUMN')),
        (5, 'same questions', not has_inputs or {{ match }} = 'id',
            'cases were matched by id alone', if(has_inputs, '--match input', '--map input=COLUMN')),
        (6, 'metric contract', not (has_contracts or is_expense),
            'none is declared for both arms', '--contract KEY=VALUE')
) as checks (position, "check", applies, reason, command)
where applies
order by position
