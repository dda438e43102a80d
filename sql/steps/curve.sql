{#
The points of a curve. Which ones are kept depends on the rows alone, not on which spans happen to be open:
a point is eligible if it ends a bucket or, in a crowded bucket, passes a quantile of the rows. The grid of
buckets is fitted to the exact range of the scores, so it too is the same for any order of the rows.
#}
{% import 'steps/optimum.sql' as optimum %}
{% from 'steps/candidates.sql' import overflows, priced, threshold_columns %}
{% from 'steps/numbers.sql' import ratio %}
{% from 'steps/rates.sql' import rate_columns %}

{# The whole curve needs no buckets: every score is a span. #}
{% macro grid(q) -%}
{{ 'exact' if q.points.given }}
{%- endmacro %}

{% macro is_whole(q) -%}
{% set has_enough = q.points.value and q.fewest_spans >= q.points.value %}
{{ any_of(negate(q.points.given), not has_enough and 'span_count < %s' % q.points) or '' }}
{%- endmacro %}

{# A bucket is crowded past 4 / points of the rows. Python may know that none comes near that. #}
{% macro passes_quantile(q) -%}
{% if not q.points.value or q.largest_share * q.points.value > 3.9 %}
floor(rows_through * {{ q.points }} / all_rows) > floor((rows_through - row_count) * {{ q.points }} / all_rows)
AND sum(row_count) OVER ({{ partition(q.payoff_keys + ['bucket']) }}) * {{ q.points }} > 4 * all_rows
{%- endif %}
{%- endmacro %}

{# How far along a candidate is, from 0 to 1, on every axis that a chart may use. #}
{% macro progress() -%}
(
    coalesce({{ ratio('tp', 'all_positives') }}, 0)
    + coalesce({{ ratio('fp', 'all_negatives') }}, 0)
    + coalesce({{ ratio('highest_score / 2 - score_min / 2', 'highest_score / 2 - lowest_score / 2') }}, 0)
) / 3
{%- endmacro %}

{% macro examine(q, spans) -%}
{% set also = any_of(is_whole(q), passes_quantile(q)) %}
{{ optimum.examine(q, spans, also, ['ends'] if also else []) }}
{%- endmacro %}

{% macro answer(q, spans, with_rates) -%}
{{ optimum.optimum(q, spans, ['nobody', 'matrix'] + ['ends'] * (1 if q.points.given else 0)) }},
{% if q.points.given %}
-- One point is kept for each equal step of progress.
liftsql_stepped AS (
    SELECT
        *,
        {{ any_of(is_whole(q), 'score_min IN (best_cutoff, lowest_score)', 'isinf(score_min)') }} AS is_kept,
        CASE
            WHEN isfinite(score_min) AND {{ any_of('bucket <> next_bucket', passes_quantile(q)) }}
                THEN floor({{ progress() }} * ({{ q.points }} - 3) + 1e-9)
        END AS step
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
    {% if q.points.given %}
    FROM liftsql_stepped
    WHERE is_kept OR step IS NOT NULL
    QUALIFY is_kept OR step < {{ q.points }} - 3 AND score_min = min(score_min) OVER ({{ partition(q.payoff_keys + ['step']) }})
    {% else %}
    FROM liftsql_optimum
    {% endif %}
)
{%- endmacro %}
