{# Every row's rank against the other class, which AUC, average precision, KS and DeLong's variance are sums of. #}
{% from 'steps/numbers.sql' import by_size, ratio, run_end, run_ends, scatter, small_sample, total %}

{#
`relation` has `keys`, `scores`, outcome and the weight. Without intervals only the events' ranks are needed, so
the second sort, which ranks each class by itself, leaves the other rows out. `also` are more sums for liftsql_sides.
If its rows are spans' classes instead, each has its weight in the column `copies`.
#}
{% macro ranks(q, relation, keys, scores, also='', copies=none) -%}
{% set is_grouped = q.is_tied or copies is not none %}
-- One row per row or, where scores repeat, per score and class.
liftsql_items AS {{ 'MATERIALIZED' if is_grouped else 'NOT MATERIALIZED' }} (
    SELECT
        {{ leading(keys + scores + ['outcome']) }}
        {% if is_grouped %}
        {{ total(copies or q.w) }} AS size,
        {{ total(copies) if copies else total(q.w, q.w) }} AS size_2,
        {{ total(copies) }} AS item_rows
        {% else %}
        {{ q.weight.raw ~ ',' if q.weight.given is string }}
        {{ product(q.w) }} AS size
        {% endif %}
    FROM {{ relation }}
    {{ 'GROUP BY ALL' if is_grouped }}
),
liftsql_sides AS (
    SELECT
        {{ leading(keys) }}
        {{ also }}
        sum(size * outcome) AS all_positives,
        sum(size * (1 - outcome)) AS all_negatives
    FROM liftsql_items
    {{ group_by(keys) }}
),
-- A row's placement is the share of the other class that it is ranked rightly against; ties count half.
liftsql_placed AS (
    {% call(size, applies) by_size(any_of(is_grouped, q.weight.given)) %}
    SELECT
        {{ leading(keys + ['outcome'], 'ranked') }}
        {# Whatever is a column goes through both sorts, so constants are made afterwards. #}
        {{ size or '1e0' }} AS size,
        {{ 'size_2, item_rows' if is_grouped else product(size, size) ~ ' AS size_2, 1e0 AS item_rows' }},
        {% for score in scores %}
        own_{{ score }}_start,
        {{ run_end('all_' ~ score, size, 'all_positives + all_negatives') }} AS all_{{ score }}_end,
        {{ run_end('own_' ~ score, size, 'CASE WHEN outcome = 1 THEN all_positives ELSE all_negatives END') }} AS own_{{ score }}_end,
        all_{{ score }}_start - own_{{ score }}_start AS other_{{ score }}_start,
        all_{{ score }}_end - own_{{ score }}_end AS other_{{ score }}_end,
        (other_{{ score }}_start + other_{{ score }}_end) / 2 AS other_{{ score }},
        CASE
            WHEN outcome = 1 THEN 1 - {{ ratio('other_' ~ score, 'all_negatives') }}
            ELSE {{ ratio('other_' ~ score, 'all_positives') }}
        END AS {{ score }}_placement,
        {% endfor %}
        all_positives,
        all_negatives
    FROM (
        SELECT
            *,
            {% for score in scores %}
            {{ run_ends('own_' ~ score, partition(keys + (['outcome'] if q.intervals.on else [])), score ~ ' DESC', size) }},
            {% endfor %}
        FROM (
            SELECT
                *,
                {% for score in scores %}
                {{ run_ends('all_' ~ score, partition(keys), score ~ ' DESC', size) }},
                {% endfor %}
            FROM liftsql_items
            {{ 'WHERE ' ~ applies if applies is string }}
        ) AS among_all
        WHERE {{ any_of('outcome = 1', q.intervals.on) | sql }}
    ) AS ranked
    INNER JOIN liftsql_sides AS sides ON {{ same(keys, 'ranked', 'sides') }}
    {%- endcall %}

)
{%- endmacro %}

{# The events' weighted mean of `value`. #}
{% macro event_mean(value) -%}
{{ ratio('sum(size * %s) FILTER (WHERE outcome = 1)' % value, 'sum(size) FILTER (WHERE outcome = 1)') }}
{%- endmacro %}

{# DeLong's variance of the mean of `placement`, with weights as sampling weights. #}
{% macro variance(placement, mean) -%}
{% for class in (1, 0) %}
{% set only = 'FILTER (WHERE outcome = %d)' % class %}
{{ scatter('sum(size_2 * pow(%s, 2)) %s' % (placement, only), 'sum(size_2 * %s) %s' % (placement, only), 'sum(size_2) ' ~ only, mean) }}
* {{ small_sample('sum(item_rows) ' ~ only) }}
/ nullif(pow(sum(size) {{ only }}, 2), 0){{ ' +' if not loop.last }}
{% endfor %}
{%- endmacro %}
