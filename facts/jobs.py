from django.conf import settings

from core.jobs.registry import handler
from facts import citations, profile
from facts.ingest import pipeline

ONE_CALL = settings.LLM_TIMEOUT + 30

handler("ingest", slow=True, lease_seconds=ONE_CALL)(pipeline.ingest)
handler("profile", slow=True, lease_seconds=ONE_CALL)(profile.condense)
handler("cite", slow=True, lease_seconds=300)(citations.store)
