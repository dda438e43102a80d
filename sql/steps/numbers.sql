{# Small pieces of arithmetic that several steps share. #}

{# The normal quantile of a two-sided 95% interval. #}
{% set z = '1.959963984540054e0' %}
{% set infinity = "CAST('inf' AS DOUBLE)" %}

{# A division by zero is NULL. #}
{% macro ratio(top, bottom) -%}
{{ grouped(top) }} / nullif({{ bottom }}, 0)
{%- endmacro %}

{# Keeps a share within [0, 1], and NULL as it is. #}
{% macro as_share(value) -%}
CASE WHEN {{ value }} < 0 THEN 0 WHEN {{ value }} > 1 THEN 1 ELSE {{ value }} END
{%- endmacro %}

{# Veltkamp's splitting: multiplying by 2^(53 - bits) + 1 and taking the excess away rounds to `bits` bits. #}
{% macro splitter(bits) -%}
{{ 2 ** (53 - bits) + 1 }}e0
{%- endmacro %}

{% macro rounded(value, by) -%}
{{ value }} * {{ by }} - ({{ value }} * {{ by }} - {{ value }})
{%- endmacro %}

{# The sum of a product whose absent factors are 1. #}
{% macro total() -%}
{% if varargs | select | list %}sum({{ product(*varargs) }}){% else %}CAST(count(*) AS DOUBLE){% endif %}
{%- endmacro %}

{# The sum of (x - mean)^2 from the sums of x^2, x and 1. Rounding must not make it negative. #}
{% macro scatter(squares, firsts, ones, mean) -%}
abs({{ squares }} - 2 * {{ mean }} * {{ firsts }} + {{ mean }} * {{ mean }} * {{ ones }})
{%- endmacro %}

{# Bessel's correction; NULL for a single row. #}
{% macro small_sample(row_count) -%}
CASE WHEN {{ row_count }} > 1 THEN {{ row_count }} / ({{ row_count }} - 1) END
{%- endmacro %}

{# A FLOAT column is compared as FLOAT, so that its 0.7 is flagged at 0.7. #}
{% macro narrowed(threshold, is_float) -%}
{{ when(is_float, 'coalesce(CAST(TRY_CAST(%s AS FLOAT) AS DOUBLE), %s)' % (threshold, threshold), threshold) }}
{%- endmacro %}

{#
How much of `size` (1 a row if none) ranks before a row's run of equal values: PREFIX_start. `run_end` then gives how
much ranks through it. Ranks are much quicker than sums, but need the partition's `row_count` afterwards.
#}
{% macro run_end(prefix, size, row_count) -%}
{{ prefix ~ '_through' if size else 'floor(%s_through * %s + 0.5e0)' % (prefix, grouped(row_count)) }}
{%- endmacro %}

{#
The caller's query, given the name of the rows' size or none, and a test for its WHERE. Where only the columns' types
tell whether rows have a size, both forms stand, and DuckDB drops the one whose test is false.
#}
{% macro by_size(has_size) -%}
{% if has_size is string %}
{{ caller('size', has_size) }}
UNION ALL
{{ caller(none, negate(has_size)) }}
{%- else %}
{{ caller('size' if has_size else none, true) }}
{%- endif %}
{%- endmacro %}

{% macro run_ends(prefix, partitioned, order, size) -%}
{% set window = words(partitioned, 'ORDER BY', order) %}
{% if size %}
sum({{ size }}) OVER ({{ window }}) AS {{ prefix }}_through,
{{ prefix }}_through - sum({{ size }}) OVER ({{ window }} RANGE CURRENT ROW) AS {{ prefix }}_start
{%- else %}
cume_dist() OVER ({{ window }}) AS {{ prefix }}_through,
CAST(rank() OVER ({{ window }}) - 1 AS DOUBLE) AS {{ prefix }}_start
{%- endif %}
{%- endmacro %}
