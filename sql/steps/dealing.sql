{#
Bins for single rows. A row finds its stretch of spans by bucket and score, without being ranked. Only the rows of
a run that several bins share are sorted: by a hash of their content, which no order of the source can change.
Where rows are few, or bins many, Python asks for one sort of all rows instead.
#}
{% import 'dialect.sql' as dialect %}
{% import 'steps/bins.sql' as bins %}

{# One row per stretch of spans with the same bucket and bins. A `direction` of -1 counts a run from its top. #}
{% macro stretches(q, relation) -%}
SELECT
    {{ leading(q.keys) }}
    bucket,
    direction,
    {{ bins.stretch() }},
    sum(row_count) AS stretch_rows,
    any_value(quota) AS quota
FROM {{ relation }}
GROUP BY {{ leading(q.keys) }} bucket, direction, first_bin, last_bin
{%- endmacro %}

{% macro row_columns(q) -%}
{{ dialect.row_hash(q, 'liftsql_row') }} AS row_hash,
CASE WHEN is_usable THEN score END AS row_score,
{{ product(bins.row_size(q)) }} AS size,
{%- endmacro %}

{# The bin of a row in a shared run. #}
{% macro bin_of_midpoint(q) -%}
least(greatest({{ bins.bin_at(q, 'midpoint - nudge') }}, first_bin), last_bin)
{%- endmacro %}

{# The rows with their `extra` columns and stretches. #}
{% macro located(q, extra, join) -%}
SELECT{{ dialect.broadcast(q, 'stretch') }}
    {{ leading(q.keys, 'scored') }}
    liftsql_row,
    is_usable,
    {{ row_columns(q) }}
    {{ extra }},
    direction, quota, first_bin, last_bin, run_start, run_end, all_size, bin_count, small_size, large_bins, nudge
FROM liftsql_rows AS scored
{{ join }} JOIN liftsql_wanted AS stretch
    ON {{ same(q.keys, 'scored', 'stretch') }}
    AND scored.bucket = stretch.bucket AND score BETWEEN score_min AND score_max
{%- endmacro %}

{% macro dealt(q, located) -%}
-- One row per row, with its bin.
liftsql_dealt AS (
    SELECT *, first_bin AS k, CASE WHEN is_usable THEN FALSE END AS is_tied
    FROM {{ located }}
    WHERE (first_bin < last_bin) IS NOT TRUE
    {% if q.ties.is_in('share') and q.shares_runs %}
    UNION ALL
    SELECT
        * EXCLUDE (midpoint),
        {{ bin_of_midpoint(q) }} AS k,
        TRUE AS is_tied
    FROM (
        SELECT
            *,
            CASE direction WHEN 1 THEN run_start ELSE run_end END + direction * (
                sum(size) OVER (
                    {{ partition(q.keys + ['row_score', 'direction']) }}
                    ORDER BY direction * row_hash ASC ROWS UNBOUNDED PRECEDING
                ) - size / 2
            ) AS midpoint
        FROM {{ located }}
        WHERE first_bin < last_bin
    ) AS shared
    {% endif %}
)
{%- endmacro %}

{# `dealt` without spans, for the rows that pass `only`. Each has its `place` among `all_rows`; skipped ones come last. #}
{% macro dealt_by_sort(q, extra, only='') -%}
{% set upward = words(bins.ranking(q), 'ORDER BY row_score ASC, row_hash ASC ROWS UNBOUNDED PRECEDING') %}
{% set places %}
row_number() OVER ({{ upward }}) AS place,
{{ 'sum(size) OVER (%s) - size / 2' % upward if bins.row_size(q) else 'place - 0.5e0' }} AS midpoint,
{% endset %}
-- One row per row, with its bin.
liftsql_dealt AS (
    SELECT
        *,
        {{ extra }},
        {{ when(q.is_clean or 'is_usable', 'place', 'place + (1::BIGINT << 62)') }} AS row_order,
        CASE WHEN is_usable THEN first_bin < last_bin END AS is_tied,
        CASE WHEN is_tied THEN {{ bin_of_midpoint(q) }} WHEN is_usable THEN first_bin END AS k
    FROM (
        {{ bins.ranked_rows(q, '(SELECT *, %s FROM liftsql_rows) AS hashed' % row_columns(q), 'row_score', places, only) }}
    ) AS scored
)
{%- endmacro %}

{# One row. #}
{% macro shares_runs(stretches) -%}
SELECT count_if(first_bin < last_bin) > 0 AS shares_runs FROM {{ stretches }}
{%- endmacro %}

{% set order = ['row_score', 'row_hash'] %}
