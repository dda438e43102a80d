{#
The candidates that the report's page chooses from: every vertex of the ROC convex hull, so that its optimum is
exact for any payoff typed there, and for F1 and MCC; and enough others to draw the curves.
#}
{% import 'report/hull.sql' as hull %}
{% import 'steps/candidates.sql' as candidates %}
{% import 'steps/optimum.sql' as optimum %}
{% import 'steps/rates.sql' as rates %}
{% from 'steps/curve.sql' import progress %}

{% set measures, order = candidates.measures, ['threshold DESC'] %}

{% macro chosen(q, spans) -%}
{% set whole = partition(q.keys) %}
{{ candidates.candidates(q, spans, ['nobody', 'matrix', 'ends', 'next']) }},
-- One row per candidate. MCC peaks on the hull only if it is ever positive, so its peaks are followed as well.
liftsql_points AS MATERIALIZED (
    SELECT
        *,
        {{ optimum.fits(q, '', '') }} AS within_capacity,
        {{ optimum.fits(q, '(row_count - 1)', '1') }} AS may_fit,
        {{ rates.mcc('fp', 'tn') }} AS correlation,
        max(correlation) OVER ({{ whole }}) AS free_peak,
        max(correlation) FILTER (WHERE within_capacity) OVER ({{ whole }}) AS limited_peak
    FROM liftsql_candidates
),
{{ hull.hull(q) }},
-- One row per candidate that the page needs. One point is drawn for each equal step of progress.
liftsql_needed AS (
    SELECT {{ leading(q.keys) }} point.place AS place FROM liftsql_vertices
    UNION
    SELECT {{ leading(q.keys) }} max(rows_through)
    FROM liftsql_points
    GROUP BY {{ leading(q.keys) }} floor({{ q.points }} * {{ progress() }})
    UNION
    SELECT
        {{ leading(q.keys) }}
        unnest([
            min(rows_through) FILTER (WHERE rows_through > 0),
            max(rows_through),
            max(rows_through) FILTER (WHERE within_capacity),
            min(rows_through) FILTER (WHERE correlation >= free_peak - 1e-12),
            min(rows_through) FILTER (WHERE correlation >= limited_peak - 1e-12 AND within_capacity)
        ])
    FROM liftsql_points
    {{ group_by(q.keys) }}
),
liftsql_chosen AS (
    SELECT points.*, needed.place IS NOT NULL OR span_count <= {{ q.points }} AS is_needed
    FROM liftsql_points AS points
    LEFT JOIN liftsql_needed AS needed ON {{ same(q.keys, 'points', 'needed') }} AND rows_through = needed.place
)
{%- endmacro %}

{#
The spans, with those that need no opening merged between the candidates that the page needs. A span's thresholds
lie in the box between its two ends; if that is inside the hull it stays so, as the hull only grows.
A merged span has no bucket, and is never opened.
#}
{% macro merged(q, spans) -%}
{% set best_mcc = 'coalesce(%s, 0)' % rates.mcc('greatest(fp - negatives, 0)', '(tn + negatives)') %}
WITH
{{ chosen(q, spans) }},
liftsql_poking AS (
    SELECT DISTINCT {{ leading(q.keys, 'points') }} rows_through AS place
    FROM liftsql_points AS points
    INNER JOIN liftsql_edges AS edges
        ON {{ same(q.keys, 'points', 'edges') }} AND rows_through > head.place AND rows_through <= tail.place
    WHERE
        {{ hull.height('fp - negatives * (1 + side) / 2', 'tp - positives * (1 - side) / 2') }} > 0
        {% if q.w %}
        -- It may end in rows of zero weight, and so reach its vertex at a higher threshold.
        OR rows_through = tail.place
        {% endif %}
),
liftsql_examined AS (
    SELECT
        chosen.*,
        bucket IS NOT NULL AND score_min < score_max AND (
            poking.place IS NOT NULL
            OR (may_fit AND NOT within_capacity)
            OR (all_positives * all_negatives > 0 AND coalesce(free_peak, -1) <= least({{ best_mcc }}, 0))
            OR (all_positives * all_negatives > 0 AND within_capacity AND limited_peak <= least({{ best_mcc }}, 0))
            -- Too many rows to draw as one straight line.
            OR row_count * {{ q.points }} > all_rows
        ) IS TRUE AS must_open
    FROM liftsql_chosen AS chosen
    LEFT JOIN liftsql_poking AS poking ON {{ same(q.keys, 'chosen', 'poking') }} AND rows_through = poking.place
    WHERE row_count > 0
),
-- The spans of a run have the same needed candidates and opened spans above them.
liftsql_runs AS (
    SELECT
        *,
        count(*) FILTER (WHERE is_needed OR must_open) OVER (
            {{ partition(q.keys) }} ORDER BY rows_through ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS run
    FROM liftsql_examined
)
SELECT
    {{ leading(q.keys) }}
    any_value(bucket) FILTER (WHERE must_open) AS bucket,
    min(score_min) AS score_min,
    max(score_max) AS score_max,
    sum(positives) AS positives,
    sum(negatives) AS negatives,
    min(lowest_label) AS lowest_label,
    sum(row_count) AS row_count
FROM liftsql_runs
GROUP BY {{ leading(q.keys) }} run, must_open
{%- endmacro %}

{% macro still_open(spans) -%}
SELECT * FROM {{ spans }} WHERE bucket IS NOT NULL
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ chosen(q, spans) }},
liftsql_answer AS (
    SELECT
        {{ leading(q.keys) }}
        {{ candidates.threshold_columns('score_min', candidates.priced(q, 'total_profit')) }}
        {{ rates.rate_columns('score_min') }}
        next_score,
        within_capacity
    FROM liftsql_chosen
    WHERE is_needed
)
{%- endmacro %}
