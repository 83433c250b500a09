from django.conf import settings

from core.jobs.registry import handler
from sessions_app.compaction import compact

handler("compact", slow=True, lease_seconds=settings.LLM_TIMEOUT + 30)(compact.run)
