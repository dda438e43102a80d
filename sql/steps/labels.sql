{# Reading the target: which label is the event, and which class a label names. #}
{% import 'dialect.sql' as dialect %}

{# Text matches regardless of letter case and outer spaces. #}
{% macro folded(q, value) -%}
lower(trim({{ dialect.text(q, value) }}))
{%- endmacro %}

{# A number or label as given. Python's CSV reader has made NA a NULL by now; a macro's has not. #}
{% macro present(q, value) -%}
{{ cases((q.is_macro and all_of('liftsql_is_csv', 'list_contains(%s, trim(%s))' % (missing_cells, dialect.text(q, value))), 'NULL'), otherwise=value) }}
{%- endmacro %}

{% macro spelled_number(q, value) -%}
CASE
    WHEN {{ folded(q, value) }} IN ('yes', 'y', 'true') THEN 1e0
    WHEN {{ folded(q, value) }} IN ('no', 'n', 'false') THEN 0e0
    ELSE {{ dialect.text_as_number(q, value) }}
END
{%- endmacro %}

{# The target as a number. With `positive` that is 1 or 0, but a blank, NaN and infinity stay, to be skipped or refused. #}
{% macro actual_number(q) -%}
{% set actual = q.actual.raw %}
{% set number = 'TRY_CAST(%s AS DOUBLE)' % actual %}
{% set label, event = "nullif(%s, '')" % folded(q, present(q, actual)), folded(q, q.positive) %}
{# Files of different types, read together, spell one label in several ways. #}
{% set matches_text %}
CASE
    {% for spellings in ("('1', '1.0', 'true', 'yes')", "('0', '0.0', 'false', 'no')") %}
    WHEN {{ event }} IN {{ spellings }} THEN CAST({{ label }} IN {{ spellings }} AS DOUBLE)
    {% endfor %}
    ELSE CAST({{ label }} = {{ event }} AS DOUBLE)
END
{%- endset %}
{% set matches_number %}
CASE
    WHEN {{ number }} = {{ spelled_number(q, q.positive) }} THEN 1e0
    WHEN {{ dialect.is_finite(q, number) }} THEN 0e0
    ELSE {{ number }}
END
{%- endset %}
{{ cases(
    (all_of(q.positive.given, q.actual.is_text), matches_text),
    (q.positive.given, matches_number),
    (q.actual.is_text, spelled_number(q, actual)),
    otherwise=number,
) }}
{%- endmacro %}

{# What a row's class is matched by. Whole numbers need not be spelled out first. #}
{% macro class_key(q) -%}
{{ q.actual.raw if q.actual.kind == 'integer' else 'lower(%s)' % class_name(q, present(q, q.actual.raw), q.actual.is_text) }}
{%- endmacro %}

{% macro is_of_class(q, key) -%}
CAST(label_key {{ 'IS NOT DISTINCT FROM TRY_CAST(%s AS BIGINT)' % key if q.actual.kind == 'integer' else '= ' ~ key }} AS DOUBLE)
{%- endmacro %}

{# A class as text, so that 2, 2.0 and '2' are one class. NULL for NULL, NaN and blank text. #}
{% macro class_name(q, value, is_text) -%}
{% set number = 'TRY_CAST(%s AS DOUBLE)' % value %}
{% set spelled = 'trim(%s)' % dialect.text(q, value) %}
{{ cases(
    (is_text, "nullif(%s, '')" % spelled),
    (dialect.is_nan(q, number), 'NULL'),
    ("%s LIKE '%%.%%' AND %s = %s" % (spelled, number, dialect.whole(q, number)), dialect.text(q, 'TRY_CAST(%s AS BIGINT)' % value)),
    otherwise=spelled,
) }}
{%- endmacro %}
