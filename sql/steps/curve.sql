{#
The points of a curve: one for each equal step of progress. Which one depends on the rows alone, not on which spans
happen to be open. A short segment is seen whole, and keeps the first of each step. A longer one keeps the last that
ends a bucket or, in a crowded bucket, passes a quantile of the rows. The grid of buckets is fitted to the exact range
of the scores, so it too is the same for any order of the rows.
#}
{% import 'steps/optimum.sql' as optimum %}
{% from 'steps/candidates.sql' import overflows, priced, threshold_columns %}
{% from 'steps/rates.sql' import rate_columns %}

{# The whole curve needs no buckets: every score is a span. #}
{% macro grid(q) -%}
{{ 'exact' if q.points.given }}
{%- endmacro %}

{% macro is_whole(q) -%}
{{ any_of(negate(q.points.given), not q.has_enough_spans and 'span_count < %s' % q.points) or '' }}
{%- endmacro %}

{% macro is_short(q) -%}
{{ 'all_rows <= %d * %s' % (short_curve_rows_per_point, q.points) if q.points.given and not q.has_enough_spans }}
{%- endmacro %}

{# A bucket is crowded past 4 / points of the rows. Python may know that none comes near that. #}
{% macro passes_quantile(q) -%}
{% if not q.points.value or q.largest_share * q.points.value > 3.9 %}
floor(rows_through * {{ q.points }} / all_rows) > floor((rows_through - row_count) * {{ q.points }} / all_rows)
AND sum(row_count) OVER ({{ partition(q.payoff_keys + ['bucket']) }}) * {{ q.points }} > 4 * all_rows
{%- endif %}
{%- endmacro %}

{# How far along a candidate is, from 0 to 1, on every axis that a chart may use. #}
{% macro progress(tp='tp', fp='fp', score='score_min') -%}
(
    {{ tp }} / greatest(all_positives, 5e-324)
    + {{ fp }} / greatest(all_negatives, 5e-324)
    + (highest_score / 2 - {{ score }} / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
) / 3
{%- endmacro %}

{% macro step(q) -%}
floor({{ progress(*varargs) }} * ({{ q.points }} - 3) + 1e-9)
{%- endmacro %}

{% macro examine(q, spans) -%}
{% set also = any_of(is_whole(q), is_short(q), passes_quantile(q)) %}
{{ optimum.examine(q, spans, also, ['ends'] if also else []) }}
{%- endmacro %}

{% macro answer(q, spans, with_rates) -%}
{{ optimum.optimum(q, spans, ['nobody', 'matrix'] + ['ends'] * (1 if q.points.given else 0)) }},
{% if q.points.given %}
{% set seen_whole = q.has_only_short_curves or is_short(q) %}
{% set starts_step = '%s > %s' % (step(q), step(q, '(tp - positives)', '(fp - negatives)', 'least(score_above, highest_score)')) %}
liftsql_stepped AS (
    SELECT
        *,
        {% if not q.has_only_short_curves %}
        CASE
            WHEN {{ all_of('isfinite(score_min)', not seen_whole or negate(seen_whole), any_of('bucket <> next_bucket', passes_quantile(q))) }}
                THEN {{ step(q) }}
        END AS step,
        {% endif %}
        {{ any_of(is_whole(q), 'score_min IN (best_cutoff, lowest_score)', 'isinf(score_min)', all_of(seen_whole, starts_step)) }} AS is_kept
    FROM liftsql_optimum
),
{% endif %}
liftsql_answer AS (
    SELECT
        {{ leading(q.payoff_keys) }}
        {{ threshold_columns('score_min', priced(q, 'total_profit')) }}
        {{ rate_columns('score_min') if with_rates }}
        score_min = best_cutoff AS is_best,
        CASE {{ overflows('slack') }} END AS problem
    {% if q.has_only_short_curves %}
    FROM liftsql_stepped
    WHERE is_kept
    {% elif q.points.given %}
    FROM liftsql_stepped
    WHERE is_kept OR step IS NOT NULL
    QUALIFY is_kept OR step < {{ q.points }} - 3 AND score_min = min(score_min) OVER ({{ partition(q.payoff_keys + ['step']) }})
    {% else %}
    FROM liftsql_optimum
    {% endif %}
)
{%- endmacro %}
