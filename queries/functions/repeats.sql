-- From a case's repeats to its score.

-- The chance that k tries, drawn from these repeats, all pass (Yao 2024). Null with fewer than k repeats.
create macro pass_all_k(passes, repeats, k) as case
    when repeats < k then null when passes < k then 0e0
    else list_product([(passes - _try) / (repeats - _try) for _try in range(k)]) end;

-- The chance that at least one of k tries passes (Chen 2021).
create macro pass_at_k(passes, repeats, k) as 1 - pass_all_k(repeats - passes, repeats, k);

-- The mean of a case's squared delta, when its repeats are dealt to the two arms at random. `squares` is the sum of
-- their squared deviations from the mean of them all.
create macro shuffled_square(one, other, squares) as squares * (one + other) / (one * other * (one + other - 1));

-- Likewise the mean of the delta's fourth power. It takes three repeats in all.
create macro shuffled_fourth_power(one, other, squares, fourth_powers) as pow((one + other) / (one * other), 4) * if(
    least(one, other) = 1, fourth_powers / (one + other),
    one * other * (((one + other) * (one + other + 1) - 6 * one * other) * fourth_powers
        + 3 * (one - 1) * (other - 1) * squares * squares)
    / ((one + other) * (one + other - 1) * (one + other - 2) * (one + other - 3))
);
