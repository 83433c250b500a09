"""The settings for logging in, which memoryhub.settings takes in."""

from datetime import timedelta

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "profile"
LINK_URLS = {"join": "join", "first-run": "first-run"}  # for each kind of one-time link, the name of its page

# Cookies ignore the port, so Django's usual names would clash with any other project on localhost.
SESSION_COOKIE_NAME = "memoryhub_login"
CSRF_COOKIE_NAME = "memoryhub_csrf"
CSRF_FAILURE_VIEW = "memoryhub.portal.errors.stale_form"

# By name and address together: by either alone, a stranger or an office neighbour could lock anybody out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_CALLABLE = "memoryhub.portal.errors.locked_out"
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "next"]  # `next` can hold what someone searched for
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
