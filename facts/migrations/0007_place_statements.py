from django.db import migrations

# A repeat may have been remembered from any session, so only the statement that made a fact is placed in its session.
PLACE_STATEMENTS = """
    UPDATE facts_episode episode SET calling_session_id = fact.session_id
    FROM facts_fact fact WHERE fact.id = episode.fact_id AND episode.reply -> 'created' ? fact.id::text
"""
CUT_FORGOTTEN_MESSAGES = """
    INSERT INTO sessions_app_cut (forgetting_id, message_id, part)
    SELECT held.forgetting_id, held.message_id, '{}' FROM facts_forgetting_messages held
    JOIN sessions_app_message message ON message.id = held.message_id WHERE message.withheld IS NOT NULL
"""


class Migration(migrations.Migration):
    dependencies = [("facts", "0006_forgetting"), ("sessions_app", "0003_forgetting")]

    operations = [
        migrations.RunSQL(PLACE_STATEMENTS, migrations.RunSQL.noop),
        migrations.RunSQL(CUT_FORGOTTEN_MESSAGES, "DELETE FROM sessions_app_cut"),
    ]
