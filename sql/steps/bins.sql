{# From spans to bins. Along the ascending scores, each span covers a stretch of rows, exposure or weight. #}
{% from 'steps/numbers.sql' import run_end, run_ends, total %}

{# A sum named total_ or squared_ is shared out among the bins. #}
{% macro measures(q) -%}
{{ total(q.w, q.e) }} AS total_weight,
{{ total(q.w, 'outcome') }} AS total_actual,
{{ total(when(q.exposure.given, 'exposure_value', 'CAST(NULL AS DOUBLE)')) if q.e else 'CAST(NULL AS DOUBLE)' }} AS total_exposure,
{%- endmacro %}

{# How much a row, or a span, counts toward filling a bin. Nothing if that is 1 for every row. #}
{% macro row_size(q) -%}
{% set size = cases((q.binning.is_in('exposure'), product(q.e)), (q.binning.is_in('weight'), product(q.w, q.e)), otherwise='1e0') %}
{{ size if size != '1e0' }}
{%- endmacro %}

{% macro span_size(q) -%}
{{ cases(
    (q.binning.is_in('exposure'), 'coalesce(total_exposure, row_count)'),
    (q.binning.is_in('weight'), 'total_weight'),
    otherwise='row_count',
) }}
{%- endmacro %}

{# The constants of a segment's edges. Within `nudge` of an edge is on it. #}
{% macro layout(q) -%}
CAST({{ q.bins }} AS DOUBLE) AS bin_count,
floor(all_size / bin_count) AS small_size,
all_size - small_size * bin_count AS large_bins,
{{ when(q.binning.is_in('exposure', 'weight'), '1e-11 * all_size', '0.25e0') }} AS nudge
{%- endmacro %}

{# Where bin `k` ends. #}
{% macro edge(q, k) -%}
{{ cases(
    (q.binning.is_in('rows'), '%s * small_size + least(%s, large_bins)' % (k, k)),
    (q.binning.is_in('quantile'), 'floor(%s * (all_size - 1) / bin_count) + 1' % k),
    otherwise='%s * all_size / bin_count' % k,
) }}
{%- endmacro %}

{# The inverse: the first bin that ends at or after `position`. Whole rows cannot round past either end. #}
{% macro bin_at(q, position) -%}
{% set at = grouped(position) %}
{% set estimate = when(
    q.binning.is_in('quantile'),
    '(ceil(%s) - 1) * bin_count / nullif(all_size - 1, 0)' % position,
    '%s * bin_count / nullif(all_size, 0)' % at,
) %}
{{ when(
    q.binning.is_in('rows'),
    'ceil(greatest(%s / (small_size + 1), (%s - large_bins) / nullif(small_size, 0)))' % (at, at),
    'least(greatest(ceil(%s), 1), bin_count)' % estimate,
) }}
{%- endmacro %}

{# The bins of a run's two ends. A run that is kept whole has both at its midpoint, which on an edge is the lower bin. #}
{% macro end_bins(q) -%}
{{ when(q.ties.is_in('keep'), '(run_start + run_end) / 2', 'run_end') }} AS anchor,
{{ bin_at(q, 'anchor - nudge') }} AS last_bin,
{% set start_bin = bin_at(q, 'run_start + nudge') %}
{{ when(q.ties.is_in('keep'), 'last_bin', 'least(%s, last_bin)' % start_bin if row_size(q) else start_bin) }} AS first_bin
{%- endmacro %}

{% macro positioned(q, spans) -%}
{% set upward = words(partition(q.keys), 'ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING') %}
-- One row per span, with the stretch that it covers.
liftsql_positioned AS (
    SELECT
        *,
        {{ layout(q) }}
    FROM (
        SELECT
            *,
            sum(row_count) OVER ({{ upward }}) AS rows_through,
            sum(row_count) OVER ({{ partition(q.keys) }}) AS all_rows,
            sum({{ span_size(q) }}) OVER ({{ upward }}) AS run_end,
            run_end - {{ span_size(q) }} AS run_start,
            sum({{ span_size(q) }}) OVER ({{ partition(q.keys) }}) AS all_size
        FROM {{ spans }}
    ) AS summed
)
{%- endmacro %}

{#
A span that starts on an edge may open with rows of no size, which belong to the bin below. If spans lack their real
ends, every one that holds a bin's first or last row is opened.
#}
{% macro examine(q, spans) -%}
{{ positioned(q, spans) }},
liftsql_examined AS (
    SELECT
        *,
        greatest({{ bin_at(q, 'run_start - nudge') }}, 1)
        {% if q.lacks_ends %}
        < {{ bin_at(q, 'run_end + nudge') }} OR rows_through IN (row_count, all_rows) AS must_open
        {% else %}
        < {{ bin_at(q, 'run_end - nudge') }} AS must_open
        {% endif %}
    FROM liftsql_positioned
)
{%- endmacro %}

{% set rounds = [none] %}

{% macro placed(q, spans) -%}
{{ positioned(q, spans) }},
-- One row per span, with the bins that it reaches. Only a span of one score can reach several.
liftsql_placed AS (
    SELECT
        *,
        {{ end_bins(q) }}
    FROM liftsql_positioned
)
{%- endmacro %}

{# The rows that are ranked together. Those that cannot be used are ranked apart. #}
{% macro ranking(q) -%}
{{ partition(q.keys + ([] if q.is_clean else ['is_usable IS TRUE'])) }}
{%- endmacro %}

{# The rows of `relation` that pass `only`, with the bins that their runs reach, from one sort. `also` may share it. #}
{% macro ranked_rows(q, relation, score='score', also='', only='') -%}
{% set size = row_size(q) %}
SELECT *, {{ end_bins(q) }}
FROM (
    SELECT ranked.*, sized.*{{ ' EXCLUDE (%s)' % q.keys | join(', ') if q.keys }}, {{ run_end('run', size, 'all_size') }} AS run_end
    FROM (
        SELECT
            *,
            {{ also }}
            {{ run_ends('run', ranking(q), score ~ ' ASC', size) }}
        FROM {{ relation }}
    ) AS ranked
    {{ 'INNER' if q.is_clean else 'LEFT' }} JOIN (
        SELECT {{ leading(q.keys) }} count(*) AS all_rows, {{ total(size) }} AS all_size, {{ layout(q) }}
        FROM liftsql_rows
        WHERE is_usable
        {{ group_by(q.keys) }}
    ) AS sized ON {{ same(q.keys, 'ranked', 'sized') }}
    {{ 'WHERE ' ~ only if only }}
) AS laid_out
{%- endmacro %}

{#
The rows with buckets that need no opening: the runs inside a bin share a bucket, and a run across an edge has its
own. This beats spans when bins are so many that most would be opened.
#}
{% macro sorted_rows(q) -%}
(
    SELECT * REPLACE ({{ cases((q.is_clean or 'is_usable', 'first_bin + last_bin')) }} AS bucket)
    FROM (
        {{ ranked_rows(q, 'liftsql_rows') }}
    ) AS placed
)
{%- endmacro %}

{#
The `matched` rows of the opened spans, each with the bins that its run reaches. Runs with the same bins make one span.
Sorting these few rows is quicker than making a span of each score.
#}
{% macro sorted_pieces(q, matched) -%}
{% set size = row_size(q) %}
FROM (
    SELECT *, {{ end_bins(q) }}
    FROM (
        SELECT
            *,
            span_start + inner_start AS run_start,
            span_start + {{ run_end('inner', size, 'span_rows') }} AS run_end,
            {{ layout(q) }}
        FROM (
            SELECT scored.*, opened.*{{ ' EXCLUDE (%s)' % q.keys | join(', ') if q.keys }}, {{ run_ends('inner', 'PARTITION BY span_id', 'score ASC', size) }}
            {{ matched }}
        ) AS ranked
    ) AS laid_out
) AS scored
{%- endmacro %}

{% macro bin_label(q, number) -%}
CAST({{ when(q.descending.on, 'bin_count + 1 - ' ~ number, number) }} AS BIGINT)
{%- endmacro %}

{# What neighbouring spans with the same bins have in common once they are merged. #}
{% macro stretch() -%}
first_bin,
last_bin,
min(score_min) AS score_min,
max(score_max) AS score_max,
min(run_start) AS run_start,
max(run_end) AS run_end,
any_value(COLUMNS(['all_size', 'bin_count', 'small_size', 'large_bins', 'nudge']))
{%- endmacro %}

{% macro binned(q, spans) -%}
{{ placed(q, spans) }},
-- One row per stretch of spans that reach the same bins.
liftsql_stretches AS (
    SELECT
        {{ leading(q.keys) }}
        {{ stretch() }},
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$'))
    FROM liftsql_placed
    GROUP BY {{ leading(q.keys) }} first_bin, last_bin
),
-- One row per stretch and bin: `overlap` of the stretch's `extent` falls in the bin.
liftsql_parts AS (
    SELECT
        *,
        CASE WHEN k < last_bin THEN {{ edge(q, 'k') }} ELSE run_end END AS part_end,
        CASE WHEN k > first_bin THEN {{ edge(q, '(k - 1)') }} ELSE run_start END AS part_start,
        CASE WHEN first_bin < last_bin THEN part_end - part_start ELSE 1 END AS overlap,
        CASE WHEN first_bin < last_bin THEN run_end - run_start ELSE 1 END AS extent
    FROM (
        SELECT *, unnest(generate_series(CAST(first_bin AS BIGINT), CAST(last_bin AS BIGINT))) AS k
        FROM liftsql_stretches
    ) AS reached
),
-- One row per bin that holds anything.
liftsql_bins AS (
    SELECT
        {{ leading(q.keys) }}
        k,
        any_value({{ bin_label(q, 'k') }}) AS bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$') * overlap / extent)
    FROM liftsql_parts
    WHERE overlap > 0
    GROUP BY {{ leading(q.keys) }} k
)
{%- endmacro %}
