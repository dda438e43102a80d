{# What DuckDB would misread in a set of Parquet files. #}

{# Where the decimals of several files need over 38 digits together, DuckDB drops those after the point. One row each. #}
{% macro rounded_decimals(files) -%}
SELECT
    column_name,
    concat(
        'source: column "', column_name, '" has ', scale, ' decimals in ', file_name,
        ', but beside the other files it would be rounded to ', kept, '. Store it with one type in all files, such as DOUBLE.'
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, '^DECIMAL[(]38, ?([0-9]+)[)]$', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet({{ files }}, union_by_name = true))
) AS together
INNER JOIN parquet_schema({{ files }}) ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL
{%- endmacro %}

{# Only within `query` can a macro read `source` as text, since it may be a bare name. #}
{% macro matches(ending) -%}
regexp_matches(CAST(source AS VARCHAR), '(?i){{ ending }}$')
{%- endmacro %}

{% set is_parquet_glob = matches('[*?[].*[.]parquet') %}
{% set quoted_source = "replace(CAST(source AS VARCHAR), '''', '''''')" %}

{# What is wrong with a macro's files, or NULL. It cannot tell which columns the call reads. #}
{% macro problem(q) -%}
(SELECT min(problem) FROM query(CASE
    WHEN {{ is_parquet_glob }} THEN format({{ rounded_decimals("'{0}'") | literal(q) }}, {{ quoted_source }})
    ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
END))
{%- endmacro %}
