from django.db import connection


def tables_holding(text):
    """Looks in every column of every table, whatever its type."""
    found = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT 1 FROM "{table}" t WHERE strpos(lower(t::text), lower(%s)) > 0 LIMIT 1', [text])
            found += [table] * cursor.rowcount
    return found
