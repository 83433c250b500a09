from dataclasses import dataclass

from core.accounts.events import Activity


@dataclass(kw_only=True)
class BackupRestored(Activity):
    action = "backup.restore"
    taken_at: str


class DemoLoaded(Activity):
    action = "demo.load"
