{# The spans choose each model's threshold. One more scan measures the pairs, and a sort gives their AUCs. #}
{% import 'steps/candidates.sql' as candidates %}
{% import 'steps/concordance.sql' as concordance %}
{% import 'steps/optimum.sql' as optimum %}
{% import 'steps/policy.sql' as policy %}
{% from 'steps/numbers.sql' import as_share, ratio %}
{% from 'steps/rows.sql' import outcome %}

{% set measures, examine, rounds = candidates.measures, optimum.examine, optimum.rounds %}
{% set order, may_refuse, ranks_every_row = [], true, true %}

{% macro seeks_only_optimum(q) %}yes{% endmacro %}

{# One row per pair, segment and payoff, with the two thresholds. #}
{% macro wanted(q, spans) -%}
WITH
{{ optimum.best(q, spans, ['nobody']) }}
SELECT
    {{ 'pairs.pair_id AS model_id,' if 'model_id' in q.answer_keys }}
    {{ leading(q.answer_keys | reject('==', 'model_id')) }}
    any_value(any_slack) AS any_slack,
    max(best_cutoff) FILTER (WHERE best.model_id = old_id) AS old_cutoff,
    max(best_cutoff) FILTER (WHERE best.model_id = new_id) AS new_cutoff
FROM liftsql_best AS best
CROSS JOIN (
    VALUES
    {% for model in q.models %}
    ({{ loop.index }}, {{ q.scores.index(model.predicted.score) + 1 }}, {{ q.scores.index(model.challenger.score) + 1 }}){{ ',' if not loop.last }}
    {% endfor %}
) AS pairs (pair_id, old_id, new_id)
GROUP BY ALL
{%- endmacro %}

{# One row per measured row and pair. #}
{% macro paired(q) -%}
(
    SELECT
        *,
        {{ outcome(q) }} AS outcome,
        {{ pick('model_id', q.models | map(attribute='predicted.score')) }} AS old,
        {{ pick('model_id', q.models | map(attribute='challenger.score')) }} AS new
    FROM liftsql_checked
    {{ 'CROSS JOIN ' ~ numbered('model_id', q.models) if q.models | length > 1 }}
    WHERE {{ policy.is_measured(q) }}
)
{%- endmacro %}

{% macro found(q) -%}
SELECT
    {{ leading(q.answer_keys) }}
    {{ policy.weighted(q, 1, 'old_worth') }} AS old_profit,
    {{ policy.weighted(q, 1, 'new_worth') }} AS new_profit,
    {% if q.intervals.on %}
    {{ policy.moments(q, 'edge') }}
    {{ policy.weight_moments(q) }}
    {% else %}
    {{ policy.weighted(q, 1, 'edge') }} AS edge_1_1,
    {{ policy.weighted(q, 1) }} AS all_weight
    {% endif %}
{% call policy.valued(q, q.answer_keys, {'new_worth': 'new >= new_cutoff', 'old_worth': 'old >= old_cutoff'}, q.intervals.on) %}
SELECT
    paired.*,
    wanted.*{{ ' EXCLUDE (%s)' % q.pair_keys | join(', ') if q.pair_keys }}
FROM {{ paired(q) }} AS paired
INNER JOIN liftsql_wanted AS wanted ON {{ same(q.pair_keys, 'paired', 'wanted') }}
{%- endcall %}

{{ group_by(q.answer_keys) }}
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ concordance.ranks(q, paired(q) ~ ' AS paired', q.pair_keys, ['old', 'new']) }},
liftsql_areas AS (
    SELECT
        {{ leading(q.pair_keys) }}
        {{ concordance.event_mean('old_placement') }} AS old_auc,
        {{ concordance.event_mean('new_placement') }} AS new_auc,
        {% if q.intervals.on %}
        {{ concordance.variance('(new_placement - old_placement)', '(new_auc - old_auc)') }} AS gap_variance,
        {% endif %}
    FROM liftsql_placed
    {{ group_by(q.pair_keys) }}
),
liftsql_answer AS (
    SELECT
        {{ leading(q.answer_keys, 'wanted') }}
        {% for side, prefix in (('old', ''), ('new', 'challenger_')) %}
        {{ side }}_cutoff AS {{ prefix }}threshold,
        {{ side }}_profit AS {{ prefix }}total_profit,
        {{ ratio(side ~ '_profit', 'all_weight') }} AS {{ prefix }}average_profit,
        {{ as_share(side ~ '_auc') }} AS {{ prefix }}auc,
        {% endfor %}
        {% if q.intervals.on %}
        difference_low,
        difference_high,
        CASE
            WHEN gap_variance >= 0 AND abs(new_auc - old_auc) < 1e-12 THEN 0
            ELSE {{ ratio('pow(new_auc - old_auc, 2)', 'gap_variance') }}
        END AS z_squared,
        -- DuckDB has no normal distribution. Craig's formula gives both tails as a smooth mean over an angle.
        list_avg(list_transform(range(4096), lambda i: exp(-z_squared / 2 / pow(sin((i + 0.5) * pi() / 8192), 2))))
            AS auc_p_value,
        {% endif %}
        CASE {{ candidates.overflows('any_slack + old_profit + new_profit') }} END AS problem,
        edge_1_1 AS profit_difference
    FROM liftsql_wanted AS wanted
    LEFT JOIN (
        {{ policy.with_intervals('liftsql_found', {'edge': ('difference_low', 'difference_high')}) if q.intervals.on else 'FROM liftsql_found' }}
    ) AS found ON {{ same(q.answer_keys, 'wanted', 'found') }}
    LEFT JOIN liftsql_areas AS areas ON {{ same(q.pair_keys, 'wanted', 'areas') }}
)
{%- endmacro %}
