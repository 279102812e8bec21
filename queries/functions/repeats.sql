-- From a case's repeats to its score.

-- The chance that k tries, drawn from these repeats, all pass (Yao 2024). Null with fewer than k repeats.
create macro pass_all_k(passes, repeats, k) as case
    when repeats < k then null when passes < k then 0e0
    else list_product([(passes - _try) / (repeats - _try) for _try in range(k)]) end;

-- The chance that at least one of k tries passes (Chen 2021).
create macro pass_at_k(passes, repeats, k) as 1 - pass_all_k(repeats - passes, repeats, k);
