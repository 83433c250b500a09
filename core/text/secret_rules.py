"""What a secret looks like: a known shape, or a telling value next to a word such as "password".

A false redaction is lost data, so a pattern only finds a candidate, and the rule's judge decides.
To stay linear, no pattern may fail after an unbounded run that another of its matches could start inside.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

REDACTED = "[redacted]"

# The start of a word, which may follow an escaped line break or a percent-escape.
START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
VENDOR_KEYS = {
    "mh_": r"mh_[\w-]{43}(?![A-Za-z0-9])",
    "sk-": r"sk-(?:(?:proj|ant|or|svcacct|admin)-|(?=[\w-]{0,40}[A-Z]|[a-z0-9]{20}))[\w-]{20,}",
    "k_live_ k_test_ whsec_": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "akia asia": r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
    "aiza gocspx- ya29.": r"AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,}",
    "xox xapp-": r"(?:xox[abeprs]|xapp)-\d[\w-]{16,}",
    "hooks.slack.com": r"(?<=hooks\.slack\.com/services/)T\w{6,14}/B\w{6,14}/\w{20,}",
    "hf_ gsk_ npm_ r8_ xai- pplx- _v1_": r"(?:hf_|gsk_|npm_|r8_|xai-|pplx-|do[opr]_v1_)[A-Za-z0-9]{32,}",
    "pypi-age": r"pypi-AgE[\w-]{40,}",
    "sg.": r"SG\.[\w-]{22}\.[\w-]{43,}",
    "age-secret-key-": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "eyj": r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*",
}
PEM = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{20,})++)"
)

PASSWORD = r"pass(?:word|wd|phrase|code|wort)|(?<=[_.-])(?:pass|pwd?)|(?<=;)pwd"
KEY = r"(?:api|access|secret|private|account|auth|master|signing|encryption)[_ -]?key(?:_base)?|secret|token"
NAME = rf"(?P<name>(?P<password>{PASSWORD})|{KEY})"
NAMES = "pass pw key secret token"
SECRET_NAME = re.compile(rf"(?:{NAME}|^(?P<short>pass|pwd))s?$|authorization$", re.I)
NOT_CREDENTIAL = re.compile(r"(?:page|next|continuation|sync|cursor|claim|[be]os|pad|unk)[_-]?$", re.I)

PASSWORD_ABROAD = (
    "passwort|kennwort|mot de passe|contraseña|senha|palavra-passe|wachtwoord|hasło|lösenord|пароль"
    "|密码|密碼|口令|비밀번호|비밀 번호|비번|암호|패스워드|パスワード|暗証番号"
)
IS = r"(?:is|was|ist|lautet|est|es|é|è|är|jest|to|это|[—–-])(?: (?:now|still|jetzt|ahora))?:?"
FOR = r"(?: (?:for|to|of|on|at|für|vom|du|de|del|para|pour|do|da|di|per|voor|от|для)(?: [^\s]{1,40}){1,4}?)?"
CHANGED = r"(?: (?:has been |was |is )?(?:changed|set|reset))?"
IS_IN_CJK = r" ?(?:就?是|[为為]|[改设設]置?[成为為]了?|[은는이가를]|[はがを]|[:：=])[:：、]? ?"

QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,512}+)(?P=quote)"""
CURLY = r"[“‘„«「『] ?(?P<curly>[^\n“”‘’«»「」『』]{1,128}?) ?[”“’»」』]"
# A bare value ends at a space, a quote, CJK text, or the next field of a query or connection string.
# Case matters in it: folded, the Kelvin sign in that range would take the letter k with it.
BARE = r"""(?P<bare>(?-i:(?![&;,]\w{1,40}=)[^\s"'`\\\u2000-\U0010ffff])++)"""
VALUE = rf"(?:{QUOTED}|{CURLY}|{BARE})"

PLACEHOLDER = re.compile(
    r"(?i:redacted|\byour|your[_-]|example|placeholder|change[_-]?me|[_-]here$|xxx|^(?:my|the|new|old)?[_-]?"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api[_-]?)?key)$)|\*\*\*|\.\.\.|…|^\W*$|^<.*>$|^\[.*\]$|^\$?\{|^\$\("
    r"|^\$(?:[A-Z0-9_]+|[A-Za-z_]+)$|^%(?:\(|s$|\w+%$)|^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)+$|^(?:~|\.\.?)?/[a-z._-]+(?:/|$)|^\w+://"
)
CODE = re.compile(r"[(\[{*]|[A-Za-z_][\w.]*+[(\[<]|[A-Za-z_]\w*+(?:(?:\.|->|::)[A-Za-z_]\w*+)+$|[a-z]*(?:_[a-z]+\d?)+$")
JARGON = re.compile(
    r"(?:1password|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|u?int|bytes)-?\d+\w{0,2})(?:-[a-z]+)?$"
    r"|\d+\+?-?(?:char|digit|bit|byte|letter|word|day|stellig|zeichen)[a-z-]*$|\d{1,3}-\d{1,3}$",
    re.I,
)
# What people and programs say about a password, where its value might stand.
ORDINARY = re.compile(
    r"(?:.*(?:ed|ing|ly|[ai]ble|less|ful|ous|ive|[ae]nt|ic|al|ory|where|ten)|none|null|nil|true|false|yes|no|not|str"
    r"|string|text|bytes|bool|boolean|int|number|object|any|empty|blank|default|weak|weaker|strong|stronger|wrong|right"
    r"|(?:in)?correct|(?:in)?valid|(?:in)?secure|(?:un)?safe|short|shorter|long|longer|simple|complex|easy|hard|good"
    r"|bad|fine|okay|great|better|worse|lost|gone|stolen|broken|hidden|(?:un)?known|(?:un|re)?set|same|private|random"
    r"|unique|common|temporary|stale|ready|here|there|below|above|mine|sent|shown|given|what|this|that|silly|stupid"
    r"|dumb|funny|crazy|rubbish|garbage|trash|awesome|perfect|enough|clear|plain|plaintext|prompt|input|field|value"
    r"|bcrypt|scrypt|bitwarden|keepass|lastpass|vault|keychain|keyring|(?:alpha)?numeric|(?:lower|upper)case)$",
    re.I,
)
SENTENCE_END = re.compile(r"[.!]?[ \t]*(?:$|[\r\n。，！]|です|입니다|이?[야에예])|[.!,] ")
LINE_END = re.compile(r"[ \t]*(?:$|[\r\n]|\\n)")
UNIT = re.compile(r" ?(?:[年년位자文桁个個]|char|digit|bit|byte|token|day|year|time)")


class Rule(NamedTuple):
    cues: list[str]  # The pattern runs only on text that holds one of these, in lower case.
    pattern: re.Pattern[str]
    judge: Callable[[str, re.Match[str]], bool]


def is_secret_under(name: str, value: str) -> bool:
    """Whether a literal value is a secret, given the name of its field."""
    named = SECRET_NAME.search(name[-40:])
    if not named or PLACEHOLDER.search(value) or NOT_CREDENTIAL.search(name[-40:][: named.start()]):
        return False
    if named["password"]:
        return _is_literal_password(value)
    if named["short"]:
        return _is_odd(value)
    return _is_random(value if named["name"] else value.rpartition(" ")[2])


def _is_literal_password(value: str) -> bool:
    if " " in value:  # A passphrase, unless it reads like a label or a message.
        return value.islower() and not re.search(r"pass|\b(?:is|be|must|not|too|the|in|see)\b", value)
    return len(value) >= 3 and not ORDINARY.match(value) and not re.fullmatch(PASSWORD_ABROAD, value, re.I)


def _is_odd(value: str) -> bool:
    """No word of any language: it has a digit or a symbol."""
    return len(value) >= 4 and bool(re.search(r"[\d@#$%^&*+=]|[!?]\w", value)) and not JARGON.match(value)


def _is_random(value: str) -> bool:
    if len(value) < 8 or " " in value or not value.isascii() or JARGON.match(value):
        return False
    if re.search(r"\d", value):
        return bool(re.search("[A-Za-z]", value))
    return len(value) >= 20 and len(re.findall("[a-z][A-Z]", value)) * 6 >= len(value)


def _is_code(value: str) -> bool:
    return bool(CODE.match(value)) and len(re.findall(r"\d[A-Za-z]", value)) < 3


def _given(value: str, found: re.Match[str]) -> bool:
    return not PLACEHOLDER.search(value)


def _assigned(value: str, found: re.Match[str]) -> bool:
    name = found.string[max(0, found.start() - 16) : found.end("name")]
    if PLACEHOLDER.search(value) or (found["bare"] and _is_code(value)):
        return False
    in_environment = found["name"].isupper() and found["sign"] == "="
    if in_environment and not found["password"] and len(value) >= 10 and " " not in value:
        return not NOT_CREDENTIAL.search(name.removesuffix(found["name"]))
    if found["bare"] and not in_environment and not _is_odd(value) and not _is_random(value):
        # A plain word is a variable or the start of a sentence, unless it ends a line of configuration.
        ends_line = found["bare"] == value and LINE_END.match(found.string, found.end())
        if not (ends_line and found["sign"] in ("=", ": ") and value.islower() and len(value) >= 6):
            return False
    return is_secret_under(name, value)


def _said(value: str, found: re.Match[str]) -> bool:
    if PLACEHOLDER.search(value):
        return False
    if not found["bare"]:
        return _is_literal_password(value)
    if _is_code(value) or (value.isdigit() and UNIT.match(found.string, found.end())):
        return False
    if _is_odd(value):
        return True
    # A plain word counts only where it ends a sentence that could hardly mean anything else.
    lead = found.string[max(0, found.start() - 8) : found.start("bare")].lower()
    plain = re.search(r"\b(?:my|our|wi-?fi|admin|root) password is (?:now )?$|[是는は] ?$", lead)
    ends = SENTENCE_END.match(found.string, found.start("bare") + len(value))
    return bool(plain and ends) and len(value) >= 5 and value.isalpha() and _is_literal_password(value)


def _opaque(value: str, found: re.Match[str]) -> bool:
    return len(value) >= 16 and _is_random(value) and _given(value, found) and not _is_code(value)


def _rule(cues: str, pattern: str, judge: Callable[[str, re.Match[str]], bool], flags: int = re.I) -> Rule:
    return Rule(cues.split(), re.compile(pattern, flags), judge)


RULES = [
    _rule("-----begin", f"(?P<whole>{PEM})", lambda value, _: bool(re.search(r"[A-Za-z0-9+/]{20}", value)), 0),
    *(
        _rule(cues, f"{START}(?P<whole>{key})", lambda value, _: not re.search("(?i)[_-]your[_-]", value), re.A)
        for cues, key in VENDOR_KEYS.items()
    ),
    _rule("://", r"""://[^\s/:@"'\[]{0,128}:(?P<whole>[^\s/?"'\\]{1,256})@(?=[\w\[])""", _given),
    _rule(
        "authorization",
        r"""authorization[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,2}(?:bearer|basic|token|bot) (?P<whole>[\w.~+/=-]{6,})""",
        lambda value, found: _given(value, found) and not re.fullmatch(r"[A-Za-z][a-z.-]{0,15}", value),
        re.I | re.A,
    ),
    _rule("bearer authorization", r"(?:bearer|authorization:) (?P<whole>[\w.~+/=-]{16,})", _opaque, re.I | re.A),
    _rule(NAMES, rf"""{NAME}(?:\\?["']\]?|\*\*)?(?P<sign> {{0,8}}(?::=|=>|=(?!=)|:(?!:)) {{0,8}}){VALUE}""", _assigned),
    _rule(
        "--",
        rf"--(?:[a-z]{{1,16}}-){{0,2}}{NAME} (?!-){VALUE}",
        lambda value, found: (not found["bare"] or _is_odd(value)) and is_secret_under(f"-{found['name']}", value),
    ),
    _rule("curl", rf"\bcurl\b[^\n]{{0,200}}? (?:-u|--user) [\"']?[\w.@-]{{1,64}}:{BARE}", _given, 0),
    _rule("mysql mariadb sshpass", rf"\b(?:(?:mysql|mariadb)[^\n|;&]{{0,120}}? -p|sshpass -p ?){VALUE}", _given, 0),
    _rule("identified password", rf"(?:IDENTIFIED BY|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) (?='){VALUE}", _given),
    _rule(
        "pass " + " ".join(word.split()[-1] for word in PASSWORD_ABROAD.split("|")),
        rf"(?:pass(?:word|phrase|code)|{PASSWORD_ABROAD})(?:{FOR}{CHANGED} {IS} |{IS_IN_CJK}| ?: |(?<![a-z]) ){VALUE}",
        _said,
    ),
    _rule("key secret token", rf"\b(?:{KEY}){FOR} (?:is|was):? {VALUE}", _opaque),
    _rule("pin", r"\bpin(?: number)?(?: is|:) (?P<whole>\d{4,8})\b(?![.,-]\d)", _given),
]
