pytest_plugins = ["tests.database", "tests.scripted", "tests.cast"]
