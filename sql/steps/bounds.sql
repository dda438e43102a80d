{# First looks at the rows: the range that the buckets are fitted to, and what Python picks a road by. #}
{% import 'dialect.sql' as dialect %}
{% from 'steps/numbers.sql' import rounded, splitter %}
{% from 'steps/rows.sql' import cell_of %}

{# Ways to find the two ends. Statistics can answer the first. NaN sorts last, so the second passes over it unfiltered. #}
{% set ends = {
    'stored': ('min({0})', 'max({0})'),
    'numbers': ('min({0})', '-min(-{0})'),
    'finite': ('min({0}) FILTER (WHERE {1})', 'max({0}) FILTER (WHERE {1})'),
    'trimmed': ('quantile_disc({0}, 0.001) FILTER (WHERE {1})', 'quantile_disc({0}, 0.999) FILTER (WHERE {1})'),
} %}

{# The low (0) or high (1) end of a score. The difference of a `pair` lies within what their own ends allow. #}
{% macro bound(q, way, side, score, pair=none) -%}
{% if pair %}
{{ bound(q, way, side, pair.challenger.score) }} - {{ bound(q, way, 1 - side, pair.predicted.score) }}
{%- else %}
{{ ends['finite' if q.on_spark else way][side].format(score, dialect.is_finite(q, score)) }}
{%- endif %}
{%- endmacro %}

{% macro ranges(q, way) -%}
{% for score in q.scores %}
{% set model = q.models[loop.index0] if way == 'stored' and q.function.takes('compare') else none %}
least(coalesce({{ bound(q, way, 0, score, model) }}, 0e0), 1e290) AS low_{{ loop.index }},
coalesce({{ bound(q, way, 1, score, model) }}, 0e0) AS high_{{ loop.index }},
(abs(high_{{ loop.index }}) / 2 + abs(low_{{ loop.index }}) / 2) * 1e-15 + 1e-280 AS margin_{{ loop.index }},
{% endfor %}
{%- endmacro %}

{# Without a filter, DuckDB would scan twice: for the rows' numbers, and then for their values. #}
{% macro head(q, rows) -%}
(SELECT * FROM {{ q.prepared }}{{ ' WHERE ' ~ dialect.is_finite(q, q.scores[0]) if not q.is_chained }} LIMIT {{ rows }})
{%- endmacro %}

{# One row. `reach` is all of the rows, their head, or the head and a sample. #}
{% macro bounds(q, reach, also='') -%}
SELECT
    {{ ranges(q, 'numbers' if reach == 'all' else 'finite' if q.is_chained else 'trimmed') }}
    {% for name, test in q.open_facts.items() %}
    bool_or({{ test }}) AS {{ name }},
    {% endfor %}
    {{ also }}
    count(*) AS rows_probed
{% if reach == 'all' %}
FROM {{ q.prepared }}
{% else %}
FROM (
    {% if reach == 'sample' %}
    {# The sample spans the whole source, so it leaves the target unread. #}
    SELECT * REPLACE (NULL AS actual_value) FROM {{ q.prepared }} USING SAMPLE 1 PERCENT (SYSTEM, 1)
    UNION ALL
    {% endif %}
    {{ head(q, 4096) }}
) AS probe
{% endif %}
{%- endmacro %}

{#
Whether the columns' extremes show that every row is usable, so that none need be tested. Statistics may leave
NaN out; it then turns up in the sums of the coarse spans, as an infinite score does in their ends.
#}
{% macro is_plain(q) -%}
count(*) > 0
{% for each in [q.actual] + q.numbers %}
{% set low, high = 'CAST(min(%s) AS DOUBLE)' % each.raw, 'CAST(max(%s) AS DOUBLE)' % each.raw %}
AND count({{ each.raw }}) = count(*)
{% if each.kind in ('float', 'double') and each not in q.predictions %}
AND isfinite({{ low }}) AND isfinite({{ high }})
{% endif %}
{% if each.argument in ('weight', 'cost') %}
AND {{ low }} >= 0
{% elif each.argument == 'exposure' or each in q.predictions and q.compare.is_in('ratio') %}
AND {{ low }} > 0
{% elif each.argument == 'actual' and q.function.family == 'threshold' and not q.positive.given %}
AND {{ low }} >= 0 AND {{ high }} <= 1
{% endif %}
{% endfor %}
{%- endmacro %}

{# One row: the most rows that the slice can have. #}
{% macro size(q) -%}
SELECT count(*) AS row_count FROM {{ q.source }}
{%- endmacro %}

{# One row, of aggregates that DuckDB can often take from statistics without a scan. #}
{% macro survey(q, may_trust) -%}
SELECT
    {% if q.grid and (q.are_scores_stored or q.on_spark and q.prepared == 'liftsql_checked') %}
    {{ ranges(q, 'stored') }}
    {% endif %}
    {% if may_trust and q.may_be_plain %}
    {{ is_plain(q) }} AS is_plain,
    {% if q.function.family == 'lift' and q.actual.kind == 'integer' %}
    min({{ q.actual.raw }}) >= 0 AND max({{ q.actual.raw }}) <= 1 AS is_binary,
    {% endif %}
    {% endif %}
    count(*) AS row_count
FROM liftsql_checked
{%- endmacro %}

{#
One row: how the first rows spread, in bits, over 4,096 'even' cells or over the doublings of their 'odds'. Calling
DuckDB's entropy() for each of ten models takes as long as a scan.
#}
{% macro spread(q, over) -%}
SELECT min(bits) AS bits, max(share_at_ends) AS share_at_ends
FROM (
    SELECT
        log2(sum(held)) - sum(held * log2(held)) / sum(held) AS bits,
        sum(CASE WHEN cell IN (0, 4096) THEN held ELSE 0 END) / sum(held) AS share_at_ends
    FROM (
        SELECT model_id, cell, CAST(count(*) AS DOUBLE) AS held
        FROM (
            SELECT
                unnest(range({{ q.scores | length }})) AS model_id,
                unnest([
                    {% for score in q.scores %}
                    {% set low, high = q.bounds('low')[loop.index0], q.bounds('high')[loop.index0] %}
                    {% set odds = '((%s - %s) / (%s - %s))' % (score, low, high, score) %}
                    {{ cell_of(4096, score, low, high) if over == 'even' else rounded(odds, splitter(1)) }}{{ ',' if not loop.last }}
                    {% endfor %}
                ]) AS cell
            FROM {{ head(q, 2048) }} AS head
        ) AS celled
        GROUP BY ALL
    ) AS counted
    GROUP BY model_id
) AS each_model
{%- endmacro %}

{# One row. #}
{% macro segments(q) -%}
SELECT count(*) AS segments, max(row_count) AS most_rows
FROM (SELECT count(*) AS row_count FROM liftsql_checked {{ group_by(q.segments) }}) AS counted
{%- endmacro %}

{# One row: whether the first rows repeat their scores so often that grouping them beats sorting them. #}
{% macro glimpse(q) -%}
SELECT count(DISTINCT ({{ q.scores | join(', ') }})) * 1.1 < count(*) AS is_tied
FROM {{ head(q, 8192) }} AS head
{%- endmacro %}

{# One row: whether two reads of the first rows of `query` differ. #}
{% macro differs(query) -%}
{% set digest = '(SELECT sum(hash(liftsql_head)) FROM (FROM (%s) LIMIT 2048) AS liftsql_head)' % query %}
SELECT {{ digest }} IS DISTINCT FROM {{ digest }} AS differs
{%- endmacro %}
