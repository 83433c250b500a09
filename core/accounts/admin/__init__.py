from core.accounts.admin import audit, circles, people, tokens

__all__ = ["audit", "circles", "people", "tokens"]
