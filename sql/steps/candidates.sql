{# From spans to thresholds: each span's lowest score is a candidate, which flags that span and all above it. #}
{% from 'steps/numbers.sql' import infinity, ratio, total %}

{% macro counts(q) -%}
{{ total('outcome', q.w) }} AS positives,
{{ 'sum(weight_value - outcome * weight_value)' if q.w else 'count(*) - sum(outcome)' }} AS negatives,
{{ '0e0' if q.is_plain or q.positive.given is true or q.actual.kind == 'boolean' else 'min(actual_value)' }} AS lowest_label,
{%- endmacro %}

{# What is summed for a payoff that varies by row, from what a row is worth if it is flagged and if it is not. #}
{% set stakes = {'gain': '({0} - {1})', 'swing': 'abs({0} - {1})', 'base': '{1}', 'scale': '(abs({0}) + abs({1}))'} %}

{# A constant payoff needs only the counts. #}
{% macro measures(q) -%}
{{ counts(q) }}
{% for payoff in q.payoffs if not payoff.is_constant %}
{% set worth = '(outcome * %s + (1 - outcome) * %s)' %}
{% for name, stake in stakes.items() %}
{{ total(stake.format(worth % (payoff.tp, payoff.fp), worth % (payoff.fn, payoff.tn)), q.w) }} AS {{ name }}_{{ payoff.id }},
{% endfor %}
{% endfor %}
{% if q.cost.given %}
{{ when(q.budget.given, total('cost_value', q.w), '0e0') }} AS spend,
{% endif %}
{%- endmacro %}

{# One column of the candidates, for each one's payoff. A gain is a profit less that of flagging nobody. #}
{% macro priced(q, what) -%}
{% set each = [] %}
{% for payoff in q.payoffs %}
{% set tp, fp, fn, tn, id = payoff.tp, payoff.fp, payoff.fn, payoff.tn, payoff.id %}
{% set catch, alarm = '(%s - %s)' % (tp, fn), '(%s - %s)' % (fp, tn) %}
{% do each.append({
    'net_gain': ('tp * %s + fp * %s' % (catch, alarm), 'gain_through_%d' % id),
    'span_gain': ('positives * %s + negatives * %s' % (catch, alarm), 'gain_%d' % id),
    'span_loss': ('-positives * least(%s, 0) - negatives * least(%s, 0)' % (catch, alarm), '(swing_%d - gain_%d) / 2' % (id, id)),
    'total_profit': ('tp * %s + fp * %s + fn * %s + tn * %s' % (tp, fp, fn, tn), 'all_base_%d + gain_through_%d' % (id, id)),
    'profit_flag_none': ('all_positives * %s + all_negatives * %s' % (fn, tn), 'all_base_%d' % id),
    'profit_flag_all': ('all_positives * %s + all_negatives * %s' % (tp, fp), 'all_base_%d + all_gain_%d' % (id, id)),
    'profit_scale': (
        'all_positives * (abs(%s) + abs(%s)) + all_negatives * (abs(%s) + abs(%s))' % (tp, fn, fp, tn),
        'all_scale_%d' % id,
    ),
}[what][0 if payoff.is_constant else 1]) %}
{% endfor %}
({{ pick('payoff_id', each) }})
{%- endmacro %}

{# A running sum costs more than the sort beneath it, so below this many rows one sum carries two counts. #}
{% set packable_rows = 2 ** 26 %}

{#
One row per candidate and payoff. Planning a statement takes longer than running it, so a step asks for what it
`needs`: 'nobody' as a candidate, the whole 'matrix', the 'ends' of the scores, or the 'next' span down. Each
cutoff of the relation `marks` becomes an empty span, and so a candidate that flags the spans from there up.
#}
{% macro candidates(q, spans, needs, marks=none) -%}
{% set is_packed = not q.w and q.most_rows < packable_rows %}
-- One row per segment.
liftsql_totals AS MATERIALIZED (
    SELECT
        {{ leading(q.keys) }}
        {% for payoff in q.payoffs if not payoff.is_constant %}
        {% for name in ['gain', 'base'] * ('matrix' in needs) + ['scale'] %}
        sum({{ name }}_{{ payoff.id }}) AS all_{{ name }}_{{ payoff.id }},
        {% endfor %}
        {% endfor %}
        {% if 'ends' in needs %}
        count(*) AS span_count,
        min(score_min) AS lowest_score,
        max(score_max) AS highest_score,
        sum(row_count) AS all_rows,
        {% endif %}
        {% if 'matrix' in needs and q.w %}
        min(if(positives > 0, score_min, NULL)) AS lowest_positive,
        min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
        {% endif %}
        sum(positives) AS all_positives,
        sum(negatives) AS all_negatives
    FROM {{ spans }}
    {{ group_by(q.keys) }}
),
-- One row per candidate, with all that it flags.
liftsql_running AS {{ 'MATERIALIZED ' if q.has_many_spans }}(
    SELECT
        *,
        {% for payoff in q.payoffs if not payoff.is_constant %}
        coalesce(sum(gain_{{ payoff.id }}) OVER downward, 0) AS gain_through_{{ payoff.id }},
        {% endfor %}
        {% if q.cost.given %}
        {{ when(q.budget.given, 'coalesce(sum(spend) OVER downward, 0)', '0e0') }} AS spent,
        {% endif %}
        {% if 'next' in needs %}
        lead(score_max) OVER downward AS next_score,
        {% endif %}
        {% if 'ends' in needs %}
        lead(bucket) OVER downward AS next_bucket,
        lag(score_min) OVER downward AS score_above,
        {% endif %}
        {% if is_packed %}
        -- Both counts in one sum, which is exact: each takes under half of a double's bits.
        sum(row_count + positives / {{ packable_rows }}) OVER downward AS both_counts
        {% else %}
        {{ 'sum(negatives) OVER downward AS fp,' if q.w }}
        sum(row_count) OVER downward AS rows_through,
        sum(positives) OVER downward AS tp
        {% endif %}
    {% if 'nobody' in needs or marks %}
    FROM (
        SELECT * FROM {{ spans }}
        UNION ALL BY NAME
        SELECT
            {{ leading(q.keys, 'totals') }}
            {% if marks %}
            marks.*{{ ' EXCLUDE (model_id)' if q.model_keys }},
            cutoff AS score_min,
            {% else %}
            -- An empty span at infinity, which flags nobody.
            {{ infinity }} AS score_min,
            {{ infinity }} AS score_max,
            {% endif %}
            0e0 AS row_count,
            0e0 AS positives,
            0e0 AS negatives
        {% if marks and q.keys %}
        FROM liftsql_totals AS totals
        INNER JOIN {{ marks }} AS marks ON {{ same(q.model_keys, 'totals', 'marks') }}
        {% elif marks %}
        FROM {{ marks }} AS marks
        {% elif q.keys %}
        FROM liftsql_totals AS totals
        {% endif %}
    ) AS with_empty
    {% else %}
    FROM {{ spans }}
    {% endif %}
    WINDOW downward AS ({{ words(partition(q.keys), 'ORDER BY score_min DESC' ~ (', row_count DESC' if marks else ''), 'ROWS UNBOUNDED PRECEDING') }})
),
liftsql_candidates AS (
    SELECT
        *{{ ' EXCLUDE (totals.%s)' % q.keys | join(', totals.') if q.keys }},
        {% if is_packed %}
        floor(both_counts) AS rows_through,
        (both_counts - rows_through) * {{ packable_rows }} AS tp,
        {% endif %}
        {{ 'rows_through - tp AS fp,' if not q.w }}
        {% if 'matrix' in needs %}
        {% if q.w %}
        -- Below a class's last row none of it is left, whatever rounding says.
        {% endif %}
        {% for name, flagged, class in (('fn', 'tp', 'positive'), ('tn', 'fp', 'negative')) %}
        {% set rest = 'all_%ss - %s' % (class, flagged) %}
        {{ when('score_min > lowest_' ~ class, 'abs(%s)' % rest, '0e0') if q.w else rest }} AS {{ name }},
        {% endfor %}
        all_positives + all_negatives AS all_weight,
        {% endif %}
        {{ priced(q, 'net_gain') }} AS net_gain
    FROM liftsql_running AS running
    INNER JOIN liftsql_totals AS totals ON {{ same(q.keys, 'running', 'totals') }}
    {% if q.payoffs | length > 1 %}
    CROSS JOIN {{ numbered('payoff_id', q.payoffs) }}
    {% endif %}
)
{%- endmacro %}

{# A branch of a CASE that words a problem. #}
{% macro overflows(profit) -%}
WHEN NOT isfinite({{ profit }}) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.'
{%- endmacro %}

{% macro threshold_columns(threshold, total_profit) -%}
{{ threshold }} AS threshold,
CAST(rows_through AS BIGINT) AS rows_flagged,
{{ ratio('tp + fp', '(tp + fp) + (fn + tn)') }} AS share_flagged,
tp,
fp,
fn,
tn,
{{ total_profit }} AS total_profit,
{{ ratio('total_profit', 'all_weight') }} AS average_profit,
{%- endmacro %}
