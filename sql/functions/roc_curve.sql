{% import 'steps/candidates.sql' as candidates %}
{% import 'steps/curve.sql' as curve %}
{% import 'steps/optimum.sql' as optimum %}

{% set measures, examine, rounds = candidates.measures, curve.examine, optimum.rounds %}
{% set grid, order, may_refuse = curve.grid, ['threshold DESC'], true %}

{% macro answer(q, spans) -%}
{{ curve.answer(q, spans, with_rates=true) }}
{%- endmacro %}
