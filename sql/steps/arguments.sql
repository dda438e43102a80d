{# What is wrong with a macro's arguments, or NULL. The rules come from the catalog, as Python's do. #}

{% macro is_valid(argument, option) -%}
{% set number = 'TRY_CAST(%s AS DOUBLE)' % argument.name %}
{% if argument.kind == 'choice' %}
{{ option.is_in(*argument.choices) }}
{%- elif argument.kind == 'flag' %}
TRY_CAST({{ argument.name }} AS BOOLEAN) IS NOT NULL
{%- elif argument.kind == 'numbers' %}
len({{ option }}) BETWEEN 1 AND {{ max_thresholds }} AND list_count({{ option }}) = len({{ option }})
AND NOT isnan(list_max({{ option }}))
{%- else %}
{{ all_of(
    'NOT isnan(%s)' % number,
    argument.kind != 'whole' or '%s = floor(%s)' % (number, number),
    argument.low is none or '%s >= %s' % (number, argument.low),
    argument.high is none or '%s <= %s' % (number, argument.high),
) }}
{%- endif %}
{%- endmacro %}

{% macro problem(q) -%}
CASE
    {% for argument in q.function.options if argument.kind in ('whole', 'number', 'numbers', 'choice', 'flag') %}
    {% set name = argument.name %}
    WHEN ({{ is_valid(argument, q[name]) }}) IS NOT TRUE
    {%- if argument.nullable %} AND {{ name }} IS NOT NULL{% endif %}
    {%- if argument.takes_all %} AND CAST({{ name }} AS VARCHAR) <> 'all'{% endif %}

        THEN '{{ name }}: must be {{ argument.rule }}, not ' || coalesce(CAST({{ name }} AS VARCHAR), 'NULL') || '.'
    {% endfor %}
    {% if q.function.takes('budget') %}
    WHEN rows_probed > 0 AND {{ q.budget.given }} <> has_cost THEN {{ clashes.budget | literal(q) }}
    {% endif %}
    {% if q.function.takes('only_bin') %}
    WHEN {{ q.only_bin }} > {{ q.bins }} THEN {{ clashes.only_bin | literal(q) }}
    {% endif %}
END
{%- endmacro %}
