{# All that the steps which touch rows must spell differently for DuckDB and for Spark. #}

{% macro text(q, value) -%}
CAST({{ value }} AS {{ 'STRING' if q.on_spark else 'VARCHAR' }})
{%- endmacro %}

{# A value for an error message. #}
{% macro shown(q, value) -%}
left({{ "replace(%s, 'Infinity', 'inf')" % text(q, value) if q.on_spark else text(q, value) }}, 80)
{%- endmacro %}

{# Java would read '5d' and '5f' as 5. #}
{% macro text_as_number(q, value) -%}
{% set spelled = text(q, value) %}
TRY_CAST({{ "regexp_replace(%s, '([0-9.])[dDfF]', '$1?')" % spelled if q.on_spark else spelled }} AS DOUBLE)
{%- endmacro %}

{# Both engines sort NaN above infinity, so the comparison is false for it. #}
{% macro is_finite(q, value) -%}
{% if q.on_spark %}abs({{ value }}) < CAST('inf' AS DOUBLE){% else %}isfinite({{ value }}){% endif %}
{%- endmacro %}

{# For rows that are set aside anyway, where ANSI Spark would fail on a zero divisor. #}
{% macro divide(q, top, bottom) -%}
{% if q.on_spark %}try_divide({{ top }}, {{ bottom }}){% else %}{{ top }} / {{ bottom }}{% endif %}
{%- endmacro %}

{# Whole numbers that never decrease with `value`. Spark's floor gives a BIGINT, and fails beyond its range. #}
{% macro whole(q, value) -%}
{{ 'rint' if q.on_spark else 'floor' }}({{ value }})
{%- endmacro %}

{% macro nearest_whole(q, value) -%}
{{ whole(q, value if q.on_spark else value ~ ' + 0.5e0') }}
{%- endmacro %}

{# A bucket below 250. DuckDB groups by one byte without hashing. #}
{% macro byte(q, value) -%}
TRY_CAST({{ value }} AS {{ 'INTEGER' if q.on_spark else 'UTINYINT' }})
{%- endmacro %}

{# One row for each whole number between `ends`. #}
{% macro each_between(q, ends) -%}
{{ 'explode(sequence' if q.on_spark else 'unnest(generate_series' }}({{ ends }}))
{%- endmacro %}

{# DuckDB answers isnan() from Parquet statistics, which many writers keep NaN out of. #}
{% macro is_nan(q, value) -%}
{% if q.on_spark %}isnan({{ value }}){% else %}NOT (isfinite({{ value }}) OR isinf({{ value }})){% endif %}
{%- endmacro %}

{% macro inlined(q) -%}
{{ 'AS' if q.on_spark else 'AS NOT MATERIALIZED' }}
{%- endmacro %}

{% macro whole_row(q, relation) -%}
{% if q.on_spark %}struct({{ relation }}.*){% else %}{{ relation }}{% endif %}
{%- endmacro %}

{# 63 bits, so that it can be negated. Spark hashes no maps, but does hash their JSON. #}
{% macro row_hash(q, row) -%}
{% if q.on_spark %}shiftright(xxhash64(to_json({{ row }})), 1){% else %}CAST(hash({{ row }}) >> 1 AS BIGINT){% endif %}
{%- endmacro %}

{#
The same rows, which DuckDB then expects to be few. Within one statement its guesses can pass the size of the source,
and a join would hold the source in memory instead.
#}
{% macro small(query) -%}
SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
    {{ query }}
) AS liftsql_few
{%- endmacro %}

{# Marks the small side of a join with the rows, so that Spark does not shuffle them. #}
{% macro broadcast(q, relation) -%}
{% if q.on_spark %} /*+ BROADCAST({{ relation }}) */{% endif %}
{%- endmacro %}
