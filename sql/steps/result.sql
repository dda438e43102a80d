{# The function's answer, labelled and in order, with the count of skipped rows. #}

{% macro column(q, name) -%}
{% if name == 'class' and q.is_macro %}
(SELECT list(class_name ORDER BY class_id ASC) FROM liftsql_classes)[answer.class_id] AS "class"
{%- elif name == 'class' %}
{{ pick('answer.model_id', q.class_names) }} AS "class"
{%- else %}
answer."{{ name }}" AS {{ q.output_name(name) }}
{%- endif %}
{%- endmacro %}

{# A segment of nothing but skipped rows has no answer, yet shows with its count. #}
{% macro with_skipped(q) -%}
{% set keys = q.answer_keys %}
SELECT
    {% for key in keys %}
    coalesce(answer.{{ key }}, skipped.{{ key }}) AS {{ key }},
    {% endfor %}
    answer.*{{ ' EXCLUDE (%s)' % keys | join(', ') if keys }},
    {% if q.function.family == 'lift' %}
    coalesce({{ pick('skipped.model_id', suffixed('skipped.actual_skipped', q.class_keys or [none])) }}, 0e0) AS actual_skipped,
    {% endif %}
    CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
FROM liftsql_answer AS answer
FULL JOIN (
    SELECT * FROM liftsql_audit
    {% if 'model_id' in keys %}
    CROSS JOIN {{ numbered('model_id', q.models) }}
    {% endif %}
    {% if 'payoff_id' in keys %}
    CROSS JOIN {{ numbered('payoff_id', q.payoffs) }}
    {% endif %}
) AS skipped ON {{ same(keys, 'answer', 'skipped') }}
{%- endmacro %}

{# Raises `problem` unless it is NULL. In a WHERE clause, since an unused column is never computed. #}
{% macro guard(problem) -%}
CASE WHEN {{ problem }} IS NULL THEN TRUE ELSE error({{ problem }}) END
{%- endmacro %}

{% macro result(q, function) -%}
{% set by_row = q.function.returns_source_rows %}
{% set last = [] if by_row else ['rows_skipped'] + (['actual_skipped'] if q.function.family == 'lift' else []) %}
SELECT
    {% for name, id, values in q.labels %}
    {{ pick('answer.' ~ id, values) }} AS {{ q.output_name(name) }},
    {% endfor %}
    {% for key, name in q.named_segments %}
    answer.{{ key }} AS {{ name }},
    {% endfor %}
    {% if by_row %}
    unnest(answer.liftsql_row),
    {% endif %}
    {% for name in q.columns %}
    {{ column(q, name) }},
    {% endfor %}
    {% if q.columns_on_request %}
    COLUMNS(lambda name: name = 'rows_skipped' OR ({{ q.intervals.on }} AND name IN ({{ q.columns_on_request | map('literal', q) | join(', ') }}))),
    {% endif %}
    {% for name in last[1 if q.columns_on_request else 0:] %}
    {{ 'answer.' ~ name if q.has_audit else 'CAST(0 AS %s) AS %s' % ('BIGINT' if name == 'rows_skipped' else 'DOUBLE', name) }},
    {% endfor %}
    {% if q.is_macro %}
    answer.segment_1 AS segment,
    {% elif function.may_refuse is defined and not q.raises_problems %}
    answer.problem AS liftsql_problem,
    {% endif %}
{% if by_row or not q.has_audit %}
FROM liftsql_answer AS answer
{% else %}
FROM (
    {{ with_skipped(q) }}
) AS answer
{% endif %}
{% if function.may_refuse is defined and q.raises_problems %}
WHERE {{ guard('answer.problem') }}
{% endif %}
{% set may_repeat = by_row and q.shares_runs and not q.sorts_rows %}
{% for key in q.answer_keys + (['row_order'] if q.sorts_rows else function.order) %}
{{ 'ORDER BY' if loop.first else '   ' }} answer.{{ key }}{{ ' ASC' if not key.endswith(' DESC') }} NULLS LAST{{ ',' if not loop.last or may_repeat }}
{% endfor %}
{% if may_repeat %}
    {# Only in a shared run can equal rows differ in their bins. The shorter the key, the quicker the sort. #}
    CAST(answer.k AS SMALLINT) ASC NULLS LAST
{% endif %}
{%- endmacro %}
