{# The table of saved payoffs. Every change is one statement, so it happens whole or not at all. #}

{% macro create() -%}
CREATE TABLE IF NOT EXISTS payoff_matrices (
    name VARCHAR PRIMARY KEY,
    tp DOUBLE NOT NULL,
    fp DOUBLE NOT NULL,
    fn DOUBLE NOT NULL,
    tn DOUBLE NOT NULL
)
{%- endmacro %}

{# MERGE, since a table made by hand may have no key. #}
{% macro upsert(name, cells) -%}
MERGE INTO payoff_matrices AS saved
USING (VALUES ({{ name }}, {{ cells | join(', ') }})) AS given (name, tp, fp, fn, tn) ON saved.name = given.name
WHEN MATCHED THEN UPDATE SET tp = given.tp, fp = given.fp, fn = given.fn, tn = given.tn
WHEN NOT MATCHED THEN INSERT (name, tp, fp, fn, tn) VALUES (given.name, given.tp, given.fp, given.fn, given.tn)
{%- endmacro %}

{% macro delete(name) -%}
DELETE FROM payoff_matrices WHERE name = {{ name }}
{%- endmacro %}

{% macro listing(exists) -%}
SELECT
    CAST(name AS VARCHAR) AS name,
    CAST(COLUMNS(['tp', 'fp', 'fn', 'tn']) AS DOUBLE)
FROM {{ 'payoff_matrices' if exists else '(SELECT NULL, NULL, NULL, NULL, NULL LIMIT 0) AS nothing (name, tp, fp, fn, tn)' }}
ORDER BY name ASC
{%- endmacro %}

{% macro existence() -%}
SELECT 1 FROM information_schema.tables
WHERE lower(table_name) = 'payoff_matrices' AND in_search_path(table_catalog, table_schema)
{%- endmacro %}

{% macro is_read_only() -%}
SELECT 1 FROM duckdb_databases() WHERE database_name = current_database() AND readonly
{%- endmacro %}

{# Where a payoff would be saved. NULL for a database in memory. #}
{% macro database_file() -%}
SELECT path FROM duckdb_databases() WHERE database_name = current_database()
{%- endmacro %}
