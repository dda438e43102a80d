{# The macro script. Every macro stands alone, so that it also works from an attached database. #}
{% import 'statements.sql' as statements %}
{% from 'steps/files.sql' import holds_no_rows, is_parquet_glob, matches, quoted_source %}

{% macro header() -%}
-- liftsql: exact profit curves and lift charts as DuckDB macros. MIT licence.
-- Generated from the templates in sql/ by `make macros`; edit those, not this.
--
--     .read liftsql.sql
--     FROM lift_table('scored.parquet', defaulted, score, bins := 20);
--     FROM best_threshold('loans', status = 'bad', score, payoff := payoff(tp := 8, fp := -3));
--
-- The macros are TEMP, so they change no database. Names that start with liftsql_ are reserved.
{%- endmacro %}

{#
DuckDB may take a column for whole numbers from a sample or from the first file, and then round those that are not.
Only a glob is read by name, since that doubles the detection. Guessing at quotes and comments would treble it, and
could drop a row that starts with #.
`liftsql.register` marks a view of a text file.
#}
{% macro source(function) -%}
{% set is_csv = matches('[.][ct]sv([.]gz|[.]zst)?') %}
query(format(
    'SELECT *, {{ 'liftsql_read AS liftsql_row, ' if function.returns_source_rows }}{0} AS liftsql_is_csv FROM ' || CASE
        WHEN {{ is_csv }}
            THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
        WHEN {{ matches('[.](json|jsonl|ndjson)([.]gz|[.]zst)?') }}
            THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
        WHEN {{ is_parquet_glob }}
            THEN 'read_parquet(''{1}'', union_by_name = {2})'
        ELSE 'query_table(''{1}'')'
    END || ' AS liftsql_read ' || if({{ matches('[.]tsv([.]gz|[.]zst)?') }}, '{{ holds_no_rows() | replace("'", "''") }}', ''),
    {{ is_csv }} OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
    {{ quoted_source }},
    {{ matches('[*?[].*') }}
))
{%- endmacro %}

{% macro payoff() -%}
-- payoff: What each outcome is worth. A cell may be a column or an expression; one that is left out is 0.
CREATE OR REPLACE TEMP MACRO payoff(tp := 0, fp := 0, fn := 0, tn := 0) AS
{ 'tp': tp, 'fp': fp, 'fn': fn, 'tn': tn };
{%- endmacro %}

{% macro saved_payoff() -%}
-- saved_payoff: The payoff of this name in the table payoff_matrices.
CREATE OR REPLACE TEMP MACRO saved_payoff(payoff_name, payoff_table := 'payoff_matrices') AS (
    WITH liftsql_asked AS (SELECT CAST(payoff_name AS VARCHAR) AS asked)
    SELECT
        CASE
            WHEN count(DISTINCT [saved.tp, saved.fp, saved.fn, saved.tn]) FILTER (WHERE saved.name = liftsql_asked.asked) > 1
                THEN error('payoff: several are saved as "' || any_value(liftsql_asked.asked) || '". Keep one.')
            WHEN bool_or(saved.name = liftsql_asked.asked AND saved.tp + saved.fp + saved.fn + saved.tn IS NULL)
                THEN error('payoff: "' || any_value(liftsql_asked.asked) || '" has a NULL cell. Give it a number.')
            WHEN bool_or(saved.name = liftsql_asked.asked)
                THEN any_value({ 'tp': saved.tp, 'fp': saved.fp, 'fn': saved.fn, 'tn': saved.tn })
                FILTER (WHERE saved.name = liftsql_asked.asked)
            ELSE error(concat(
                'payoff: none is saved as "', any_value(liftsql_asked.asked), '". Saved payoffs: ',
                coalesce(string_agg('"' || saved.name || '"', ', ' ORDER BY saved.name ASC), 'none'), '.'
            ))
        END AS cells
    FROM liftsql_asked
    LEFT JOIN query_table(payoff_table) AS saved ON TRUE
);
{%- endmacro %}

{% macro table_macro(q, function, defaults) -%}
-- {{ q.function.name }}: {{ q.function.summary }}
CREATE OR REPLACE TEMP MACRO {{ q.function.name }}(
    source,
    {% for argument in q.function.arguments %}
    {{ argument.name }}{{ ' := ' ~ defaults[argument.name] if not argument.required }}{{ ',' if not loop.last }}
    {% endfor %}
) AS TABLE
{{ statements.chain(q, function) }};
{%- endmacro %}
