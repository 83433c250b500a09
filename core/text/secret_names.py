"""Whether the value of a field is a secret. The less the field's name tells, the more the value has to."""

import re
from enum import Enum, auto
from functools import lru_cache

from core.text.secret_values import (
    MEASURE,
    ORDINARY,
    SLUG,
    is_code,
    is_generated,
    is_literal_password,
    is_mixed,
    is_noisy,
    is_odd,
    is_placeholder,
    is_random,
    is_store,
)

MAX_NAME = 64
SHORT_NAMES = ("pass", "pw", "pwd")
VAGUE_NAMES = ("tokens", "credential", "credentials", "auth", "auths")
NAME_BACKWARDS = re.compile(r"[\w.-]*", re.A)

# These patterns read a name as lower-case words joined by underscores.
WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d+$)")
NAME = re.compile(
    r"(?P<before>.*)(?P<word>pass(?:word|wd|phrase|code|wort)|key|secret|token|authorization"
    r"|(?:(?<![a-z])|(?<=db|pg)|(?<=store))(?:pass|pwd?|credential|auth))(?P<plural>s?)(?P<after>(?:_[a-z0-9]+)*)"
)
SECRET_KEY = re.compile(r"(?:api|access|secret|private|account|auth|master|signing|encryption)_?$")
LIKELY_KEY = re.compile(
    r"(?:app|application|licen[cs]e|client|consumer|service|role|admin|jwt|hmac|aes|subscription|shared|deploy"
    r"|webhook|nonce|logged_in|openai|anthropic|azure|stripe|maps|mailgun|sendgrid)_?$"
)
# API_KEY_PROD is an API key, and API_KEY_ID is not.
VARIANT = re.compile(
    r"(?:_(?:prod|production|live|stag(?:e|ing)|dev|development|test|qa|uat|local|sandbox|old|new|backup|primary"
    r"|secondary|replica|admin|root|r[ow]|readonly|value|base|b64|base64|hex|confirm(?:ation)?|v?\d+))*"
)
ABOUT_A_SECRET = re.compile(
    r"_(?:id|uuid|name|ref|arn|file|filename|path|dir|ur[il]|endpoint|host|hash|hashe[dr]|digest|sha\d*|checksum"
    r"|fingerprint|thumbprint|type|format|regexp?|re|pattern|char|charset|alphabet|header|prefix|field|label|version"
    r"|algorithm|at|date|time|address|contract|mint|user|username|email|public|pub)s?(?![a-z])"
)
OTHER_TOKEN = re.compile(
    r"(?:page|next|continuation|sync|cursor|claim|design|colou?r"
    r"|(?<![a-z])(?:[be]os|pad|unk|sep|cls|mask|stop|max|min|num))_?$"
)
OTHER_KEY = re.compile(r"public|pub_|publishable")
OTHER_PASS = re.compile(r"(?:first|second|last|single|multi|render|low|high|tests|boarding|season|ski|day)_$")
# `show_password` is a label or a switch.
ACTION = re.compile(r"(?:^|_)(?:show|hide|enter|forgot|change|require|ask|skip|wrong|invalid)_$")
# Kubernetes and its charts use these for the name of the object that holds a secret.
NAMES_A_SECRET = re.compile(r"existing|(?:external|sealed|pull|tls|cert|kubernetes|k8s|credentials?|password)_$")
CREDENTIAL_TOKEN = re.compile(r"api|auth|access|refresh|bearer|session|bot|admin|secret|private|verify")


class Holds(Enum):
    PASSWORD = auto()  # whatever a person may choose
    KEY = auto()
    KEY_OR_NAME = auto()  # `existingSecret`, or a `token` that may be a lexer's or a designer's
    MAYBE_PASSWORD = auto()  # `pass`, `change_password`
    PASSWORD_OR_OPTION = auto()  # `PASSWORD_BILLING`, `PASSWORD_POLICY`
    MAYBE_KEY = auto()  # `MAPS_KEY`, `TOKEN_GITHUB`
    AUTHORIZATION = auto()


def name_before(text: str, end: int) -> str:
    """The name that ends there, with the word before it in a label such as "API key" or "design token"."""
    lead = text[max(0, end - MAX_NAME) : end]
    backwards = NAME_BACKWARDS.match(lead[::-1])
    start = len(lead) - (backwards.end() if backwards else 0)
    if lead[start:].lower() in ("key", "token", "secret") and lead.endswith(" ", 0, start):
        return " ".join(lead.rpartition("\n")[2].rsplit(" ", 2)[-2:])
    if lead.endswith("\\", 0, start):  # The n of an escaped line break is no part of it.
        start += 1
    return lead[start:]


def is_secret_under(name: str, value: str) -> bool:
    """Whether a literal value is a secret, given the name of its field."""
    holds = what_it_holds(name)
    if not holds or is_placeholder(value):
        return False
    match holds:
        case Holds.PASSWORD:
            return is_literal_password(value)
        case Holds.KEY:
            return is_random(value) and not is_store(value)
        case Holds.KEY_OR_NAME:
            return is_random(value) and not SLUG.fullmatch(value)
        case Holds.MAYBE_PASSWORD:
            if name.lower() == "pass" and MEASURE.fullmatch(value):
                return False
            return is_odd(value) if name.lower() in SHORT_NAMES else is_mixed(value)
        case Holds.PASSWORD_OR_OPTION:
            return len(value) >= 8 and is_generated(value)
        case Holds.MAYBE_KEY:
            return len(value) >= 16 and is_random(value) and is_generated(value) and not SLUG.fullmatch(value)
        case Holds.AUTHORIZATION:
            return is_random(value.rpartition(" ")[2])


def is_secret_in_cell(name: str, value: str) -> bool:
    """A table holds results and descriptions far more often than secrets, and its "Pass" is a result."""
    return not name.lower().endswith("pass") and is_mixed(value) and not is_code(value) and is_secret_under(name, value)


def is_variable(name: str) -> bool:
    return name.rpartition(".")[2].isupper()


def is_secret_setting(name: str, value: str) -> bool:
    """The same where the syntax is certain. An environment variable's value may then be a plain word."""
    holds = what_it_holds(name)
    if not holds or not is_variable(name) or is_placeholder(value) or ORDINARY.fullmatch(value):
        return is_secret_under(name, value)
    if " " in value:
        return is_noisy(value) or is_secret_under(name, value)
    if holds is Holds.PASSWORD:
        return len(value) >= 3
    if holds is Holds.KEY:
        is_other = is_store(value) or (value.isdigit() and value.endswith("000"))
    else:
        is_other = holds is not Holds.KEY_OR_NAME or bool(MEASURE.fullmatch(value) or SLUG.fullmatch(value))
    return (len(value) >= 10 and not is_other) or is_secret_under(name, value)


def what_it_holds(name: str) -> Holds | None:
    return _read_name(name[-MAX_NAME:])


@lru_cache(maxsize=1024)
def _read_name(name: str) -> Holds | None:
    parts = NAME.fullmatch(WORD_BREAK.sub("_", name).lower().rstrip("_"))
    if not parts or ABOUT_A_SECRET.search(parts["after"]):
        return None
    before, word = parts["before"], parts["word"]
    is_exact = bool(VARIANT.fullmatch(parts["after"]))
    if word in SHORT_NAMES:
        if not is_exact or OTHER_PASS.search(before):
            return None
        return Holds.PASSWORD if before else Holds.MAYBE_PASSWORD
    if word.startswith("pass"):
        if not is_exact:
            return Holds.PASSWORD_OR_OPTION
        return Holds.MAYBE_PASSWORD if ACTION.search(before) else Holds.PASSWORD
    if word == "authorization":
        return Holds.AUTHORIZATION if is_exact else None
    if word == "key" and not SECRET_KEY.search(before):
        return Holds.MAYBE_KEY if LIKELY_KEY.search(before) and not OTHER_KEY.search(before) else None
    if word == "token" and OTHER_TOKEN.search(before):
        return None
    if not is_exact or word + parts["plural"] in VAGUE_NAMES:
        return Holds.MAYBE_KEY
    if word == "token":
        return Holds.KEY if CREDENTIAL_TOKEN.search(before) else Holds.KEY_OR_NAME
    is_alone = not before and not is_variable(name)
    return Holds.KEY_OR_NAME if is_alone or NAMES_A_SECRET.search(before) else Holds.KEY
