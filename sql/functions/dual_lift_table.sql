{# A lift table whose score is the disagreement of two models. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/bins.sql' as bins %}
{% import 'steps/lift.sql' as lift %}
{% import 'steps/uncertainty.sql' as uncertainty %}
{% from 'steps/numbers.sql' import ratio, rounded, splitter, total %}
{% from 'steps/rows.sql' import amount %}

{% set examine, rounds = bins.examine, bins.rounds %}
{% set may_sort = true %}
{% set found, order, may_refuse = uncertainty.found, ['bin'], true %}

{#
What brings each model to the actual total, rounded so that the order of summing cannot move a row. A model
whose total is zero cannot be scaled.
#}
{% macro prelude(q) -%}
{% if q.rebase.on %}
{% set actual = total(q.w, amount(q, 'actual_value', q.actual_is_rate)) %}
SELECT
    {{ leading(q.segments) }}
    {% for each in q.predictions %}
    {{ total(q.w, amount(q, each.value, q.predicted_is_rate)) }} AS {{ each.id }}_total,
    {{ ratio(actual, each.id ~ '_total') }} AS {{ each.id }}_quotient,
    {{ rounded(each.id ~ '_quotient', splitter(40)) }} AS {{ each.id }}_factor,
    {% endfor %}
    count(*) AS prelude_rows
FROM liftsql_checked
WHERE {{ all_of('is_usable', q.rebase.on) }}
{{ group_by(q.segments) }}
{%- endif %}
{%- endmacro %}

{% macro scaled(q, input, value) -%}
{{ when(q.rebase.on, '%s * coalesce(%s_factor, 1)' % (value, input.id), value) }}
{%- endmacro %}

{% macro extra_columns(q) -%}
{% for model in q.models %}
{% set old, new = model.predicted, model.challenger %}
{% set quotient = '(%s)' % dialect.divide(q, new.score, old.score) %}
{# The actual total cancels out of a ratio, so it may be zero. #}
{% set rescale = '(%s)' % ratio(old.id ~ '_total', new.id ~ '_total') %}
{{ scaled(q, old, amount(q, old.value, q.predicted_is_rate)) }} AS old_{{ loop.index }},
{{ scaled(q, new, amount(q, new.value, q.predicted_is_rate)) }} AS new_{{ loop.index }},
{{ when(
    q.compare.is_in('ratio'),
    product(grouped(rounded(quotient, splitter(40))), q.rebase.on and when(q.rebase.on, 'coalesce(%s, 1)' % rounded(rescale, splitter(40)), '1') or none),
    '%s - %s' % (scaled(q, new, new.score), scaled(q, old, old.score)),
) }} AS {{ q.scores[loop.index0] }}{{ ',' if not loop.last }}
{% endfor %}
{%- endmacro %}

{% macro measures(q) -%}
{{ lift.measures(q, pick('scored.model_id', suffixed('old', q.models))) }}
{{ total(q.w, pick('scored.model_id', suffixed('new', q.models))) }} AS total_challenger,
{%- endmacro %}

{% macro wanted(q, spans) -%}
{{ uncertainty.wanted(q, spans, for_bias=false) }}
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ lift.answer(q, spans, for_bias=false) }}
{%- endmacro %}
