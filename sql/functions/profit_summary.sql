{# The spans choose the threshold and find its plateau. One more scan measures it, unless their counts say all. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/candidates.sql' as candidates %}
{% import 'steps/optimum.sql' as optimum %}
{% import 'steps/policy.sql' as policy %}
{% from 'steps/numbers.sql' import narrowed, ratio %}

{% set measures, rounds, order, may_refuse = candidates.measures, optimum.rounds, [], true %}

{# All but the tolerance of the `best` gain over flagging nobody. #}
{% macro level(q, best) -%}
({{ best }} * (1 - {{ q.tolerance }}) - slack)
{%- endmacro %}

{# Until the optimum is known its level is known only within a range. Open every span that may cross that, or zero. #}
{% macro examine(q, spans) -%}
{% set highest = 'greatest(0, peak, max(best_case) FILTER (WHERE score_min < score_max) OVER (%s))' % partition(q.payoff_keys) %}
{% set worst_case = 'net_gain - %s - %s' % (candidates.priced(q, 'span_gain'), candidates.priced(q, 'span_loss')) %}
{{ optimum.examine(q, spans, any_of(
    'best_case >= %s AND %s < %s' % (level(q, 'peak'), worst_case, level(q, highest)),
    'best_case > slack AND %s <= slack' % worst_case,
)) }}
{%- endmacro %}

{% macro wanted(q, spans) -%}
WITH
{{ optimum.optimum(q, spans, ['nobody']) }},
-- The plateau lies between the nearest candidates on either side that fall short of the level.
liftsql_fenced AS (
    SELECT
        *,
        net_gain < {{ level(q, 'peak') }} AS falls_short,
        max(score_min) FILTER (WHERE falls_short AND score_min < best_cutoff) OVER whole AS short_below,
        min(score_min) FILTER (WHERE falls_short AND score_min > best_cutoff) OVER whole AS short_above
    FROM liftsql_optimum
    WINDOW whole AS ({{ partition(q.payoff_keys) }})
)
SELECT
    {{ leading(q.payoff_keys) }}
    coalesce({{ q.threshold }}, any_value(best_cutoff)) AS shown,
    any_value(slack) AS any_slack,
    min(score_min) FILTER (WHERE coalesce(score_min > short_below, TRUE)) AS plateau_low,
    max(score_max) FILTER (WHERE coalesce(score_min < short_above, TRUE)) AS plateau_high,
    max(score_min) FILTER (WHERE score_min <= best_cutoff AND net_gain <= slack)
        AS break_even_threshold
FROM liftsql_fenced
{{ group_by(q.payoff_keys) }}
{%- endmacro %}

{% macro finds_in_spans(q) -%}
{{ 'yes' if policy.is_grouped(q) and not (q.w or q.holdout.given or q.baseline.given or q.threshold.given) }}
{%- endmacro %}

{% macro found(q, spans=none) -%}
{% set payoff_id = ['payoff_id'] if 'payoff_id' in q.payoff_keys else [] %}
SELECT
    {{ leading(q.payoff_keys) }}
    {{ policy.weighted(q, 0, 'flag_1') }} AS rows_through,
    {% for cell, is_event, is_flagged in (('tp', 1, 1), ('fp', 0, 1), ('fn', 1, 0), ('tn', 0, 0)) %}
    {{ policy.weighted(q, 1, 'outcome' if is_event else '(1 - outcome)', 'flag_1' if is_flagged else '(1 - flag_1)') }} AS {{ cell }},
    {% endfor %}
    min(tp_value - fn_value) AS least_catch,
    max(tp_value - fn_value) AS most_catch,
    min(tn_value - fp_value) AS least_spare,
    max(tn_value - fp_value) AS most_spare,
    {{ policy.moments(q, 'worth') }}
    {{ policy.moments(q, 'edge') }}
    {{ policy.weight_moments(q) }}
{% call policy.valued(q, q.payoff_keys, {'worth': 'is_flagged', 'today': 'is_baseline' if q.baseline.given else 'FALSE'}, true, copies='copies' if spans else none) %}
SELECT{{ dialect.broadcast(q, 'wanted') }}
    scored.*,
    {{ leading(payoff_id, 'wanted') }}
{% if spans %}
    score_min >= shown AS is_flagged,
    unnest([1e0, 0e0]) AS outcome,
    unnest([positives, negatives]) AS copies
FROM {{ spans }} AS scored
{% else %}
    score >= {{ narrowed('shown', pick('scored.model_id', q.score_is_float)) }} AS is_flagged
FROM (SELECT * FROM liftsql_rows WHERE {{ policy.is_measured(q) }}) AS scored
{% endif %}
INNER JOIN liftsql_wanted AS wanted ON {{ same(q.keys, 'scored', 'wanted') }}
{%- endcall %}

{{ group_by(q.payoff_keys) }}
{%- endmacro %}

{% macro answer(q, spans) -%}
liftsql_answer AS (
    SELECT
        {{ leading(q.payoff_keys, 'wanted') }}
        {{ candidates.threshold_columns('shown', 'worth_1_1') }}
        profit_low,
        profit_high,
        edge_1_1 AS gain,
        gain_low,
        gain_high,
        plateau_low,
        plateau_high,
        break_even_threshold,
        CASE {{ candidates.overflows('any_slack + gain + 0 * total_profit') }} END AS problem,
        -- Flagging pays where p * (tp - fn) >= (1 - p) * (tn - fp).
        CASE
            WHEN least_catch = most_catch AND least_spare = most_spare AND least(least_catch, least_spare) >= 0
                THEN {{ ratio('least_spare', 'least_catch + least_spare') }}
        END AS calibrated_threshold
    FROM liftsql_wanted AS wanted
    LEFT JOIN (
        {{ policy.with_intervals(
            'liftsql_found', {'worth': ('profit_low', 'profit_high'), 'edge': ('gain_low', 'gain_high')},
        ) }}
    ) AS found ON {{ same(q.payoff_keys, 'wanted', 'found') }}
)
{%- endmacro %}
