{# Fine spans: another scan of the opened spans' rows, score by score or in `parts` of equal width. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/rows.sql' as rows %}
{% from 'steps/bins.sql' import sorted_pieces %}
{% from 'steps/spans.sql' import sums %}

{#
One row: how much is opened. A row finds its span by its slot, floor(score * density), which is cheaper than its
bucket. Slots are half as wide as the average opened span, and their numbers stay exact.
#}
{% macro extent(opened, keys=[]) -%}
SELECT
    {{ leading(keys) }}
    count(*) AS span_count,
    sum(row_count) AS rows_opened,
    min(score_min) AS lowest_opened,
    max(score_max) AS highest_opened,
    least(
        count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
    ) AS density
FROM {{ opened }}
{{ group_by(keys) }}
{%- endmacro %}

{# The extent, with the rows between its ends: one row, or one for each of `keys`. #}
{% macro reach(opened, spans, keys) -%}
SELECT
    extent.*,
    sum(row_count) AS all_rows,
    sum(row_count) FILTER (WHERE score_max >= lowest_opened AND score_min <= highest_opened) AS rows_in_reach
FROM {{ spans }} AS every
INNER JOIN (
    {{ extent(opened, keys) }}
) AS extent ON {{ same(keys, 'every', 'extent') }}
GROUP BY ALL
{%- endmacro %}

{% macro in_reach(q, extent, score='score') -%}
{{ score }} BETWEEN {{ extent.lowest_opened | literal(q) }} AND {{ extent.highest_opened | literal(q) }}
{%- endmacro %}

{% macro is_ranked(q, is_usable='is_usable') -%}
{{ all_of(q.is_clean or is_usable, not q.holdout.given or 'NOT is_holdout') | sql }}
{%- endmacro %}

{% macro piece(q, parts, low, high) -%}
{% if parts %}
floor({{ dialect.divide(q, '(score / 2 - %s / 2)' % low, '(%s / 2 - %s / 2)' % (high, low)) }} * {{ parts }})
{%- else %}
score
{%- endif %}
{%- endmacro %}

{% macro spanned(q, opened) -%}
SELECT
    {{ leading(q.keys) }}
    {{ caller() if caller is defined }}
    {% if q.sorts_pieces %}
    span_id, span_start, all_size, row_count AS span_rows,
    {% endif %}
    bucket AS span_bucket,
    score_min AS span_low,
    score_max AS span_high
FROM {{ opened }}
{%- endmacro %}

{# The rows with their opened spans, while those are still whole even cells. #}
{% macro by_cell(q, opened) -%}
FROM liftsql_modelled AS scored
INNER JOIN (
    {{ spanned(q, opened) }}
    {% if not q.keys %}
    -- Two cells that no row has. The join first asks if a row lies between its keys, which is then quick to foresee.
    UNION ALL BY NAME SELECT -1 AS span_bucket
    UNION ALL BY NAME SELECT {{ q.even_cells + 1 }} AS span_bucket
    {% endif %}
) AS opened ON {{ same(q.keys, 'scored', 'opened') }} AND {{ rows.even_cell(q) }} = span_bucket
WHERE {{ is_ranked(q) }}
{%- endmacro %}

{# The rows with their opened spans, of any width. Python has their extent `known`; one statement finds it. #}
{% macro by_slot(q, opened, known=none) -%}
{% set density = known.density | literal(q) if known else 'density' %}
{% if known %}
FROM liftsql_modelled AS scored
{% else %}
FROM (
    SELECT * FROM liftsql_modelled
    CROSS JOIN (
        SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
        FROM liftsql_extent
        WHERE lowest_opened IS NOT NULL
    ) AS reach
) AS scored
{% endif %}
INNER JOIN (
    {% call spanned(q, opened if known else opened ~ ' CROSS JOIN liftsql_extent') %}
    {{ dialect.each_between(q, 'CAST(%s AS BIGINT), CAST(%s AS BIGINT)' % (
        dialect.whole(q, 'score_min * ' ~ density), dialect.whole(q, 'score_max * ' ~ density),
    )) }} AS slot,
    {%- endcall %}

) AS opened
    ON {{ same(q.keys, 'scored', 'opened') }}
    AND {{ dialect.whole(q, 'score * ' ~ density) }} = slot AND score BETWEEN span_low AND span_high
{# Naming the slot puts the test after the join, where few rows are left. #}
{% set is_usable = when('slot IS NULL' if known else 'is_clean', 'TRUE', rows.is_usable(q)) %}
WHERE {{ all_of(is_ranked(q, is_usable), not known or known.rows_in_reach > known.all_rows / 2 or in_reach(q, known)) }}
{%- endmacro %}

{# One row per piece of each opened span. `matched` is one of the two above. #}
{% macro fine(q, function, matched, parts, are_cells=false) -%}
SELECT{{ dialect.broadcast(q, 'opened') }}
    {{ sums(q, function, 'span_bucket', not parts) }}
{{ matched }}
{% if parts and are_cells %}
GROUP BY {{ leading(q.keys, 'scored') }} span_bucket, {{ rows.even_cell(q, parts) }}
{%- else %}
GROUP BY {{ leading(q.keys, 'scored') }} span_bucket, {{ 'span_low, ' if parts }}{{ piece(q, parts, 'span_low', 'span_high') }}
{%- endif %}
{%- endmacro %}

{% macro fine_by_sort(q, function, matched) -%}
SELECT
    {{ sums(q, function, 'span_bucket') }}
{{ sorted_pieces(q, matched) }}
GROUP BY {{ leading(q.keys, 'scored') }} span_bucket, span_id, first_bin, last_bin
{%- endmacro %}

{% macro chained(q, function, opened, parts) -%}
WITH liftsql_extent AS MATERIALIZED (
    {{ extent(opened) }}
)
{{ fine(q, function, by_slot(q, opened), parts) }}
{%- endmacro %}

{# Where the opened spans are neighbours, as around an optimum, all in their reach are opened, which needs no join. #}
{% macro spans_in_reach(q, spans, extent) -%}
(SELECT * FROM {{ spans }} WHERE {{ in_reach(q, extent, 'score_min') }})
{%- endmacro %}

{% macro fine_in_reach(q, function, extent, parts) -%}
SELECT
    {{ sums(q, function, 'scored.bucket', not parts) }}
FROM liftsql_rows AS scored
WHERE {{ is_ranked(q) }} AND {{ in_reach(q, extent) }}
GROUP BY bucket, {{ piece(q, parts and parts * extent.span_count, extent.lowest_opened | literal(q), extent.highest_opened | literal(q)) }}
{%- endmacro %}

{# The inputs of the rows in reach, to keep at hand for later rounds. #}
{% macro near(q, extent) -%}
SELECT {{ q.inputs | map(attribute='raw') | join(', ') }} FROM liftsql_modelled WHERE {{ in_reach(q, extent) }}
{%- endmacro %}
