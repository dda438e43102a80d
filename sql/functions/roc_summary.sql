{# These need every row's rank, so they sort. Unless scores are few, the spans are one for each segment, for the audit. #}
{% import 'steps/concordance.sql' as concordance %}
{% from 'steps/candidates.sql' import counts %}
{% from 'steps/numbers.sql' import as_share, ratio, z %}

{% set measures, order, ranks_every_row = counts, [], true %}

{% macro grid(q) %}{% endmacro %}

{# Whether one span for each score says all. It lacks the squared weights. #}
{% macro may_rank_spans(q) -%}
{{ 'yes' if not (q.w and q.intervals.on) }}
{%- endmacro %}

{% macro classes_of(spans) -%}
(
    SELECT *, score_min AS score
    FROM (SELECT *, unnest([1e0, 0e0]) AS outcome, unnest([positives, negatives]) AS copies FROM {{ spans }}) AS both_classes
    WHERE copies > 0
) AS classes
{%- endmacro %}

{# A score of exactly 0 or 1 is moved by the machine epsilon, so that one wrong certainty is not an infinite loss. #}
{% macro losses() -%}
sum(size * -ln(greatest(abs(1 - outcome - score), 2.220446049250313e-16))) AS surprise,
sum(size * (outcome - score) * (outcome - score)) AS squared_error,
{%- endmacro %}

{% macro answer(q, spans) -%}
{% if q.has_few_scores %}
{{ concordance.ranks(q, classes_of(spans), q.keys, ['score'], losses(), 'copies') }},
{% else %}
{{ concordance.ranks(q, '(SELECT * FROM liftsql_rows WHERE is_usable) AS usable', q.keys, ['score'], losses()) }},
{% endif %}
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
    {% if q.has_few_scores %}
    FROM (
        SELECT {{ leading(q.keys) }} min(score_min) AS score_min, max(score_max) AS score_max FROM {{ spans }} {{ group_by(q.keys) }}
    ) AS summed
    {% else %}
    FROM {{ spans }} AS summed
    {% endif %}
    LEFT JOIN liftsql_sides AS sides ON {{ same(q.keys, 'summed', 'sides') }}
    LEFT JOIN liftsql_areas AS areas ON {{ same(q.keys, 'summed', 'areas') }}
)
{%- endmacro %}
