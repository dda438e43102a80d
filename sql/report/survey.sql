{% from 'dialect.sql' import is_nan %}

{# One row: what the report must know of the rows before it decides what to compute. #}
{% macro survey(q) -%}
SELECT
    {% if q.segments %}
    count(DISTINCT segment_1) + coalesce(max(CAST(segment_1 IS NULL AS INTEGER)), 0) AS selection_count,
    {% else %}
    1 AS selection_count,
    {% endif %}
    [{% for each in q.predictions %}bool_or({{ is_nan(q, each.value) }}), {% endfor %}] AS has_nan,
    bool_and(actual_value IN (0, 1)) FILTER (WHERE is_usable) AS is_zero_one,
    bool_and(actual_value IN (-1, 1)) FILTER (WHERE is_usable) AS is_signed
FROM liftsql_checked
{%- endmacro %}
