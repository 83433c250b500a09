"""Where secrets stand: in a known shape, or next to a word such as "password".

A false redaction is lost data, so a pattern only finds a candidate, and the rule's judge decides.
To stay linear, no pattern may fail after an unbounded run that another of its matches could start inside.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from core.text.secret_names import SHORT_NAMES, is_secret_in_cell, is_secret_setting, is_secret_under, is_variable
from core.text.secret_values import (
    LINE_END,
    MEASURE,
    PASSWORD_ABROAD,
    SLUG,
    Span,
    is_code,
    is_generated,
    is_literal_password,
    is_mixed,
    is_noisy,
    is_odd,
    is_placeholder,
    is_plain_password,
    is_random,
    lead_of,
)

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

# The end of a field's name, from its telling word on. `name_before` finds the start.
NAME_END = r"[a-z0-9_-]{0,32}+(?:\.[a-z]{1,12}+)?(?P<name_end>)"
NAME = rf"(?:pass|pw|key|secret|token|credential|auth){NAME_END}"
# A line of code does not stop in the middle of a bracket, except after an opening one or a comma.
LEFT_OPEN = re.compile(r"""[(\[{<][^)\]}>"']*[^)\]}>(\[{,"'\\]$""")
ENDS_IN_NUMBER = re.compile(r"[\w.]+\d|[A-Z][a-z]+\(\d+\)")  # john.smith1, Summer(2024)
SETTING_SIGN = re.compile(r"=|:[*_]{0,2} |: [|>][-+]?\s+")
QUOTE = r"""\\?["'`]"""
SPACE = r"\s{0,64}+"
TYPE = r"(?:: ?(?:&?str|string|secretstr|bytes)| string)"
EMPHASIS = r"(?:\*\*?|__?|</(?:b|i|em|strong)>)"
# In YAML a value may stand on the next line, with or without a | or > before it.
NEXT_LINE = r":(?: [|>][-+]?)? {0,8}+\r?\n[ \t]{1,64}+"
SIGN = (
    rf"[ \t]{{0,32}}+(?:{NEXT_LINE}|(?::=|=>|\?=|=(?!=)|:(?!:|[?-][^\n}}]{{0,64}}\}})|：)"
    rf"(?:{EMPHASIS}(?= ))?[ \t]{{0,32}}+)"
)
NEXT_FIELD = rf"(?:(?:{QUOTE})?,?(?:\s|\\n|(?<=\s)#[^\n]{{0,160}}+){{1,64}}+(?:{QUOTE})?|{QUOTE},{QUOTE}|,)"
ASSIGNMENT = rf"{NAME_END}(?:{QUOTE}\]?)?\*{{0,2}}+(?:{TYPE}(?= ?=))?(?P<sign>(?>{SIGN}))(?!\[redacted\])"
# Judging a candidate costs far more than finding it. This passes over most of what a judge would reject.
LONG = r"""(?=\S{7}|[bru@]?\\?["'`“‘„«「『])"""
VALUE_FIELD = rf"(?:parameter)?value(?:{QUOTE})?{SIGN}"
# A name that has a value after it does not belong to the value before it.
THEN_NAME = (
    r"""(?>"(?:[^"\\\n]|\\.){1,256}+(?=")|'[^'\n]{1,256}+(?=')|\S{1,128}+)"""
    rf"""{NEXT_FIELD}(?:name|key)["']? ?[:=] ?["']?[\w.-]{{0,64}}?{NAME}(?!{NEXT_FIELD}value)"""
)
OPENING_TAG = rf"""{NAME}(?:</(?:name|key)>{SPACE}<(?:value|string)|["']| \w{{1,16}}="[^"<>]{{0,64}}")?>{SPACE}"""
CLOSING_TAG = rf"{SPACE}</(?!(?:[abp]|t[dh]|h\d|div|span|label|code|button|option)>)\w"

# A URL's password may hold any delimiter, so it runs to the last @ before a clear host, a query or another URL.
HOST = r"(?:[\w-]{1,64}\.[a-z0-9][\w.-]{1,64}|[a-z][a-z0-9-]{4,64})[:/]|[\w-]{1,64}:\d{2,5}\b"
AFTER_USERINFO = rf"@(?:{HOST})|[?&][a-z_]{{3,32}}=|://"
AT_HOST = r"@(?!sha256:)(?=[\w\[$<{])"
URL_PASSWORD = rf"""(?P<whole>(?:(?!{AFTER_USERINFO})[^\s"]){{1,128}}|[^\s/?"'\\]{{1,256}}){AT_HOST}"""
# A double quote usually ends the URL, so a password that holds one has a rule of its own.
QUOTE_IN_PASSWORD = rf"""(?=[^\s"]{{0,64}}+")(?P<whole>(?:(?!{AFTER_USERINFO}|"[,:]")\S){{1,128}}){AT_HOST}"""
URL_USER = r"""://(?P<user>[^\s/:?"'\[]{0,128}+):"""
USUAL_PORT = re.compile(r"(?:80|443|\d{4,5})\b|\D")
PORT = re.compile(r"(?:\d{2,5}|\$\w+|\$?\{[\w.]*\}|<\w+>|%[sd]|port)[/?#,'\\)\]]", re.I)
PATH = re.compile(r"(?:^|/)[\w.+-]*/$|/node_modules/|^[/\\](?:[\w.-]+[/\\]){2}")

OPTIONS = r"(?: --(?:profile|region|location|scope|repo|env|app) [\w./-]{1,64}+| --?[a-z][\w=-]{0,40}+){0,4}+"
USER_OPTION = re.compile(r" (?:-u(?!ser )|--user)")
PORT_MAPPING = re.compile(r"[\d.-]+(?::[\d-]+)+(?:/\w+)?")
COMMAND_START = re.compile(r"""(?:^|[$;&|(>`"']|sudo|bin/) *$""")
# "pass:" starts its line or follows a user's name. After another word it is a ticket or a result.
PASS_LABEL = re.compile(r"(?:^\W*|(?:user|login|name|mail).*|\b(?:db|admin|root|wi-?fi) )pass$", re.I)

IS = r"(?:is|was|ist|lautet|est|es|é|è|är|jest|to|это|[—–-])(?: (?:now|still|jetzt|ahora))?:?"
FOR = r"(?: (?:for|to|of|on|at|für|vom|du|de|del|para|pour|do|da|di|per|voor|от|для)(?: [^\s]{1,40}){1,4}?)?"
CHANGED = r"(?: (?:has been |was |is )?(?:changed|set|reset))?"
IS_IN_CJK = r" ?(?:就?是|[为為]|[改设設]置?[成为為]了?|[은는이가를]|[はがを]|[:：=])[:：、]? ?"

KEY = r"(?:api|access|secret|private|account|auth|master|signing|encryption)[_ -]?key(?:_base)?|secret|token"
SENTENCE_END = re.compile(r"[.!]?[ \t]*(?:$|[\r\n。，！]|です|입니다|이?[야에예])|[.!,] ")
UNIT = re.compile(r" ?(?:[年년位자文桁个個]|char|digit|bit|byte|token|day|year|time)")


class Candidate(NamedTuple):
    text: str
    found: re.Match[str]  # in the lower-case copy of the text, unless the rule is cased
    name: str
    span: Span

    @property
    def value(self) -> str:
        return self.text[self.span.start : self.span.end]

    @property
    def ends_line(self) -> bool:
        return bool(LINE_END.match(self.text, self.span.end))

    @property
    def is_code(self) -> bool:
        if not self.span.bare or not is_code(self.value):
            return False
        return not (self.ends_line and LEFT_OPEN.search(self.value))


class Rule(NamedTuple):
    """The pattern either captures a candidate as `whole`, or stops where one begins."""

    cues: list[str]  # The pattern runs only on text that holds one of these, in lower case.
    pattern: re.Pattern[str]
    judge: Callable[[Candidate], bool]
    cased: bool


def _given(candidate: Candidate) -> bool:
    return not is_placeholder(candidate.value)


def _not_a_sample(candidate: Candidate) -> bool:
    return not re.search("(?i)[_-]your[_-]", candidate.value)


def _assigned(candidate: Candidate) -> bool:
    name, value, sign = candidate.name, candidate.value, candidate.found["sign"]
    if sign == "=" and is_variable(name):
        is_literal = not candidate.is_code or (candidate.ends_line and bool(ENDS_IN_NUMBER.fullmatch(value)))
        return is_literal and is_secret_setting(name, value)
    if candidate.is_code:
        return False
    if name.lower() in SHORT_NAMES and sign != "=" and candidate.span.bare:  # "Monthly pass: $100"
        is_label = name.lower() != "pass" or PASS_LABEL.search(lead_of(candidate.text, candidate.found.end("name_end")))
        return bool(is_label) and is_mixed(value) and _given(candidate)
    # A plain word is a variable or the start of a sentence, unless it ends a line of configuration.
    if "\n" in sign:  # Without a | or >, the next line may be code, or a field of its own.
        is_value = "|" in sign or ">" in sign or (is_generated(value) and "(" not in value)
        if not (is_value and candidate.ends_line):
            return False
    ends_setting = bool(SETTING_SIGN.fullmatch(sign)) and candidate.ends_line and is_plain_password(value)
    is_literal = not candidate.span.bare or is_odd(value) or is_random(value) or ends_setting
    return is_literal and is_secret_under(name, value)


def _set(candidate: Candidate) -> bool:
    """The syntax leaves no doubt that this is the field's value."""
    return not candidate.is_code and is_secret_setting(candidate.name, candidate.value)


def _set_before_name(candidate: Candidate) -> bool:
    """A capitalised word is a caption, as in <input value="Submit" name="password">."""
    is_caption = candidate.value.isalpha() and candidate.value.istitle() and not is_variable(candidate.name)
    return not is_caption and _set(candidate)


def _beside(candidate: Candidate) -> bool:
    """It may be the field's value, or else its description or the next name in a list."""
    value = candidate.value
    return is_odd(value) and not is_code(value) and is_secret_under(candidate.name, value)


def _in_element(candidate: Candidate) -> bool:
    """A <string name="…"> is a piece of an interface's wording."""
    is_wording = "<string name=" in lead_of(candidate.text, candidate.span.start)[-80:]
    return _set(candidate) and (not is_wording or is_mixed(candidate.value))


def _in_cell(candidate: Candidate) -> bool:
    return is_secret_in_cell(candidate.name, candidate.value)


def _configured(candidate: Candidate) -> bool:
    """After a bare "set", a plain word such as "password" is English, and no setting's name."""
    is_english = candidate.name.isalpha() and candidate.name.islower() and not candidate.found["tool"]
    return not is_english and not MEASURE.fullmatch(candidate.value) and _beside(candidate)


def _given_to_client(candidate: Candidate) -> bool:
    """A database's name is also that of containers and folders, whose commands have a -p of their own."""
    text, start = candidate.text, candidate.found.start()
    if PORT_MAPPING.fullmatch(candidate.value) or not _given(candidate):
        return False
    command = text[start : candidate.span.end + 80].partition("\n")[0]
    return bool(USER_OPTION.search(command) or COMMAND_START.search(lead_of(text, start))) or is_mixed(candidate.value)


def _argument(candidate: Candidate) -> bool:
    return _set(candidate) if is_variable(candidate.name) else _beside(candidate)


def _flagged(candidate: Candidate) -> bool:
    name, value = candidate.name, candidate.value
    if not name.startswith("-") or (name == "--secret" and SLUG.fullmatch(value)):
        return False
    ends_argument = candidate.ends_line or candidate.text.startswith((" -", " \\"), candidate.span.end)
    is_literal = not candidate.span.bare or is_odd(value) or (ends_argument and is_plain_password(value))
    return is_literal and is_secret_under(name, value)


def _in_url(candidate: Candidate) -> bool:
    value, user = candidate.value, candidate.found["user"]
    if not re.search(r"[/?'\\]", value):
        return _given(candidate)
    # What looks like a user and a password may be a host and a port, with an @ later in the path.
    scheme = lead_of(candidate.found.string, candidate.found.start())
    if scheme.endswith("file") or (PATH.search(value) and not is_generated(value)):
        return False
    is_host = "." in user or user == "localhost"
    is_site = scheme.endswith(("http", "https", "ws", "wss")) and (is_host or USUAL_PORT.match(value))
    if PORT.match(value) and (is_site or not is_generated(value)):
        return False
    return _given(candidate) and (is_noisy(value) or not is_host)


def _in_unquoted_url(candidate: Candidate) -> bool:
    is_quoted = '"' in lead_of(candidate.text, candidate.span.start)
    return not is_quoted and is_generated(candidate.value) and _in_url(candidate)


def _said(candidate: Candidate) -> bool:
    value, text, span = candidate.value, candidate.text, candidate.span
    if is_placeholder(value):
        return False
    if not span.bare:
        return is_literal_password(value)
    if is_code(value) or (value.isdigit() and UNIT.match(text, span.end)):
        return False
    if is_odd(value):
        return True
    # A plain word counts only where it ends a sentence that could hardly mean anything else.
    lead = text[max(0, candidate.found.start() - 8) : span.start].lower()
    plain = re.search(r"\b(?:my|our|wi-?fi|admin|root) password is (?:now )?$|[是는は] ?$", lead)
    word = value.rstrip("!")
    ends = SENTENCE_END.match(text, span.start + len(word))
    return bool(plain and ends) and len(word) >= 5 and word.isalpha() and is_literal_password(word)


def _mentioned(candidate: Candidate) -> bool:
    """Nothing but a space joins it to the word "password"."""
    return is_mixed(candidate.value) and _said(candidate)


def _opaque(candidate: Candidate) -> bool:
    value = candidate.value
    is_name = is_code(value) or SLUG.fullmatch(value)
    return len(value) >= 16 and is_random(value) and _given(candidate) and not is_name


def _rule(cues: str, pattern: str, judge: Callable[[Candidate], bool], *, cased: bool = False) -> Rule:
    return Rule(cues.split(), re.compile(pattern), judge, cased)


SHAPES = [
    _rule("-----begin", f"(?P<whole>{PEM})", lambda key: bool(re.search(r"[A-Za-z0-9+/]{20}", key.value)), cased=True),
    *(_rule(cues, f"(?a){START}(?P<whole>{key})", _not_a_sample, cased=True) for cues, key in VENDOR_KEYS.items()),
]
CONNECTIONS = [
    _rule("://", URL_USER + QUOTE_IN_PASSWORD, _in_unquoted_url),
    _rule("://", URL_USER + URL_PASSWORD, _in_url),
    _rule("@tcp(", r"""(?<![\w.-])[\w.-]{1,64}+:(?P<whole>[^\s"]{1,128}?)@tcp\(""", _given),
    _rule(
        "authorization",
        r"""(?a)authorization[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,2}(?:bearer|basic|token|bot) (?P<whole>[\w.~+/=-]{6,})""",
        lambda header: _given(header) and not re.fullmatch(r"[A-Za-z][a-z.-]{0,15}", header.value),
    ),
    _rule("bearer authorization", r"(?a)(?:bearer|authorization:) (?P<whole>[\w.~+/=-]{16,})", _opaque),
]
FIELDS = [
    # ${DB_PASSWORD:-…}
    _rule(":-", rf"{NAME}:-(?P<whole>[^\s{{}}]{{1,128}}+)\}}", _set),
    # DB_PASSWORD=…, "password": …, **Password:** …
    _rule("pass pw", rf"p(?:ass|wd|w(?<=[\w.-]pw)){ASSIGNMENT}", _assigned),
    _rule(
        "pw key secret token credential auth", f"(?:pw|key|secret|token|credential|auth){ASSIGNMENT}{LONG}", _assigned
    ),
    # name: DB_PASSWORD, then value: …
    _rule("value", f"{NAME}{NEXT_FIELD}{VALUE_FIELD}", _set),
    _rule("value", f"value(?:{QUOTE})?{SIGN}(?={THEN_NAME})", _set_before_name),
    # <password>…</password>, <entry key="password">…</entry>, <key>Password</key><string>…</string>
    _rule(
        "</", rf"{OPENING_TAG}(?P<whole>[^\s<]{{1,512}}+(?:<(?!/)[^\s<]{{0,128}}+){{0,2}}+){CLOSING_TAG}", _in_element
    ),
    _rule("<![cdata[", rf"{OPENING_TAG}<!\[cdata\[(?P<whole>[^\n]{{1,256}}?)\]\]>", _set),
    # define('DB_PASSWORD', '…'), os.getenv("API_KEY") or "…", process.env.API_KEY || "…"
    _rule(
        "define( env set( put( property( get( header(",
        rf"(?:define|env|set|put|property|get|header|setdefault)\({SPACE}{QUOTE}[\w.-]{{0,40}}?{NAME}{QUOTE}"
        rf"(?:{SPACE},{SPACE}(?:default=)?|\) (?:or|\?:) )(?={QUOTE})",
        _argument,
    ),
    _rule("|| ??", rf"{NAME} (?:\|\||\?\?) (?={QUOTE})", _argument),
    # | Password | … |
    _rule("|", rf"{NAME}[*`:]{{0,3}} {{0,64}}+\| {{0,64}}+(?=\S{{1,128}}+ {{1,64}}+\|)", _in_cell),
]
COMMANDS = [
    _rule("-pass -pw -key -secret -token -apikey -storepass", rf"{NAME} (?!-)", _flagged),
    # aws configure set aws_secret_access_key …, and a Dockerfile's ENV
    _rule(
        "set env",
        rf"\b(?:(?P<tool>config(?:ure)? )?setx?|(?:set)?env){OPTIONS} [\w./:@-]{{0,80}}?{NAME}{OPTIONS} (?![-=])",
        _configured,
    ),
    _rule(
        "curl",
        r"curl(?<!\wcurl)\b(?:.{0,200}+(?<=\\)\n){0,6}?.{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,64}:",
        _given,
        cased=True,
    ),
    _rule(
        "mysql mariadb mongo",
        r"(?:(?<![\w/])|(?<=bin/))(?<!-name )(?:(?:mysql|mariadb)[\w.-]{0,16}+ (?:[^\n|;&]{0,120}? )?-p"
        r"|mongo(?:sh|dump|restore)? (?:[^\n|;&]{0,120}? )?-p (?!-))",
        _given_to_client,
        cased=True,
    ),
    _rule(
        "sshpass redis-cli sqlcmd securestring",
        r"\b(?:sshpass -p ?|redis-cli[^\n|;&]{0,120}? -a "
        r"|sqlcmd[^\n|;&]{0,120}? -P |ConvertTo-SecureString (?:-String )?(?=[\"']))",
        _given,
        cased=True,
    ),
    _rule("login", r"\b(?:docker|podman|az|oc|registry) login (?:[^\n|;&]{0,120}? )?-p (?!-)", _given, cased=True),
    _rule("requirepass masterauth", r"(?:requirepass|masterauth) ", _mentioned),
    _rule("identified", r"identified (?:with \w{1,32} )?by (?=')", _given),
    _rule("password", r"(?:with|login|encrypted) password (?=')", _given),
]
PROSE = [
    _rule(
        "pass " + " ".join(word.split()[-1] for word in PASSWORD_ABROAD.split("|")),
        rf"(?:password|passphrase|passcode|{PASSWORD_ABROAD})"
        rf"(?:\*\*(?=[:：]))?(?:{FOR}{CHANGED} {IS} |{FOR}: |{IS_IN_CJK}| : |(?<![a-z]) )",
        _said,
    ),
    _rule("password", r"password\*{0,2} (?=\S{7})", _mentioned),
    _rule("key secret token", rf"\b(?:{KEY}){FOR} (?:is|was):? ", _opaque),
    _rule("pin", r"\bpin(?: number)?(?: is|:) (?P<whole>\d{4,8})\b(?![.,-]\d)", _given),
]
RULES = [*SHAPES, *CONNECTIONS, *FIELDS, *COMMANDS, *PROSE]
