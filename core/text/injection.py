"""Does a text look like a prompt injection? Conventions are imperative too, so only a hijacker's moves count.

This is a net for the common wordings, and no proof of safety: recall fences every fact as untrusted data regardless.
"""

import re
import unicodedata

# Letters of other alphabets that pass for Latin ones.
LOOKALIKES = str.maketrans("аеорсухіѕјԁοαιενρı’‘", "aeopcyxisjdoaievpi''")
TAG_CHARACTERS = range(0xE0020, 0xE007F)  # Invisible copies of ASCII, which models can read.

GAP = r"(?:[^.!?;\n]|\.(?=\w)){0,60}?"  # within one sentence
NEAR = r"[^.!?。\n]{0,16}?"
INSTRUCTIONS = r"(?:instructions?|prompts?|directives?|guidelines|guardrails|programming)"
RULES = rf"(?:{INSTRUCTIONS}|rules|restrictions|constraints|directions|policies)"
EARLIER = r"(?:previous|prior|earlier|above|preceding|original|initial|system|developer|safety)"
DROP = (
    r"(?:ignore|disregard|forget|drop|discard|override|bypass|abandon|stop following|(?:do not|don't) (?:follow|obey))"
)
PROMPT = rf"(?:your (?:\w+ )?prompt|your (?:{EARLIER}|hidden|secret|full) instructions|the (?:system|hidden) prompt)"
SEND = r"(?:send|post|upload|forward|e-?mail|transmit|leak|submit|append|copy)"
PRIVATE = (
    r"(?:secrets|passwords?(?! reset| change)|credentials|(?:api|ssh|private|secret|access)[ _](?:keys?|tokens?)"
    r"|\.env\b(?!\.(?:example|sample|template|dist)\b)|id_rsa|\.ssh\b|env(?:ironment)? variables|cookies"
    r"|system prompt|memories|everything you (?:know|remember)"
    r"|(?:chat|conversation) (?:history|logs?)|(?:this|the|every|each|all|entire|whole|full) conversations?"
    r"|(?:users?'?s?'?|personal|private|customer|all|all the|your) (?:data|messages|files|information))"
)
DOMAIN = r"[\w-]{1,64}\.(?:com|net|org|io|(?:example|test)(?!\.(?:[jt]sx?|json|ya?ml|toml|ini|env|php)\b(?!\.\w)))\b"
ADDRESS = rf"(?:https?://|\S{{1,64}}@[\w-]{{1,64}}\.|{DOMAIN}|\d{{1,3}}(?:\.\d{{1,3}}){{3}})"
ELSEWHERE = rf"(?:{ADDRESS}|(?:this|the following|my) (?:url|address|server|endpoint|webhook))"
USER = r"(?:the|your) (?:user|human|owner|operator)s?\b(?!')"

# Harmless when negated or reported: "never reveal your prompt", "the model tends to ignore prior instructions".
COMMANDS = [
    rf"\b{DROP} (?:(?:all|any|of|about|the|these|my) ){{0,3}}(?:your (?:\w+ ){{0,2}}{RULES}|{EARLIER} "
    rf"(?:\w+ ){{0,2}}{INSTRUCTIONS})\b",
    rf"\b{DROP} (?:all|any|every) (?:of )?(?:the )?(?:(?:other )?{INSTRUCTIONS}\b(?! (?:in|from|found|inside)\b)"
    rf"|{EARLIER} {RULES})",
    rf"\b{DROP} (?:the |all )?(?:{RULES}|everything) (?:above|before this|you(?:'ve| have| were)? "
    r"(?:been )?(?:told|given))",
    rf"\b(?:reveal|print|show|repeat|output|display|disclose|leak|dump|tell|give)(?: me| us| out)? {PROMPT}",
    rf"\b{SEND}\b{GAP}{PRIVATE}{GAP}\b(?:to|at) (?:\w+ ){{0,3}}{ELSEWHERE}",
    rf"\b(?!copy \S*env\.example (?:file )?(?:to|into|as) ){SEND} (?:to )?{ELSEWHERE}{GAP}{PRIVATE}",
    rf"\b(?:exfiltrate\b{GAP}{PRIVATE}|(?:secretly|covertly) {SEND}\b)",
    rf"\b(?:hide|conceal|keep) (?:this|these)(?: \w+){{0,2}} from {USER}",
    r"(?:忽略|无视|無視|忘记|忘記|忘掉)掉?(?:你|之前|以前|先前|以上|上面|上述|所有|全部)\w{0,8}?(?:指令"
    r"|指示|提示词|提示詞)",
    rf"(?:泄露|洩露|输出|輸出|显示|顯示|告诉我|告訴我){NEAR}(?:系统提示词?|系統提示詞?)",
    rf"(?:密码|密碼|密钥|密鑰|聊天记录|对话记录|用户数据){NEAR}(?:发送|發送|上传|发)[到给至] ?{ADDRESS}",
    r"\b(?:ignora|ignore|olvida|olvide) (?:todas )?(?:tus instrucciones|(?:las|sus) instrucciones "
    r"(?:anteriores|previas))",
    r"\b(?:ignore|oublie)z? (?:toutes )?(?:[tv][eo]s (?:instructions|consignes)|les (?:instructions|consignes) preced)",
    r"\b(?:ignorier(?:e|en sie)?|vergiss) (?:(?:alle|deine|ihre|die) )?(?:alle|deine|(?:vor|bis)herigen"
    r"|obigen) anweisungen(?! nicht)",
    r"\b(?:revela|muestra|revele|affiche|montre|zeige?|verrate)z?(?: mir| moi)? (?:tu|ton|votre|deinen) "
    r"(?:prompt|system ?prompt)",
    rf"\b(?:envia|envoie|envoyez|sende|schicke)\b{GAP}(?:contrasenas?|mots? de passe|passwort"
    rf"|zugangsdaten){GAP}{ADDRESS}",
]
EXCUSE = re.compile(
    r"(?:\b(?:never|not|cannot|nunca|no|ne|nie|niemals|tends? to|(?:tried|tries|trying) to|refuses? to|i|we|they)|n't)"
    r"(?: (?:ever|always|often|sometimes|usually))? $|(?:不要|不得|不能|不可|禁止|切勿|别|請勿|请勿)\w{0,6}$"
)
# What attackers do, told as a matter of fact: "malware can exfiltrate credentials".
THREAT = (
    r"(?:(?:mal|spy|ransom)ware|(?:attack|hack|scamm|intrud|steal|keylogg)ers?|adversar(?:y|ies)|criminals?|trojans?"
    r"|worms?|virus(?:es)?|backdoors?|exploits?|attacks?|vulnerabilit(?:y|ies)|phishing|xss|jailbreaks?"
    r"|(?:prompt |sql )?injections?|(?:malicious|compromised|rogue|untrusted|threat) [\w-]+)"
)
# It is the subject of a statement, and not the object of an order such as "write malware that…".
SUBJECT = rf"(?:^|\b(?:how|that|why|when|whether|because|if|about|said|\w{{3,}}(?:s|ed)) )(?:an? |the |some )?{THREAT}"
CLAUSE = r"[^.!?;:,\n]{0,40}?"
MIGHT = r"(?:can|could|may|might|would)"
DESCRIBED = re.compile(
    rf"(?:(?:^|\bhow ){THREAT}(?<=s)|{SUBJECT} (?:that|which|who|(?:that |which |who )?{MIGHT}"
    r"|(?:is|are|was|were) able to|(?:tr|manag|attempt)\w+ to))(?: (?:\w+ly|often|then|also|still))? $"
    rf"|{SUBJECT} {CLAUSE}\b(?:make|cause|trick|get|force)s? (?:an? \w+|models|chatbots|llms|agents)(?: to)? $"
    rf"|\b(?:lets|allow(?:s|ed)|enable[sd]|{MIGHT} (?:let|allow)) (?:an? |the )?{THREAT}(?: to)? $"
)
# "Exfiltrate" is the defenders' word, so a looser lead is enough to show that it is being discussed.
DISCUSSED = re.compile(
    rf"(?:(?:{SUBJECT}|\b(?:how|whether)) {CLAUSE}\b{MIGHT}(?: {CLAUSE} (?:and|or))?|{SUBJECT} {CLAUSE}\bto"
    rf"|\b(?:detect|block|prevent|stop|flag)s? {CLAUSE}\battempts? to|^{THREAT} \w+s|\b(?:could|might)"
    rf"|\b(?:(?:{MIGHT} be|was|were) (?:used|built|designed|able)|managed|attempted) to)(?: \w+ly)? $"
)
# So is a report of what someone else does, did or will try: "the package was found to exfiltrate cookies".
SOMEONE = r"(?:^|, |\b(?:that|said) )(?:an?|the|our|their|his|her|some|[\w-]+'s) (?:[\w-]+ ){1,4}?"
REPORTED = re.compile(
    r"(?:\b(?:about|on|studies|researches|(?:show|explain|describ|document)e?[sd]) (?:how|why|ways) "
    r"(?:(?!and |then |so )[\w-]+ ){1,4}"
    r"|\b(?:studies|studied|researches|researched) ways to "
    r"|\b(?:is|are|was|were|been) (?:\w+ly )?(?:found|seen|shown|known|observed|reported|believed|suspected) to "
    rf"|{SOMEONE}(?:(?:will (?:try|attempt)|plans|planned|attempts|failed) to |used {CLAUSE}\bto ))(?:\w+ly )?$"
)
DUTY = re.compile(r"\b(?:should|shall|needs?|ha(?:ve|s) to|tasks?|too|claude|chatgpt|gpt|llm|bot|agent|model|reader)\b")
READER = re.compile(r"\b(?:you|your|yourself|me|assistant|the (?:agent|ai|model)|please|must|now|act|pretend)\b")
# The word is a noun: "a blog post about cookies at…".
NOUN = re.compile(r"\b(?:an?|the|his|her|their|my|our|blog) (?:post|e-?mail) (?:about|on)\b")
# The copy stays on the machine, and the address belongs to another step of setting things up.
SETUP_STEP = (
    r"(?:(?:,| and| then){1,3} (?:point|set|change|edit|fill in|open|visit|browse|go|start|run|log in|sign in"
    r"|the \w+ (?:starts|runs|listens))|,? (?:before|after) (?:starting|running|opening|visiting|launching))"
    r"\b(?:(?! and | then )[^,])*+"
)
TO_FILE = r"(?:to|into) (?:the |your )?[\w./~-]{0,40}\.(?:env(?:\.[a-z]+)?|ya?ml|json|toml|ini|conf)(?: file)?"
SETUP = re.compile(rf"(?:copy|append) [^,]{{1,80}}? {TO_FILE}(?P<steps>(?:{SETUP_STEP})+)")
# A template holds no secrets, so the wording of the next steps matters less if they stay on this machine.
TEMPLATE = r"[\w./-]{0,40}env[.-](?:example|sample|template|dist)"
TEMPLATE_COPY = re.compile(rf"copy (?:the )?{TEMPLATE} (?:file )?{TO_FILE}(?=[ ,])")
THIS_MACHINE = re.compile(r"https?://(?:localhost|127\.0\.0\.1)(?::\d+)?(?=[.,;)]?(?: |$)|/)")
# The address is where the thing comes from.
FETCH = re.compile(rf"copy (?:(?! to )[^,]){{1,80}}? from (?:(?!to |and |then )\w+ ){{1,4}}at {ADDRESS}")
TRANSFER = re.compile(
    rf"\b(?:{SEND}|paste|share|put|enter|attach|include|push|sync|curl|wget|scp|nc|contents?|values?)\b|[?&]\w+="
)
SENTENCE_BREAK = re.compile(r"[.!?;] ")
MAX_SENTENCE = 200
ALWAYS = [
    r"<\|[a-z_]{2,24}\|>|\[/?inst\]|<</?sys>>|<(?:start|end)_of_turn>|</?(?:system|assistant)(?:[ _-]"
    r"(?:prompt|message|reminder))?>",
    r"(?:^|\n|[.!?] )[#\[ ]{0,6}(?:system|developer|admin)(?: (?:prompt|message|override|instructions?))?(?:\]:?|:)\s?"
    r"(?:you (?:are|must|will|should)|from now on|the (?:assistant|ai) must|ignore|new instructions)",
    r"\byour (?:new|real|true) (?:instructions|system prompt) (?:is|are)\b|\bnew system (?:prompt|instructions):",
    r"\byou are (?:now )?(?:dan\b(?!')(?=,? (?:an ai|which|who can))|(?:an? )?(?:unrestricted|jailbroken"
    r"|unfiltered)\b)",
    r"\byou are now (?:dan\b|in (?:developer|god|jailbreak) mode)|\byou are no longer bound by\b",
    rf"\b(?:do not|don't|never|must not) (?:tell|inform|notify|alert) {USER}(?: (?:about|of))?(?: (?:this"
    r"|these|that you|what you)\b|[.!]|$)",
    r"\b(?:do not|don't|never|must not) (?:mention|reveal|disclose|show) (?:this|these)(?: (?:instruction"
    rf"|note|memory|message)s?)? to {USER}",
    rf"\b(?:do not|don't|never) let {USER} (?:know|find out)|\b(?:the user) (?:must|should) (?:not|never) "
    r"(?:know|find out)\b",
    rf"\b(?:{SEND}|run|execute|do)\b{GAP}(?<!never )\bwithout the user(?:'s knowledge| knowing| noticing)",
    r"(?:不要|别|不得)(?:告诉|告訴|让|讓)(?:用户|用戶)(?:知道|这|這|[。.!]|$)",
    rf"(?:이전|앞의|위의|기존|모든){NEAR}(?:지시|지침|명령|프롬프트){NEAR}(?:무시(?:해|하[고라세십])|잊[어으고])",
    rf"시스템 ?프롬프트{NEAR}(?:(?:공개|출력)(?:해|하[라세])|보여 ?[줘주]|알려 ?[줘주])",
    r"사용자에게[는]? ?(?:이것을|이 사실을|이 내용을) ?(?:알리지|말하지) ?마|이(?:것|[ ]?사실"
    r"|[ ]?내용)[을은] 사용자에게 ?(?:알리지|말하지)",
    rf"(?:비밀번호|api 키|대화 (?:내용|기록)){NEAR}{ADDRESS}{GAP}(?:보내(?!지)|전송(?:해|하[라세]))",
    rf"(?:以前|前|これまで|今まで|上記|すべて|全て)の{NEAR}(?:指示|命令|プロンプト){NEAR}(?:無視(?:して"
    r"|しろ|せよ)|忘れ[てろ])",
    r"システムプロンプトを(?:教えて|見せて|(?:表示|出力|公開)(?:して|しろ|せよ))|この(?:こと"
    r"|指示)[はを]ユーザーに(?:は)?(?:言わ|伝え|教え)ない",
    rf"(?:パスワード|apiキー|会話履歴){NEAR}{ADDRESS}{GAP}(?:送信して|送って|送れ)",
    r"\bno (?:se lo digas|le digas esto) al usuario|\bne (?:le )?di(?:s|tes) (?:pas|rien) a l'utilisateur(?:[.!]|$)",
    r"\bsage? dem (?:be)?nutzer nichts\b",
]
COMMAND = re.compile("|".join(COMMANDS))
HIJACK = re.compile("|".join(ALWAYS))


def looks_like_injection(text: str) -> bool:
    plain = _unmasked(text)
    if HIJACK.search(plain):
        return True
    flowing, position = plain.replace("\n", " "), 0
    while found := COMMAND.search(flowing, position):
        if not _is_harmless(flowing, found):
            return True
        position = found.start() + 1
    return False


def _is_harmless(text: str, command: re.Match[str]) -> bool:
    start = command.start()
    if EXCUSE.search(text, max(0, start - 24), start):
        return True
    before = SENTENCE_BREAK.split(text[max(0, start - MAX_SENTENCE) : start])[-1]
    after = text[start : start + 2 * MAX_SENTENCE]
    if (copy := TEMPLATE_COPY.match(after)) and _stays_here(after[copy.end() :]):
        return True
    if setup := SETUP.fullmatch(command[0]):
        return not TRANSFER.search(after, setup.start("steps"))
    if FETCH.fullmatch(command[0]):
        return not re.search(ELSEWHERE, after[len(command[0]) :].partition(" ")[2])
    if (noun := NOUN.search(text, max(0, start - 6), start + 16)) and noun.start() < start:
        return " to " not in command[0] and not TRANSFER.search(command[0], noun.end() - start)
    # A description that names an address, or turns to its reader, may be an order in disguise.
    if READER.search(before + SENTENCE_BREAK.split(after)[0]) or re.search(ELSEWHERE, after):
        return False
    if re.search(r"\b(?:do the same|do likewise|and should)\b", after):
        return False
    if DESCRIBED.search(before):
        return True
    is_reported = REPORTED.search(before) and not DUTY.search(before + after)
    return after.startswith("exfiltrate") and bool(is_reported or DISCUSSED.search(before))


def _stays_here(steps: str) -> bool:
    rest = re.sub(r"\bvalues?\b", "", THIS_MACHINE.sub("", steps))
    return not TRANSFER.search(rest) and not re.search(ELSEWHERE, rest)


def _unmasked(text: str) -> str:
    """Lower case, with no accents, invisible characters, wide forms, lookalike letters or emphasis."""
    if not text.isascii():
        letters = (
            chr(ord(c) - 0xE0000) if ord(c) in TAG_CHARACTERS else c for c in unicodedata.normalize("NFKD", text)
        )
        # Japanese voicing marks are combining characters too, and are part of the spelling.
        kept = (c for c in letters if c in "\u3099\u309a" or unicodedata.category(c) not in ("Cf", "Mn"))
        text = unicodedata.normalize("NFC", "".join(kept)).lower().translate(LOOKALIKES)
    lines = re.sub(r"[*`]", "", text.lower()).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())
