"""Django settings. Everything an operator may change is a MEMORYHUB_* environment variable; see docs/settings.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from core import limits
from memoryhub.ops import environment, installation
from memoryhub.portal.settings import *  # noqa: F403

# Read when NumPy is imported. A search multiplies small matrices, and OpenBLAS's threads would spin between them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = False
SECRET_KEY = installation.secret_key()
DATABASES = {"default": {**installation.database(), "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
# None for an external database, whose disk we cannot see.
DATABASE_FOLDER = None if installation.external_database_url() else installation.database_folder(installation.home())
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
AUTH_USER_MODEL = "accounts.Person"
TIME_ZONE = "UTC"
USE_I18N = False

PUBLIC_URL = environment.origin("PUBLIC_URL", "https://memory.example.com")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
elif environment.text("HOST", "127.0.0.1") not in ("localhost", "127.0.0.1", "::1"):
    ALLOWED_HOSTS = ["*"]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Agents on the same machine come straight to a node. A redirect would not unsend a token.
    SECURE_REDIRECT_EXEMPT = [r"^api/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # Only a domain's owner may ask browsers to preload it.
METRICS_TOKEN = environment.text("METRICS_TOKEN")

INSTALLED_APPS = [
    "memoryhub.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.contenttypes",
    "django.contrib.postgres",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django_q",
    "axes",
    "core.accounts",
    "core.jobs",
    "core.search",
    "sessions_app",
    "facts",
    "memoryhub.transfer",
    "memoryhub.portal",
    "memoryhub.ops",
    "memoryhub.apps.MemoryHubConfig",
]
MIDDLEWARE = [
    "memoryhub.ops.metrics.count_requests",
    "memoryhub.ops.probes.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "memoryhub.portal.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "memoryhub.urls"
ASGI_APPLICATION = "memoryhub.asgi.application"
APPEND_SLASH = False
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["sessions_app.authentication.CallingSessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["core.api.formats.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["core.api.formats.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "core.api.formats.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "memoryhub.openapi.Schema",
    "EXCEPTION_HANDLER": "core.api.problems.handle",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "MemoryHub",
    "DESCRIPTION": "Long-term memory for AI agents.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_PATCH": False,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
}

Q_CLUSTER = {
    "name": "memoryhub",
    "broker_class": "core.jobs.broker.JobBroker",
    "orm": "default",
    "workers": max(2, environment.number("WORKERS", 3, 1, 256)),
    "timeout": 900,
    "retry": 960,
    "poll": 0.1,
    "queue_limit": 1,
    "recycle": 100_000,
    "save_limit": -1,
    "ack_failures": True,
    "catch_up": False,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacting": {"()": "memoryhub.logs.RedactingFormatter", "fmt": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

LLM_BASE_URL = environment.url("LLM_BASE_URL", "http://localhost:11434/v1")
LLM_MODEL = environment.text("LLM_MODEL")
LLM_API_KEY = environment.text("LLM_API_KEY")
LLM_TIMEOUT = environment.number("LLM_TIMEOUT", 120.0, 1, 3600)
# The most conversation text in one call. The default leaves room for the prompt and the reply in an 8k context.
LLM_INPUT_TOKENS = environment.number("LLM_INPUT_TOKENS", 2000, 100, 10_000_000)
RECALL_COMPRESSORS = [name.strip() for name in environment.text("RECALL_COMPRESSORS").split(",") if name.strip()]
RECALL_DEADLINE = environment.number("RECALL_DEADLINE", 4.0, 0.1, 3600)

EMBEDDING_BASE_URL = environment.url("EMBEDDING_BASE_URL", "http://localhost:11434/v1")
EMBEDDING_MODEL = environment.text("EMBEDDING_MODEL")
EMBEDDING_API_KEY = environment.text("EMBEDDING_API_KEY")
EMBEDDING_FILE = environment.text("EMBEDDING_FILE")
EMBEDDING_POOLING = environment.text("EMBEDDING_POOLING", "mean")
EMBEDDING_QUERY_PREFIX = environment.text("EMBEDDING_QUERY_PREFIX")
EMBEDDING_DOCUMENT_PREFIX = environment.text("EMBEDDING_DOCUMENT_PREFIX")
EMBEDDING_THRESHOLD = environment.number("EMBEDDING_THRESHOLD", 0.35, 0, 1)

SEARCH_FUSION = environment.text("SEARCH_FUSION", "score")
SEARCH_FULL_SCAN = environment.number("SEARCH_FULL_SCAN", 2000, 1, 1_000_000_000)
SEARCH_WEIGHTS: dict[str, float] = environment.json_value("SEARCH_WEIGHTS", "{}")
