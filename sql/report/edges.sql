{# The spans that lie across a bin edge for any of `queries`, which differ only in their number of bins. #}
{% from 'steps/spans.sql' import opened %}

{% macro examine(queries, function, spans) -%}
liftsql_examined AS (
    {% for q in queries %}
    SELECT *, TRUE AS must_open FROM (
        {{ opened(q, function, spans) }}
    ) AS across_an_edge
    {{ 'UNION ALL' if not loop.last }}
    {% endfor %}
)
{%- endmacro %}
