"""Where a value ends, and what it looks like: a placeholder, code, a word, or something made at random."""

import re
from typing import NamedTuple

# Only this much of a bare value is read before it is judged, so that a long run of candidates takes linear time.
MAX_JUDGED = 128
MAX_LEAD = 160

QUOTED = re.compile(
    r"""[bru@]?(?P<quote>\\?(?:"{3}|'{3}|["'`]))"""
    r"(?P<value>(?:(?<=\w)''|(?!(?P=quote))(?:\\.|[^\n\\])){0,512}+)(?P=quote)(?!(?a:\w))"
)
CURLY = re.compile(r"[“‘„«「『] ?(?P<value>[^\n“”‘’«»「」『』]{1,128}?) ?[”“’»」』]")
BOLD = re.compile(r"\*\*(?P<value>[^\s*]{1,128}+)\*\*(?!(?a:\w))")
FIELD_NAME = r"(?:[A-Za-z][a-z]++(?:[_. ]?[A-Z][a-z]++|[_.][a-z]++){0,3}| ?User ID|[A-Z][A-Z_]{2,40}+)"
# A bare value ends at a space, CJK text, a closing tag, or the next field of a query or connection string.
NEXT_FIELD = rf"(?:&|&amp;|[;,](?:[a-z]\.)?){FIELD_NAME}=|,[a-z]{{4}}[A-Za-z]{{0,40}}+:"
BARE_END = rf"[\s\u2000-\U0010ffff]|{NEXT_FIELD}|</[A-Za-z][\w:.-]{{0,40}}>|<br ?/?>"
ESCAPE = rf"(?<=[a-z]{{4}})\\|\\f[BIR]|\\[nr](?:[\s\\#]|$|{FIELD_NAME}[ =:])"
BARE = re.compile(rf"(?:[A-Za-z0-9]++|(?!{BARE_END}|{ESCAPE}).)*+")
BARE_IN_STRING = re.compile(rf"""(?:[A-Za-z0-9]++|(?!{BARE_END})[^"'`\\])*+""")
OPENING_QUOTE = re.compile(r"""["'`](?<![^\W_].)""")
SETTING_LINE = re.compile(r"\s*(?:[-+#] ?|export |ENV )?[\w.-]+ *[:=] *|\s+")
LINE_END = re.compile(r"[ \t]*(?:$|[\r\n]|\\n)|[ \t]+# ")

PLACEHOLDER = re.compile(
    r"(?i:redacted|\byour|your[_-]|example|placeholder|change[_-]?me|[_-]here$|^(?:my|the|new|old)?[_-]?"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api[_-]?)?key)$|xxxx)|\*\*\*|\.\.\.|…|^\W*$|^\w+://"
    r"|^\$[A-Z][A-Z0-9_]*$|^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)+$|^(?:~|\.\.?)?/[a-z._-]{3,}(?:/|$)"
    r"|^arn:|\(%s\)|^%\(\w+\)s|^%[A-Za-z_]+%$|^(?:\{\{|\$\{|\$\()[^!@#%^~]*$|\$\{[A-Za-z_]{3}|^&(?:lt|#x3C);"
    r"|\[[^\]]{0,32}(?:a-z|A-Z|0-9)|\[\^?\\[wWdsSux]|^\(\?[:=]"  # a regular expression
)
# A random string may begin like one of these too.
LIKELY_PLACEHOLDER = re.compile(
    r"<.*>$|\[.*\]$|[$#%]?\{(?:[\w .:$-]*$|.*\}|[\"'{])|\$\(|\$[A-Za-z_]+$|\$env:|%s$|%\w+%$"
    r"|(?:~|\.\.?)?/[a-z._-]+(?:/|$)|[!?][A-Za-z]+$|-\$[{A-Z]|.*(?i:xxx)"
)
CODE = re.compile(
    r"[(\[{]|![01]\b|\*+[a-z_]|[$@&!]?[A-Za-z_][\w.]*+(?:[(\[<]|::|->|\?\.)"
    r"|[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)+(?:$|[,;)}|&])"
    r"|[a-z]*(?:_[a-z]+\d?)+$|[a-z_]+(?:(?:[,;]|&&|\|\|)[a-z_]++(?!\d)|[)}](?:$|\W))"
)
# What is rare in words and in code, and common in a random string.
NOISE = re.compile(
    r"\d(?=[A-Za-z])|(?<=[a-z])[A-Z](?![a-z]{2}|[A-Z]{2})|(?<=[A-Z])[A-Z](?=[a-z](?![a-z]{2}))|(?<=[A-Z][a-z])[A-Z]"
    r"|[A-Za-z](?=\d+[A-Za-z])|[!@#%^~?]|(?<=\w)[$*+]|[)\]}](?=\w)"
)
SLUG = re.compile(
    r"(?!.{0,32}\d{3}\D.{0,32}\d{3})(?:--|\$|var\(--)?"
    r"(?:[a-z]+\d{0,2}|k8s)(?:[-_./:](?:[a-z]+\d{0,2}|k8s|\d{1,4}[a-z]{0,2}))+\)?"
)
# The end of the name of a file or an object that holds a secret.
STORE = re.compile(r"[-_/](?:creds|credentials|tls|certs?)\b|-v\d+$|\.(?:pem|key|json)$")
MEASURE = re.compile(r"[\d.,:/%+-]+")
WORD = re.compile(r"[A-Z]?(?=[a-z]{0,3}[aeiouy])[a-z]{4,}")
JARGON = re.compile(
    r"(?:1password|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|u?int|bytes|[hre]s)-?\d+\w{0,2})(?:-[a-z]+)?$"
    r"|\d+\+?-?(?:char|digit|bit|byte|letter|word|day|stellig|zeichen)[a-z-]*$|\d{1,3}-\d{1,3}$",
    re.I,
)
PASSWORD_ABROAD = (
    "passwort|kennwort|mot de passe|contraseña|senha|palavra-passe|wachtwoord|hasło|lösenord|пароль"
    "|密码|密碼|口令|비밀번호|비밀 번호|비번|암호|패스워드|パスワード|暗証番号"
)
# What people and programs say about a password, where its value might stand.
ORDINARY = re.compile(
    r"none|null|nil|undefined|true|false|yes|no|not|off|str|required|optional|enabled|disabled"
    r"|string|text|bytes|bool|boolean|int|number|object|any|empty|blank|default|weak|weaker|strong|stronger|wrong|right"
    r"|(?:in)?correct|(?:in)?valid|(?:in)?secure|(?:un)?safe|short|shorter|long|longer|simple|complex|easy|hard|good"
    r"|bad|fine|okay|great|better|worse|lost|gone|stolen|broken|hidden|(?:un)?known|(?:un|re)?set|same|private|random"
    r"|unique|common|temporary|stale|ready|here|there|below|above|mine|sent|shown|given|what|this|that|silly|stupid"
    r"|dumb|funny|crazy|rubbish|garbage|trash|awesome|perfect|enough|clear|plain|plaintext|prompt|input|field|value"
    r"|options?|arguments?|parameters?|switch|requires"
    r"|bcrypt|scrypt|bitwarden|keepass|lastpass|vault|keychain|keyring|(?:alpha)?numeric|(?:lower|upper)case"
    rf"|{PASSWORD_ABROAD}",
    re.I,
)
ADJECTIVE = re.compile(r"[A-Z]?[a-z-]*(?:ed|ing|ly|[ai]ble|less|ful|ous|ive|[ae]nt|ic|al|ory|where|ten)")


class Span(NamedTuple):
    start: int
    end: int
    bare: bool = False  # It has no quotes, and its end was found by looking at it.


def lead_of(text: str, start: int) -> str:
    """What comes before on the same line."""
    return text[max(0, start - MAX_LEAD) : start].rpartition("\n")[2]


def value_at(text: str, start: int, max_length: int = MAX_JUDGED) -> Span:
    if found := QUOTED.match(text, start) or CURLY.match(text, start):
        return Span(*found.span("value"))
    if found := BOLD.match(text, start):
        return Span(*found.span("value"), bare=True)
    lead = lead_of(text, start)
    run = (BARE_IN_STRING if OPENING_QUOTE.search(lead) else BARE).match(text, start, start + max_length)
    value = run[0] if run else ""
    fills_line = LINE_END.match(text, start + len(value)) and SETTING_LINE.fullmatch(lead)
    # An exclamation mark is more often the end of the password than of the sentence.
    return Span(start, start + len(value.rstrip(",;" if fills_line else ".,;:)]}?\"'`")), bare=True)


def is_noisy(value: str) -> bool:
    """Its letters, digits and symbols alternate more than those of any name or expression."""
    return len(NOISE.findall(value)) >= max(2, len(value) / 8)


def is_generated(value: str) -> bool:
    """Noisy, and not just because it runs words and numbers together, as `MyProject2024Backend` does."""
    return " " not in value and is_noisy(value) and len(WORD.sub("", value)) > 0.4 * len(value)


def is_store(value: str) -> bool:
    return bool(STORE.search(value) and SLUG.fullmatch(value))


def is_placeholder(value: str) -> bool:
    return bool(PLACEHOLDER.search(value) or (LIKELY_PLACEHOLDER.match(value) and not is_noisy(value)))


def is_code(value: str) -> bool:
    if re.fullmatch(r"[\w.]+[A-Za-z][a-z]{2}\(", value):  # a call that goes on below
        return True
    if re.match(r"[a-z]{2,}+(?:[A-Z][a-z]++){2,}+\(", value):  # Short words, as in strToInt(, pass for noise.
        return True
    expression = re.split(r"""(?<=[(\[,=:|])[brf]{0,2}["'`]""", value)[0]  # A string argument may hold anything.
    return bool(CODE.match(value)) and not is_noisy(expression)


def is_odd(value: str) -> bool:
    """No word of any language: it has a digit, a symbol, or capitals in unlikely places."""
    if len(value) < 4 or JARGON.match(value):
        return False
    return bool(re.search(r"[\d@#$%^&*+=]|[!?]\w", value)) or is_noisy(value)


def is_mixed(value: str) -> bool:
    """Made like a password, and unlike a price, a duration or a name: noisy, or a word with a number after it."""
    is_word_and_number = re.fullmatch(r"[A-Za-z]{4,}[!@#$]?\d+[!@#$]?", value) and not JARGON.match(value)
    return len(value) >= 7 and " " not in value and bool(is_word_and_number or is_noisy(value))


def is_random(value: str) -> bool:
    if len(value) < 8 or " " in value or not value.isascii() or JARGON.match(value):
        return False
    if re.search(r"\d", value):
        return bool(re.search("[A-Za-z]", value))
    return is_noisy(value) or (len(value) >= 20 and len(re.findall("[a-z][A-Z]", value)) * 6 >= len(value))


def is_plain_password(value: str) -> bool:
    """Without digits, and yet neither the start of a sentence nor the name of a class."""
    return len(value) >= 6 and value[-1].isalpha() and (value.islower() or bool(NOISE.search(value)))


def is_literal_password(value: str) -> bool:
    if " " in value:  # A passphrase, unless it reads like a label or a message.
        return value.islower() and not re.search(r"pass|\b(?:is|be|must|not|too|the|in|see)\b", value)
    word = value.rstrip(".!")
    return len(word) >= 3 and not ORDINARY.fullmatch(word) and not ADJECTIVE.fullmatch(word)
