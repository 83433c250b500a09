pytest_plugins = ["tests.database", "tests.scripted", "tests.cast", "tests.browser", "tests.client.site"]
