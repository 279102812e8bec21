/*
help = "The arms that the sweep is said to hold, with or without results. Reruns of the baseline are not among them."

[params]
baseline = { required = false, help = "The arm to compare against." }
sweep = { required = false, help = "Only the arms of this sweep, as named by `ingest --into arms`. Default: every arm on the dataset." }
arms = { type = "list", required = false, names = "arm", help = "Only these arms." }
null_arm = { required = false, help = "A rerun of the baseline, which shows what moves when nothing changed. It is not ranked." }
reruns = { type = "list", required = false, names = "arm", help = "Reruns of the baseline, which are not ranked." }
*/
select distinct arm
from {{ 'arms' if sweep else '_series' }}
where (arm = {{ baseline }} or not list_contains(list_append({{ reruns }}, {{ null_arm }}), arm))
    {% if sweep %}
    and sweep = {{ sweep }}
    {% endif %}
    {% if arms %}
    and list_contains({{ arms }}, arm)
    {% endif %}
