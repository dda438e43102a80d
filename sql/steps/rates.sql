{# The rates of a confusion matrix. #}
{% from 'steps/numbers.sql' import ratio %}

{# These three rise with tp and fall with fp, so a span's best case bounds them. That is why they take `fp`. #}
{% macro f1(fp) -%}
{{ ratio('2 * tp', '2 * tp + %s + fn' % fp) }}
{%- endmacro %}

{% macro mcc(fp, tn) -%}
{{ ratio('tp * %s - %s * fn' % (tn, fp), 'sqrt((tp + %s) * (%s + fn)) * sqrt((tp + fn) * (%s + %s))' % (fp, tn, tn, fp)) }}
{%- endmacro %}

{% macro youden(fp) -%}
{{ ratio('tp', 'all_positives') }} - {{ ratio(fp, 'all_negatives') }}
{%- endmacro %}

{% macro rate_columns(threshold) -%}
{{ ratio('tp', 'tp + fn') }} AS tpr,
{{ ratio('fp', 'fp + tn') }} AS fpr,
{{ ratio('tn', 'fp + tn') }} AS tnr,
{{ ratio('tp', 'tp + fp') }} AS "precision",
{{ ratio('tn', 'tn + fn') }} AS npv,
{{ ratio('tp + tn', '(tp + fp) + (fn + tn)') }} AS accuracy,
{{ f1('fp') }} AS f1,
{{ mcc('fp', 'tn') }} AS mcc,
{{ ratio('tp * all_weight', '(tp + fp) * all_positives') }} AS lift,
{{ ratio('tn * all_weight', '(tn + fn) * all_negatives') }} AS lift_negative,
-- Net benefit reads the threshold as a probability.
CASE
    WHEN {{ threshold }} >= 0 AND {{ threshold }} < 1
        THEN {{ ratio('tp - fp * %s / (1 - %s)' % (threshold, threshold), 'all_weight') }}
END AS net_benefit,
{%- endmacro %}
