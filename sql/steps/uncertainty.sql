{#
The sampling error of a lift result. It depends on the kind of target, which takes one more scan to learn; a lift
table pays for that scan only if it was asked for intervals or is over 5% off.
#}
{% from 'dialect.sql' import nearest_whole %}
{% from 'steps/numbers.sql' import ratio, scatter, small_sample, total, z %}
{% from 'steps/spans.sql' import changed %}

{% macro measures(q) -%}
{% if q.intervals.on %}
{% for name, factors in {
    'weight': (q.e, q.e), 'cross': ('outcome', q.e), 'actual': ('outcome', 'outcome'), 'events': ('outcome',), 'exposure': (q.e,),
}.items() %}
{{ when(q.intervals.on, total(q.w, q.w, *factors), '0e0') }} AS squared_{{ name }},
{% endfor %}
{% endif %}
{%- endmacro %}

{% macro is_off(predicted, actual) -%}
abs({{ predicted }} - {{ actual }}) > 0.05 * abs({{ actual }})
{%- endmacro %}

{# One row if the scan is needed. No statement if it is known not to be. #}
{% macro wanted(q, spans, for_bias) -%}
{% if for_bias or q.intervals.on or q.is_chained %}
SELECT 1 AS is_wanted
FROM {{ spans }}
{{ group_by(q.keys) }}
HAVING {{ any_of(q.intervals.on, for_bias and is_off('sum(total_predicted)', 'sum(total_actual)')) | sql }}
LIMIT 1
{%- endif %}
{%- endmacro %}

{% macro found(q) -%}
{% set miss = '(outcome - forecast)' %}
{% set is_binary = not q.e and (q.is_binary or q.actual.kind == 'boolean' or q.positive.given is true or q.by_class) %}
SELECT
    {{ leading(q.keys) }}
    count(*) AS rows_found,
    {% if is_binary or (q.actual.kind in ('boolean', 'integer') or q.by_class) and not q.actual_is_rate.on %}
    0e0 AS fraction,
    {% else %}
    max(abs(outcome - {{ nearest_whole(q, 'outcome') }})) AS fraction,
    {% endif %}
    {{ 'bool_or(%s)' % q.exposure.given if q.exposure.given is string else q.exposure.given | sql }} AS has_exposure,
    {# These tell the kind of target, and are half of the scan's cost. #}
    {% for name, evidence in {
        'lowest_actual': 'min(outcome)',
        'highest_actual': 'max(outcome)',
        'plain_actual': 'sum(outcome)',
        'plain_squares': 'sum(outcome * outcome)',
        'plain_misses': 'sum(%s * %s)' % (miss, miss),
    }.items() %}
    {{ '0e0' if is_binary else evidence }} AS {{ name }},
    {% endfor %}
    {% if q.w or q.e %}
    {{ total(q.w, q.w, 'forecast') }} AS poisson_variance,
    {{ total(q.w, q.w, miss, q.e) }} AS miss_cross,
    {{ total(q.w, q.w, q.e, q.e) }} AS weight_squares,
    {{ total(q.w, 'forecast', q.e) }} AS predicted_if_rate,
    {% endif %}
    {# The variance of a binary target follows from forecasts that are probabilities. #}
    {{ '0e0' if is_binary and q.are_probabilities else total(q.w, q.w, miss, miss) }} AS miss_squares,
    {{ total(q.w, q.w, 'forecast', 'forecast') }} AS forecast_squares
FROM liftsql_rows
WHERE is_usable{{ ' AND EXISTS (SELECT 1 FROM liftsql_wanted)' if q.is_chained }}
{{ group_by(q.keys) }}
{%- endmacro %}

{# One row per segment: the totals, the kind of target, and the bias. The kind is one for all segments. #}
{% macro overall(q, spans, for_bias) -%}
{% set whole = 'OVER (%s)' % partition(q.model_keys) %}
liftsql_overall AS (
    SELECT
        {{ leading(q.keys) }}
        {% if for_bias %}
        sum(total_predicted) AS all_predicted,
        min(score_min) AS lowest_forecast,
        max(score_max) AS highest_forecast,
        {% endif %}
        {% if q.intervals.on %}
        {{ ratio('sum(squared_actual)', 'sum(total_actual)') }} AS typical_cost,
        {% endif %}
        sum(row_count) AS all_rows,
        sum(total_weight) AS all_weight,
        sum(total_actual) AS all_actual
    FROM {{ spans }}
    {{ group_by(q.keys) }}
),
liftsql_judged AS (
    SELECT
        overall.*,
        {% if for_bias %}
        {{ ratio('all_predicted', 'all_actual') }} - 1 AS bias,
        {% endif %}
        {% if not q.has_found %}
        FALSE AS is_biased,
        FALSE AS looks_like_rate,
        NULL AS problem
    FROM liftsql_overall AS overall
        {% else %}
        {% if for_bias %}
        {% if not (q.w or q.e) %}
        {# Where every row counts once, the spans have these sums. #}
        all_predicted AS poisson_variance,
        all_actual - all_predicted AS miss_cross,
        all_rows AS weight_squares,
        all_predicted AS predicted_if_rate,
        {% endif %}
        {{ ratio('all_actual - all_predicted', 'all_weight') }} AS mean_miss,
        {{ z }} * sqrt(CASE
            WHEN target_kind = 'binary' AND lowest_forecast >= 0 AND highest_forecast <= 1
                THEN abs(poisson_variance - forecast_squares)
            WHEN target_kind = 'count' AND lowest_forecast >= 0 THEN poisson_variance
            ELSE {{ scatter('miss_squares', 'miss_cross', 'weight_squares', 'mean_miss') }} * {{ small_sample('all_rows') }}
        END) AS sampling_error,
        coalesce({{ is_off('all_predicted', 'all_actual') }} AND abs(all_predicted - all_actual) > sampling_error, FALSE) AS is_biased,
        is_biased AND {{ negate(q.predicted_is_rate.on) | sql }}
        AND NOT ({{ is_off('predicted_if_rate', 'all_actual') }} AND abs(predicted_if_rate - all_actual) > sampling_error) AS looks_like_rate,
        {% endif %}
        target_kind,
        CASE WHEN rows_found > 0 AND rows_found <> all_rows THEN {{ changed | literal(q) }} END AS problem
    FROM liftsql_overall AS overall
    LEFT JOIN (
        SELECT
            *,
            -- Whole amounts are not counts: they scatter far more than Poisson's law allows.
            CASE
                WHEN bool_and(fraction = 0 AND lowest_actual >= 0 AND highest_actual <= 1 AND NOT has_exposure) {{ whole }}
                    THEN 'binary'
                WHEN
                    -- A rate times its exposure is whole only up to rounding.
                    bool_and(fraction < 1e-4 AND lowest_actual >= 0 AND highest_actual < 100.5) {{ whole }}
                    AND 2 * sum(plain_actual) {{ whole }} >= least(
                        sum(plain_misses) {{ whole }},
                        sum(plain_squares) {{ whole }} - pow(sum(plain_actual) {{ whole }}, 2) / sum(rows_found) {{ whole }}
                    )
                    THEN 'count'
                WHEN min(lowest_actual) {{ whole }} = 0 THEN 'cost'
                ELSE 'amount'
            END AS target_kind
        FROM liftsql_found
    ) AS found ON {{ same(q.keys, 'overall', 'found') }}
        {% endif %}
)
{%- endmacro %}

{#
The weight, or the cost, of a typical event. Few events tend to lack the heavy ones, so one more is added: as
heavy as is `typical` of a wider group, but at most twice those seen. Without weights this is exactly 1.
#}
{% macro event_size(name, squares, typical) -%}
least({{ typical }}, 2 * {{ ratio(squares, 'total_actual') }}) AS {{ name }}_added,
{{ ratio('%s + pow(%s_added, 2)' % (squares, name), 'total_actual + %s_added' % name) }} AS {{ name }},
{%- endmacro %}

{#
`relation` with its means and, if asked, the interval of mean_actual: Wilson's for a binary target, the Poisson
score interval for counts, otherwise the ratio estimator's. A cost, which is often zero and never less, is skewed like a count, so its variance too is taken
to grow with its mean. `grain` is z squared times how far one event moves the mean.
#}
{% macro with_means(q, relation) -%}
{% set means %}
SELECT
    *,
    {{ ratio('total_predicted', 'total_weight') }} AS mean_predicted,
    {{ ratio('total_actual', 'total_weight') }} AS mean_actual
FROM {{ relation }}
{% endset %}
{% if not q.intervals.on %}
{{ means }}
{%- else %}
SELECT
    *,
    CASE WHEN mean_actual = 0 AND target_kind <> 'amount' THEN 0 ELSE (mean_actual + grain / 2 - reach) / shrink END AS actual_low,
    CASE WHEN mean_actual = 1 AND target_kind = 'binary' THEN 1 ELSE (mean_actual + grain / 2 + reach) / shrink END AS actual_high
FROM (
    SELECT
        *,
        CASE target_kind WHEN 'binary' THEN 1 + grain ELSE 1 END AS shrink,
        CASE target_kind
            WHEN 'binary' THEN sqrt(abs(grain * mean_actual * (1 - mean_actual) + grain * grain / 4))
            WHEN 'amount' THEN {{ z }} * sqrt(variance) / nullif(total_weight, 0)
            ELSE sqrt(abs(grain * mean_actual + grain * grain / 4))
        END AS reach
    FROM (
        SELECT
            *,
            {{ event_size('event_weight', 'squared_events', 'typical_weight') }}
            {{ event_size('event_cost', 'variance', 'typical_cost') }}
            pow({{ z }}, 2) / nullif(total_weight, 0) * CASE target_kind
                WHEN 'binary' THEN (1 - mean_actual) * event_weight + mean_actual * other_weight
                WHEN 'count' THEN event_weight
                WHEN 'cost' THEN event_cost
                ELSE 0
            END AS grain
        FROM (
            SELECT
                *,
                {{ ratio('squared_exposure', 'total_weight') }} AS typical_weight,
                CASE
                    WHEN mean_actual < 1 - 1e-12 THEN (squared_exposure - squared_events) / (total_weight - total_actual)
                    ELSE typical_weight
                END AS other_weight,
                {{ scatter('squared_actual', 'squared_cross', 'squared_weight', 'mean_actual') }}
                * {{ small_sample('row_count') }} AS variance
            FROM (
                {{ means }}
            ) AS averaged
        ) AS spread
    ) AS grained
) AS reached
{%- endif %}
{%- endmacro %}
