/*
help = "Whether every comparison would be refused."
*/
select count(*) = 0 as none_sound from {{ ref('_sound_tallies') }}
