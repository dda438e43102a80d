{% import 'steps/bins.sql' as bins %}
{% import 'steps/dealing.sql' as dealing %}
{% from 'steps/numbers.sql' import narrowed %}
{% from 'steps/spans.sql' import changed %}

{% set may_sort = true %}
{% set measures, examine, rounds, order = bins.measures, bins.examine, bins.rounds, dealing.order %}
{% set may_refuse, ranks_every_row = true, true %}

{% macro wanted(q, spans) -%}
WITH
{{ bins.placed(q, spans) }}
{{ dealing.stretches(q, '(SELECT *, 1 AS direction, 0 AS quota FROM liftsql_placed) AS upward') }}
{%- endmacro %}

{% macro answer(q, spans) -%}
{% set passes = [] %}
{% for each in q.predictions %}
{% do passes.append('%s >= %s' % (each.value, narrowed(q.threshold, each.is_float))) %}
{% endfor %}
{% set flagged = 'CASE WHEN is_usable THEN %s END AS flagged' % pick('scored.model_id', passes) %}
{% if q.sorts_rows %}
{{ dealing.dealt_by_sort(q, flagged) }},
{% else %}
-- One row per row of the slice, skipped ones too.
liftsql_located AS NOT MATERIALIZED (
    {{ dealing.located(q, flagged, 'LEFT') }}
),
{{ dealing.dealt(q, 'liftsql_located') }},
{% endif %}
liftsql_answer AS (
    SELECT
        *,
        {{ bins.bin_label(q, 'k') }} AS bin,
        CASE WHEN is_usable AND k IS NULL THEN {{ changed | literal(q) }} END AS problem
    FROM liftsql_dealt
)
{%- endmacro %}
