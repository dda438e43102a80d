{# These need every row's rank, so they sort. The spans, one for each segment, serve the audit. #}
{% import 'steps/concordance.sql' as concordance %}
{% from 'steps/candidates.sql' import counts %}
{% from 'steps/numbers.sql' import as_share, ratio, z %}

{% set measures, order, ranks_every_row = counts, [], true %}

{% macro grid(q) %}{% endmacro %}

{# A score of exactly 0 or 1 is moved by the machine epsilon, so that one wrong certainty is not an infinite loss. #}
{% macro losses() -%}
sum(size * -ln(greatest(abs(1 - outcome - score), 2.220446049250313e-16))) AS surprise,
sum(size * (outcome - score) * (outcome - score)) AS squared_error,
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ concordance.ranks(q, '(SELECT * FROM liftsql_rows WHERE is_usable) AS usable', q.keys, ['score'], losses()) }},
liftsql_areas AS (
    SELECT
        {{ leading(q.keys) }}
        {{ concordance.event_mean('score_placement') }} AS area,
        {% if q.intervals.on %}
        {{ z }} * sqrt(
            {{ concordance.variance('score_placement', 'area') }}
        ) AS reach,
        {% endif %}
        {{ concordance.event_mean(ratio('own_score_end', 'all_score_end')) }} AS mean_precision,
        -- The true positive rate leads by most just after a run with events, and trails by most just before one.
        max(greatest(
            {{ ratio('own_score_end', 'all_positives') }} - {{ ratio('other_score_end', 'all_negatives') }},
            {{ ratio('other_score_start', 'all_negatives') }} - {{ ratio('own_score_start', 'all_positives') }}
        )) FILTER (WHERE outcome = 1) AS widest_gap
    FROM liftsql_placed
    {{ group_by(q.keys) }}
),
liftsql_answer AS (
    SELECT
        {{ leading(q.keys, 'summed') }}
        {{ as_share('area') }} AS auc,
        2 * auc - 1 AS gini,
        {% if q.intervals.on %}
        {{ as_share('area - reach') }} AS auc_low,
        {{ as_share('area + reach') }} AS auc_high,
        {% endif %}
        {{ as_share('widest_gap') }} AS ks,
        {{ as_share('mean_precision') }} AS average_precision,
        CASE WHEN score_min >= 0 AND score_max <= 1 THEN nullif(all_positives + all_negatives, 0) END AS judged_weight,
        surprise / judged_weight AS log_loss,
        squared_error / judged_weight AS brier
    FROM {{ spans }} AS summed
    LEFT JOIN liftsql_sides AS sides ON {{ same(q.keys, 'summed', 'sides') }}
    LEFT JOIN liftsql_areas AS areas ON {{ same(q.keys, 'summed', 'areas') }}
)
{%- endmacro %}
