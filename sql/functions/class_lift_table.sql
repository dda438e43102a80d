{# Python makes each class a model. A macro cannot know the classes in advance, so it makes them a key. #}
{% import 'steps/bins.sql' as bins %}
{% import 'steps/labels.sql' as labels %}
{% import 'steps/lift.sql' as lift %}
{% import 'steps/uncertainty.sql' as uncertainty %}
{% from 'steps/result.sql' import guard %}

{% set measures, examine, rounds = lift.measures, bins.examine, bins.rounds %}
{% set may_sort = true %}
{% set found, order, may_refuse = uncertainty.found, ['bin'], true %}

{# One row per distinct label. #}
{% macro label_counts(q, relation) -%}
SELECT {{ labels.class_name(q, labels.present(q, 'liftsql_actual'), q.actual.is_text) }} AS class_name, label_rows
FROM (SELECT {{ 'liftsql_is_csv, ' if q.is_macro }}liftsql_actual, count(*) AS label_rows FROM {{ relation }} GROUP BY ALL) AS counted
{%- endmacro %}

{# One row per class to show: those listed, or the most common. #}
{% macro chosen(q) -%}
SELECT
    {{ 'coalesce(listed.class_key, seen.class_key) AS' if q.classes.given }} class_key,
    {{ 'coalesce(seen.class_name, listed.class_name) AS' if q.classes.given }} class_name,
    row_number() OVER (ORDER BY {{ 'listed.place ASC, ' if q.classes.given }}seen.class_rows DESC, seen.class_key ASC) AS class_id
FROM (
    SELECT lower(class_name) AS class_key, min(class_name) AS class_name, sum(label_rows) AS class_rows
    FROM liftsql_labels
    WHERE class_name IS NOT NULL
    GROUP BY ALL
) AS seen
{% if q.classes.given %}
FULL JOIN (
    SELECT lower(class_name) AS class_key, min(class_name) AS class_name, min(place) AS place
    FROM (
        SELECT {{ labels.class_name(q, 'label', "typeof(label) = 'VARCHAR'") }} AS class_name, place
        FROM (SELECT unnest({{ q.classes }}) AS label, generate_subscripts({{ q.classes }}, 1) AS place) AS given
    ) AS named
    GROUP BY ALL
) AS listed ON seen.class_key = listed.class_key
{% endif %}
QUALIFY {{ when(q.classes.given, 'listed.place IS NOT NULL', 'class_id <= coalesce(%s, class_id)' % q.top_classes) }}
{%- endmacro %}

{% macro inputs(q) -%}
-- One row per row of the slice: the arguments as given.
liftsql_given AS NOT MATERIALIZED (
    SELECT
        {% for each in q.inputs if each.argument not in ('predicted', 'classes') %}
        {{ each.sql }} AS {{ each.raw }},
        {% endfor %}
        liftsql_is_csv,
        typeof(predicted) LIKE 'STRUCT%' AS liftsql_is_struct,
        CAST(predicted AS MAP (VARCHAR, DOUBLE)) AS liftsql_scores
    FROM {{ q.source }} AS liftsql_source
    WHERE {{ q.slice }}
),
liftsql_labels AS (
    {{ label_counts(q, 'liftsql_given') }}
),
-- One row per class, with the key of its score and that key's place.
liftsql_classes AS MATERIALIZED (
    SELECT chosen.*, score_key, score_place
    FROM (
        {{ chosen(q) }}
    ) AS chosen
    LEFT JOIN (
        SELECT lower(trim(each_key)) AS class_key, min(each_key) AS score_key, arg_min(place, each_key) AS score_place
        FROM (
            SELECT unnest(map_keys(liftsql_scores)) AS each_key, generate_subscripts(map_keys(liftsql_scores), 1) AS place
            FROM (FROM liftsql_given LIMIT 2048)
        ) AS head
        GROUP BY ALL
    ) AS scored ON chosen.class_key = scored.class_key
    WHERE {{ guard("CASE WHEN score_key IS NULL THEN %s END" % no_score("class_name")) }}
),
-- One row per row and class. A row that lacks the score of one class is skipped for all of them.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        *,
        unnest(class_ids) AS class_id,
        unnest(class_keys) AS class_key,
        unnest(class_scores) AS liftsql_predicted_1
    FROM (
        SELECT
            *,
            CASE WHEN list_count(class_scores) = len(class_scores) AND NOT isnan(list_max(class_scores)) THEN 0 END
                AS liftsql_all_scores
        FROM (
            SELECT
                *,
                CASE
                    -- Only a struct has its keys in the same places in every row.
                    WHEN liftsql_is_struct THEN list_select(map_values(liftsql_scores), score_places)
                    ELSE list_transform(score_keys, lambda each: liftsql_scores[each])
                END AS class_scores
            FROM liftsql_given
            CROSS JOIN (
                SELECT
                    list(class_id) AS class_ids,
                    list(class_key) AS class_keys,
                    list(score_key) AS score_keys,
                    list(score_place) AS score_places
                FROM liftsql_classes
            ) AS listed
        ) AS wide
    ) AS vetted
)
{%- endmacro %}

{% macro no_score(name) -%}
'predicted: class ''' || {{ name }} || ''' has no score. Give it one, or choose others with classes.'
{%- endmacro %}

{% macro wanted(q, spans) -%}
{{ uncertainty.wanted(q, spans, for_bias=false) }}
{%- endmacro %}

{% macro answer(q, spans) -%}
{{ lift.answer(q, spans, for_bias=false) }}
{%- endmacro %}
