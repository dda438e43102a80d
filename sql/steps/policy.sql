{# Measuring a chosen threshold row by row, which is what holdouts and paired intervals need. #}
{% from 'steps/numbers.sql' import ratio, scatter, small_sample, total, z %}

{% macro is_measured(q) -%}
{{ all_of('is_usable', any_of(negate(q.holdout.given), 'is_holdout') if q.holdout.given else true) }}
{%- endmacro %}

{% macro stakes(q) -%}
{% for cell in ('tp', 'fp', 'fn', 'tn') %}
{{ pick('payoff_id', q.payoffs | map(attribute=cell)) }} AS {{ cell }}_value{{ ',' if not loop.last }}
{% endfor %}
{%- endmacro %}

{#
The caller's rows with their worth under two decisions, each a flag of 1 or 0, and the first one's `edge` over the
second. A jump is by how much more a row is worth as an event than as none.
#}
{% macro valued(flags, with_jumps) -%}
{% set one, other = flags %}
FROM (
    SELECT
        *,
        {% for name in flags if with_jumps %}
        {{ name }}_if_event - {{ name }}_if_none AS {{ name }}_jump,
        {% endfor %}
        {{ '%s_jump - %s_jump AS edge_jump,' % (one, other) if with_jumps }}
        {% for name in flags %}
        outcome * {{ name }}_if_event + (1 - outcome) * {{ name }}_if_none AS {{ name }},
        {% endfor %}
        {{ one }} - {{ other }} AS edge
    FROM (
        SELECT
            {% for name, flag in flags.items() %}
            {{ flag }} * tp_value + (1 - {{ flag }}) * fn_value AS {{ name }}_if_event,
            {{ flag }} * fp_value + (1 - {{ flag }}) * tn_value AS {{ name }}_if_none,
            {% endfor %}
            *
        FROM (
            {{ caller() }}
        ) AS decided
    ) AS staked
) AS valued
{%- endmacro %}

{% macro weight_moments(q) -%}
CAST(count(*) AS DOUBLE) AS row_count,
avg(outcome) AS event_share,
{{ total(q.w) }} AS all_weight,
{{ total(q.w, q.w) }} AS weight_2,
{{ total(q.w, q.w, q.w) }} AS weight_3
{%- endmacro %}

{# NAME_i_j is the sum of weight^i * NAME^j. #}
{% macro moments(q, name) -%}
{% for weights, values in ((1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)) %}
{{ total(*([q.w] * weights + [name] * values)) }} AS {{ name }}_{{ weights }}_{{ values }},
{% endfor %}
{% for side, sign in (('up', '+'), ('down', '-')) %}
{% set jump = '(abs(%s_jump) %s %s_jump)' % (name, sign, name) %}
{{ total(q.w, q.w, jump, jump) }} / 4 / greatest(count_if({{ name }}_jump {{ '>' if loop.first else '<' }} 0), 1) AS {{ name }}_{{ side }},
{% endfor %}
{%- endmacro %}

{#
Intervals for totals. The variance is that of a ratio estimator. Like Wilson's and Poisson's score intervals,
it lets the variance move with the total, so it reaches further on the side of a few large gains. The skew is
itself uncertain, so it never shortens the other side. A sample with few events may hold none where they
matter, so half a typical event is added in each direction.
#}
{% macro with_intervals(relation, ends) -%}
SELECT
    *,
    {% for name, (low, high) in ends.items() %}
    {% set lean, reach = name ~ '_lean', name ~ '_reach' %}
    {{ name }}_1_1 + least(-{{ reach }}, {{ lean }} - sqrt({{ reach }} * {{ reach }} + {{ lean }} * {{ lean }})) AS {{ low }},
    {{ name }}_1_1 + greatest({{ reach }}, {{ lean }} + sqrt({{ reach }} * {{ reach }} + {{ lean }} * {{ lean }})) AS {{ high }},
    {% endfor %}
FROM (
    SELECT
        *,
        {% for name in ends %}
        CASE
            WHEN {{ name }}_scatter > 1e-10 * {{ name }}_2_2 THEN pow({{ z }}, 2) / 2 * {{ name }}_skew / {{ name }}_scatter
            ELSE 0
        END AS {{ name }}_lean,
        {{ z }} * sqrt({{ name }}_scatter * {{ small_sample('row_count') }}) AS {{ name }}_reach,
        {% endfor %}
    FROM (
        SELECT
            *,
            {% for name in ends %}
            {% set mean, up, down = name ~ '_mean', name ~ '_up', name ~ '_down' %}
            {{ scatter(name ~ '_2_2', name ~ '_2_1', 'weight_2', mean) }} + ({{ up }} + {{ down }}) / 2 AS {{ name }}_scatter,
            {{ name }}_3_3 - {{ mean }} * (3 * {{ name }}_3_2 - {{ mean }} * (3 * {{ name }}_3_1 - {{ mean }} * weight_3))
            + (0.5 - event_share) * (pow({{ up }}, 1.5) - pow({{ down }}, 1.5)) AS {{ name }}_skew,
            {% endfor %}
        FROM (
            SELECT *, {% for name in ends %}{{ ratio(name ~ '_1_1', 'all_weight') }} AS {{ name }}_mean, {% endfor %}FROM {{ relation }}
        ) AS centred
    ) AS shaped
) AS reached
{%- endmacro %}
