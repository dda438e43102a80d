{% import 'steps/bins.sql' as bins %}
{% import 'steps/lift.sql' as lift %}
{% import 'steps/uncertainty.sql' as uncertainty %}

{% set measures, examine, rounds = lift.measures, bins.examine, bins.rounds %}
{% set may_sort = true %}
{% set found, order, may_refuse, tries_shortcut = uncertainty.found, ['bin'], true, true %}

{% macro wanted(q, spans) -%}
{{ uncertainty.wanted(q, spans, for_bias=true) }}
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ lift.answer(q, spans, for_bias=true) }}
{%- endmacro %}
