{# The Gini index needs every row's rank, so it sorts. The spans, one for each segment, give the totals. #}
{% import 'steps/lift.sql' as lift %}
{% import 'steps/uncertainty.sql' as uncertainty %}
{% from 'steps/numbers.sql' import by_size, ratio, run_end, run_ends, total %}

{% set measures, found, order, may_refuse, ranks_every_row = lift.measures, uncertainty.found, [], true, true %}

{% macro grid(q) %}{% endmacro %}

{% macro wanted(q, spans) -%}
{{ uncertainty.wanted(q, spans, for_bias=true) }}
{%- endmacro %}

{# One row per segment: the sum of the actuals, each times twice the midpoint of its run of weight. #}
{% macro leverage(q, rank_by, is_tied) -%}
{% call(size, applies) by_size(any_of(is_tied, q.weight.given, q.exposure.given)) %}
SELECT
    {{ leading(q.keys, 'ranked') }}
    sum(item_actual * (run_start + {{ run_end('run', size, 'all_rows') }})) AS leverage
FROM (
    SELECT
        *,
        {{ run_ends('run', partition(q.keys), 'rank_value ASC', size) }}
    FROM (
        SELECT
            {{ leading(q.keys) }}
            {{ rank_by }} AS rank_value,
            {{ (total if is_tied else product)(q.w, q.e) }} AS size,
            {{ (total if is_tied else product)(q.w, 'outcome') }} AS item_actual
        FROM liftsql_rows
        WHERE {{ all_of('is_usable', applies) }}
        {{ 'GROUP BY ALL' if is_tied }}
    ) AS items
) AS ranked
INNER JOIN liftsql_overall AS overall ON {{ same(q.keys, 'ranked', 'overall') }}
GROUP BY ALL
{%- endcall %}
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ uncertainty.overall(q, spans, for_bias=true) }},
liftsql_by_score AS (
    {{ leverage(q, 'score', q.is_tied) }}
),
liftsql_by_actual AS (
    {{ leverage(q, 'outcome / ' ~ q.e if q.e else 'outcome', true) }}
),
liftsql_ginis AS (
    SELECT
        summed.*,
        judged.*{{ ' EXCLUDE (%s)' % q.keys | join(', ') if q.keys }},
        {{ ratio('by_score.leverage', 'total_actual * total_weight') }} - 1 AS lorenz_gini,
        {{ ratio('by_actual.leverage', 'total_actual * total_weight') }} - 1 AS best_gini,
        -- With a constant target the best ranking scores zero, up to rounding.
        CASE WHEN abs(best_gini) > 1e-11 THEN lorenz_gini / best_gini END AS normalized_gini
    FROM {{ spans }} AS summed
    {% for other in ('judged', 'by_score', 'by_actual') %}
    INNER JOIN liftsql_{{ other }} AS {{ other }} ON {{ same(q.keys, 'summed', other) }}
    {% endfor %}
),
liftsql_answer AS (
    {{ uncertainty.with_means(q, 'liftsql_ginis') }}
)
{%- endmacro %}
