{# The columns of a lift table, from its bins. #}
{% import 'steps/bins.sql' as bins %}
{% import 'steps/uncertainty.sql' as uncertainty %}
{% from 'steps/numbers.sql' import ratio, total %}

{# Without exposure the forecast is the score, and a sort need not carry both. #}
{% macro measures(q, forecast=none) -%}
{{ bins.measures(q) }}
{{ total(q.w, forecast or ('forecast' if q.e else 'score')) }} AS total_predicted,
{{ uncertainty.measures(q) }}
{%- endmacro %}

{% macro answer(q, spans, for_bias) -%}
{{ bins.binned(q, spans) }},
{{ uncertainty.overall(q, spans, for_bias) }},
liftsql_cumulated AS (
    SELECT
        binned.*,
        judged.*{{ ' EXCLUDE (%s)' % q.keys | join(', ') if q.keys }},
        sum(total_actual) OVER downward AS actual_from_top,
        sum(total_weight) OVER downward AS weight_from_top
    FROM liftsql_bins AS binned
    INNER JOIN liftsql_judged AS judged ON {{ same(q.keys, 'binned', 'judged') }}
    WINDOW downward AS ({{ words(partition(q.keys, 'binned'), 'ORDER BY k DESC ROWS UNBOUNDED PRECEDING') }})
),
liftsql_answer AS (
    SELECT
        *,
        {% if q.function.takes('challenger') %}
        {{ ratio('total_challenger', 'total_weight') }} AS mean_challenger,
        {% endif %}
        {{ ratio('total_weight', 'all_weight') }} AS weight_share,
        {{ ratio('mean_actual * all_weight', 'all_actual') }} AS lift,
        {{ ratio('actual_from_top', 'all_actual') }} AS cumulative_gain,
        {{ ratio('cumulative_gain * all_weight', 'weight_from_top') }} AS cumulative_lift
    FROM (
        {{ uncertainty.with_means(q, 'liftsql_cumulated') }}
    ) AS measured
)
{%- endmacro %}
