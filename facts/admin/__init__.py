from facts.admin import facts, forgotten, offboarding

__all__ = ["facts", "forgotten", "offboarding"]
