{#
The best candidate, and the spans that might hide a better one. A span's best case takes all of its gains and
none of its losses; if even that falls short of the best candidate so far, the span stays closed.
#}
{% import 'steps/rates.sql' as rates %}
{% from 'steps/candidates.sql' import candidates, priced %}

{% macro objective(q, profit, fp, tn, undefined) -%}
{% set mcc = 'coalesce(%s, %s)' % (rates.mcc(fp, tn), undefined) if undefined else rates.mcc(fp, tn) %}
{{ cases(
    (q.maximize.is_in('f1'), rates.f1(fp)),
    (q.maximize.is_in('mcc'), mcc),
    (q.maximize.is_in('youden'), rates.youden(fp)),
    otherwise=profit,
) }}
{%- endmacro %}

{% macro is_limited(q) -%}
{{ 'yes' if q.max_rows_flagged.given or q.max_share_flagged.given or q.budget.given }}
{%- endmacro %}

{% macro is_constrained(q) -%}
{{ 'yes' if is_limited(q) or q.min_precision.given or q.min_recall.given }}
{%- endmacro %}

{# The limits, which only get harder to meet as the threshold falls, with `part` of the span left out. #}
{% macro fits(q, rows_out, part_out) -%}
{{ all_of(
    when_given(q.max_rows_flagged, 'rows_through%s <= %s' % (rows_out and ' - ' ~ rows_out, q.max_rows_flagged)),
    when_given(
        q.max_share_flagged,
        'tp + fp%s <= (%s + 1e-12) * all_weight' % (part_out and ' - %s * (positives + negatives)' % part_out, q.max_share_flagged),
    ),
    when_given(
        q.budget,
        'spent%s <= %s + 1e-12 * spent' % (part_out and ' - %s * coalesce(spend, 0)' % part_out, q.budget),
    ),
) | sql }}
{%- endmacro %}

{% macro reaches(q, fp) -%}
{{ all_of(
    when_given(q.min_precision, 'tp >= (%s - 1e-12) * (tp + %s)' % (q.min_precision, fp)),
    when_given(q.min_recall, 'coalesce(tp / nullif(all_positives, 0), 0) >= %s - 1e-12' % q.min_recall),
) | sql }}
{%- endmacro %}

{# Besides what `candidates` offers, a step may need the 'inside': the most that a threshold within a span could achieve. #}
{% macro best(q, spans, needs) -%}
{% set keys = q.payoff_keys %}
{% set by_rate = q.maximize.is_in('f1', 'mcc', 'youden') %}
{% set only_allowed = ' FILTER (WHERE is_allowed)' if is_constrained(q) else '' %}
{{ candidates(q, spans, needs + ['matrix'] * (1 if by_rate or is_constrained(q) else 0)) }},
{# This is read three times. Storing it is quicker to plan; for many spans, storing only their running sums is leaner. #}
-- One row per candidate, with what it achieves.
liftsql_rated AS {{ 'NOT ' if q.has_many_spans }}MATERIALIZED (
    SELECT
        *,
        {% if 'inside' in needs %}
        {% if by_rate or q.min_precision.given %}
        greatest(fp - negatives * (1 + 1e-12), 0) AS least_fp,
        {% endif %}
        {% if by_rate %}
        -- MCC is undefined at the two ends, and negative next to them.
        {% endif %}
        {{ objective(q, 'net_gain + ' ~ priced(q, 'span_loss'), 'least_fp', '(tn + negatives)', 'CASE WHEN all_positives * all_negatives > 0 THEN 0 END') }} AS best_case,
        {% if is_constrained(q) %}
        {{ fits(q, '(row_count - 1)', '1') }} AS may_fit,
        may_fit AND {{ reaches(q, 'least_fp') }} AS may_be_allowed,
        {% endif %}
        {% endif %}
        {% if is_constrained(q) %}
        {{ fits(q, '', '') }} AS does_fit,
        does_fit AND {{ reaches(q, 'fp') }} AS is_allowed,
        {% endif %}
        {{ objective(q, 'net_gain', 'fp', 'tn', none) }} AS objective,
        {{ when(by_rate, '1e-12', '1e-12 * ' ~ priced(q, 'profit_scale')) }} AS slack
    FROM liftsql_candidates
),
-- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
liftsql_best AS (
    SELECT
        {{ leading(keys, 'rated') }}
        any_value(peak) AS peak,
        any_value(slack) AS any_slack,
        max(if({{ all_of(not is_constrained(q) or 'is_allowed', is_level('objective')) }}, score_min, NULL)) AS best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN (
        SELECT {{ leading(keys) }} max(objective){{ only_allowed }} AS peak FROM liftsql_rated {{ group_by(keys) }}
    ) AS peaks ON {{ same(keys, 'rated', 'peaks') }}
    {{ 'GROUP BY ALL' if keys }}
)
{%- endmacro %}

{% macro optimum(q, spans, needs) -%}
{{ best(q, spans, needs) }},
-- The candidates, each with the best of its segment and payoff.
liftsql_optimum AS (
    SELECT rated.*, peak, best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN liftsql_best AS best ON {{ same(q.payoff_keys, 'rated', 'best') }}
)
{%- endmacro %}

{% macro is_level(value) -%}
coalesce({{ value }} >= peak - slack, peak IS NULL)
{%- endmacro %}

{# A span below the winner must beat it. One above it need only draw level. #}
{% macro may_hold_best(q) -%}
{{ 'may_be_allowed AND ' if is_constrained(q) }}(
    best_cutoff IS NULL
    OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
    OR (score_min >= best_cutoff AND {{ is_level('best_case') }})
)
{%- endmacro %}

{# Leaving out nobody can only lower the peak, and so open a few spans more. #}
{% macro examine(q, spans, also=false, needs=[]) -%}
{{ optimum(q, spans, needs + ['inside']) }},
liftsql_examined AS (
    SELECT
        *,
        {{ any_of(may_hold_best(q), also) }} AS must_open
    FROM liftsql_optimum
)
{%- endmacro %}

{# Near a smooth peak many buckets come close, so one statement splits them once before it goes score by score. #}
{% set rounds = [64, none] %}
