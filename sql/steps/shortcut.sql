{#
A macro must be ready for a segment, exposure, labels of -1 and a payoff that varies by row, which doubles the cost
of its coarse scan. If the call has neither of the first two, and the probed rows neither of the others, it first tries
a scan without them. Only if some later row proves otherwise does the full scan run.
#}
{% import 'steps/rows.sql' as rows %}
{% import 'steps/spans.sql' as spans %}
{% from 'steps/candidates.sql' import stakes %}

{% set cells = ('tp', 'fp', 'fn', 'tn') %}

{# Aggregates for the step `bounds`. #}
{% macro usual(q) -%}
{% for payoff in q.payoffs %}
{% for cell in cells %}
min({{ payoff[cell] }}) AS usual_{{ cell }},
{% endfor %}
{% endfor %}
NOT bool_or({{ any_of(q.segment_inputs[0].given, q.exposure.given) }})
{% for payoff in q.payoffs %}
AND min(actual_value) >= 0
{% for cell in cells %}
AND max({{ payoff[cell] }}) = usual_{{ cell }}
{% endfor %}
{% endfor %}
AS is_usual,
{%- endmacro %}

{# A NULL input makes the bucket NULL. Any other fault, however small, makes it huge or NaN. #}
{% macro tried(q, function) -%}
{% set relation %}
(
    SELECT
        * EXCLUDE (outcome, bucket),
        actual_value AS outcome,
        {{ rows.bucket(q, function) }} + 1e308 * (1e308 * (
            {% for payoff in q.payoffs %}
            {% for cell in cells %}
            abs({{ payoff[cell] }} - usual_{{ cell }}) +
            {% endfor %}
            {% endfor %}
            {{ rows.fault(q) }}
            + {{ 'abs(actual_value * actual_value - actual_value)' if q.payoffs else '0 * actual_value' }}
            {# A cell is NaN anyway unless its own score is finite. #}
            {% for each in q.predictions if function.bucket is defined or q.model_keys %}
            + 0 * {{ each.score }}
            {% endfor %}
        )) AS bucket
    FROM liftsql_rows
    WHERE is_usual
)
{%- endset %}
{{ spans.coarse(q.at_its_simplest, function, relation=relation) }}
{%- endmacro %}

{% macro coarse(q, function) -%}
WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
SELECT
    tried.*,
    {% for name, stake in stakes.items() if q.payoffs %}
    positives * {{ stake.format('usual_tp', 'usual_fn') }} + negatives * {{ stake.format('usual_fp', 'usual_tn') }} AS {{ name }}_1,
    {% endfor %}
    NULL AS segment_1
FROM liftsql_tried AS tried
CROSS JOIN liftsql_bounds
WHERE (SELECT has_held FROM liftsql_trial)
UNION ALL BY NAME
{{ spans.coarse(q, function, relation='(SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial))') }}
{%- endmacro %}
