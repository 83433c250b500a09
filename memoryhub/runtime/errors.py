class StartError(Exception):
    """MemoryHub cannot start. The message is one sentence that says what to do, shown with no traceback."""
