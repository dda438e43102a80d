{# A few thresholds are themselves the buckets, and one scan does. For many, the spans that hold one are opened. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/candidates.sql' as candidates %}
{% from 'steps/numbers.sql' import narrowed %}
{% from 'steps/rates.sql' import rate_columns %}

{% set measures, rounds, order, may_refuse = candidates.measures, [none], ['place'], true %}

{% macro is_short(q) -%}
{{ ('len(%s) = 1' % q.threshold if q.is_macro else q.threshold.value | length <= 12) | sql }}
{%- endmacro %}

{% macro grid(q) -%}
{{ 'sample' if is_short(q) != 'TRUE' }}
{%- endmacro %}

{% macro bucket(q) -%}
{% set passed %}
{% for each in (['(%s)[1]' % q.threshold] if q.is_macro else q.threshold.value | map('literal', q)) %}
CAST(score >= {{ narrowed(each, pick('model_id', q.score_is_float)) }} AS INTEGER){{ ' +' if not loop.last }}
{% endfor %}
{% endset %}
{{ when(is_short(q), dialect.byte(q, passed | trim), 'cell' if q.grid else '0e0') }}
{%- endmacro %}

{# One row per threshold and model: the threshold as given, and as that model's scores are compared with it. #}
{% macro thresholds(q) -%}
liftsql_thresholds AS (
    SELECT
        {{ leading(q.model_keys) }}
        place,
        shown,
        {{ narrowed('shown', pick('model_id', q.score_is_float)) }} AS cutoff
    FROM (SELECT unnest(list) AS shown, unnest(generate_series(1, len(list))) AS place FROM (SELECT {{ q.threshold }} AS list)) AS given
    {{ 'CROSS JOIN liftsql_bounds' if q.is_chained }}
    {{ 'CROSS JOIN ' ~ numbered('model_id', q.scores) if q.model_keys }}
)
{%- endmacro %}

{% macro examine(q, spans) -%}
{{ thresholds(q) }},
liftsql_examined AS (
    SELECT held.*, TRUE AS must_open
    FROM {{ spans }} AS held
    SEMI JOIN liftsql_thresholds AS wanted
        ON {{ same(q.model_keys, 'held', 'wanted') }} AND cutoff > score_min AND cutoff <= score_max
)
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ thresholds(q) }},
{{ candidates.candidates(q, spans, ['matrix'], 'liftsql_thresholds') }},
liftsql_answer AS (
    SELECT
        {{ leading(q.payoff_keys) }}
        {{ candidates.threshold_columns('shown', candidates.priced(q, 'total_profit')) }}
        {{ rate_columns('shown') }}
        CASE {{ candidates.overflows('total_profit') }} END AS problem,
        place
    FROM liftsql_candidates
    WHERE place IS NOT NULL
)
{%- endmacro %}
