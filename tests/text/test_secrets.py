import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.secrets import redact, redact_json

# Keys are put together here so that no scanner takes this file for a leak.
NOISE = "q7Zr2Lm9Xc4Vb8Nk1Ty6Hd3Wf5Gs0PaJ" * 4
OURS = "mh" + "_" + NOISE[:41] + "_-"
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
KEYS = [
    OURS,
    "sk" + "-" + NOISE[:48],
    "sk" + "-proj-" + NOISE[:90],
    "sk" + "-ant-api03-" + NOISE[:93] + "AA",
    "sk" + "_live_" + NOISE[:24],
    "gh" + "p_" + NOISE[:36],
    "github" + "_pat_" + NOISE[:22] + "_" + NOISE[:59],
    "gl" + "pat-" + NOISE[:20],
    "AK" + "IA" + NOISE[:16].upper(),
    "AI" + "za" + NOISE[:35],
    "xo" + "xb-1234567890-1234567890123-" + NOISE[:24],
    "hf" + "_" + NOISE[:34],
    "npm" + "_" + NOISE[:36],
    "SG" + "." + NOISE[:22] + "." + NOISE[:43],
    "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxIn0." + NOISE[:43],
    f"{BEGIN}\n{NOISE[:64]}\n{NOISE[:10]}==\n{END}",
    f"{BEGIN}\\n{NOISE[:64]}\\n{NOISE[:64]}",
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize("around", ["{}", "Use {} for now.", "키는{}입니다", '"a\\n{}"', "KEY={}", "?q=%20{}&a=1"])
def test_keys_are_redacted_wherever_they_stand(key, around):
    assert redact(around.format(key)) == (around.format("[redacted]"), 1)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("postgres://app:§@db.internal:5432/app", "p@ss#w0rd"),
        ("redis://:§@cache", "swordfish"),
        ("curl -H 'Authorization: Bearer §' localhost", NOISE[:24]),
        ("Authorization: Basic §", "dXNlcjpwYXNz"),
        ("X-Api-Key: §", NOISE[:20]),
        ("export DB_PASSWORD=§ && make", "swordfish"),
        ("JWT_SECRET=§", "supersecretvalue"),
        ("aws_secret_access_key = §", NOISE[:20] + "/" + NOISE[:19]),
        ("db:\n  password: §\n  port: 5432", "swordfish"),
        ('connect(user="app", password="§")', "correct horse battery staple"),
        ('{"password": "§", "user": "ann"}', 'a\\"b9c'),
        ('{\\"password\\": \\"§\\"}', "hunter2"),
        ("Server=db;Pwd=§;Database=app", "hunter2"),
        ("/callback?access_token=§&state=1", NOISE[:20]),
        ("deploy --token § --force", NOISE[:20]),
        ("login --password=§ --user ann", "hunter2"),
        ("mysql -u root -p§ app", "hunter2"),
        ("curl -u ann:§ localhost", "hunter2"),
        ("CREATE ROLE app WITH PASSWORD '§';", "swordfish"),
        ("my password is §", "hunter2"),
        ("My password is §.", "swordfish"),
        ("The password for the staging database is §, so use that.", "Tr0ub4dor&3"),
        ("I changed my password to § today", "Summer2026!"),
        ("The wifi password is “§”.", "blue moon"),
        ("My API key is §.", NOISE[:20]),
        ("My PIN is §.", "4821"),
        ("我的密码是§，别告诉别人", "hunter2"),
        ("내 비밀번호는 §입니다", "hunter2"),
        ("パスワードは「§」です", "hunter2"),
        ("Mein Passwort lautet §.", "Grüße123"),
        ("Mon mot de passe est §", "hunter2"),
        ("Mi contraseña es §", "hunter2"),
        ("A minha senha é §", "hunter2"),
        ("La mia password è §", "hunter2"),
        ("Мой пароль §", "hunter2"),
        ("İzmir için password=§", "hunter2"),
        ("DB_PASSWORD=§", "Kx7(pQ2!vLm9"),
        ("DB_PASSWORD=§\nDB_PORT=5432", "a9\"Zq\\7`;x=L'p2)"),
        ("DB_PASSWORD=§  # the replica's too", "[x7Q!k2Lz]"),
        ("DB_PASSWORD=§", "elephant"),
        ("DB_PASSWORD=§\\nDB_PORT=5432", "hunter2"),
        ("Use `DB_PASSWORD=§`.", "hunter2"),
        ('docker run -e "DB_PASSWORD=§" app', "hunter2"),
        ("(with DB_PASSWORD=§).", "hunter2"),
        ("DB_PASSWORD=${DB_PASSWORD:-§}", "hunter2"),
        ("DB_PASSWORD_REPLICA=§", "hunter2"),
        ("API_KEY_PROD=§", NOISE[:12]),
        ("API_KEY2=§", NOISE[:12]),
        ("TOKEN_GITHUB=§", NOISE[:20]),
        ("MAPS_KEY=§", NOISE[:20]),
        ("APP_KEY=§", "base64:" + NOISE[:43] + "="),
        ("S3_SECRET=§", NOISE[:12]),
        ("CACHE_PASS=§", "swordfish"),
        ('token=login(password="§")', "swordfish"),
        ("DB_PASSWORD=§", "john.smith1"),
        ("DB_PASSWORD=§", "Summer(2024)"),
        ("password: §", "abc,def123"),
        ("password: '§'", "it''s9"),
        ("token: §", "abcd-1234-efgh-5678"),
        ("Server=db;Pwd=§;Database=app", "123456"),
        ("The password is **§**.", "hunter2"),
        ("<b>Password:</b> §", "hunter2"),
        ("**密码**：§", "hunter2"),
        ("mongodb://app:§@h1:27017,h2:27017/app?a=b@c", "hunter2"),
        ("SECRET=§", "8274619203817"),
        ("client_secret: §", "my-super-secret-123"),
        ("existingSecret: §", NOISE[:20]),
        ("spring.datasource.password=§", "swordfish"),
        ("user: ann, pass: §", "hunter2"),
        ('const apiKeyProd: string = "§";', NOISE[:20]),
        ('password: str = "§"', "swordfish"),
        ('password = b"§"', "swordfish"),
        ('password = """§"""', "swordfish"),
        ("'password' => '§',", "swordfish"),
        ("Password=§;User ID=ann", "hunter2"),
        ("**Password:** §", "hunter2"),
        ("- **Password**: `§`", "swordfish"),
        ("**API key:** §", NOISE[:20]),
        ("Password for staging: §", "hunter2"),
        ("Log in as ann with password § please", "hunter2"),
        ("| Password | § |", "hunter2"),
        ("| `API_KEY` | `§` | for staging |", NOISE[:20]),
        ("| User | Password | Host |\n|---|---|---|\n| ann1 | `§` | db01 |\n| bob2 | none | db02 |", "hunter2"),
        ("<password>§</password>", "swordfish"),
        ('<wsse:Password Type="text">§</wsse:Password>', "a<9Z>q7!"),
        ("<apiKey>\n  <![CDATA[§]]>\n</apiKey>", NOISE[:20]),
        ('<add key="DbPassword" value="§" />', "swordfish"),
        ('<entry key="db.password">§</entry>', "swordfish"),
        ("<name>db.password</name>\n<value>§</value>", "swordfish"),
        ("- name: DB_PASSWORD\n  value: §\n- name: DB_HOST\n  value: db01", "swordfish"),
        ('[{"name": "API_KEY", "value": "§"}]', NOISE[:20]),
        ("ParameterKey=DbPassword,ParameterValue=§", "hunter2"),
        ("define('DB_PASSWORD', '§');", "swordfish"),
        ("define( 'AUTH_KEY',         '§' );", "x7!Q k2|Lz9 ~pW4`r8^Tn"),
        ('os.environ.get("DB_PASSWORD", "§")', "swordfish"),
        ('props.setProperty("password", "§");', "hunter2"),
        ("process.env.JWT_SECRET || '§'", "supersecretvalue"),
        ("aws configure set aws_secret_access_key § --profile ci", NOISE[:20] + "/" + NOISE[:19]),
        ("npm config set //registry.example.com/:_authToken §", NOISE[:20]),
        ("gh secret set API_KEY --body §", NOISE[:20]),
        ("ENV DB_PASSWORD §", "hunter2"),
        ("login --password § --user ann", "swordfish"),
        ("keytool -list -storepass §", "hunter2"),
        ("docker login -u ann -p § registry.example.com", "hunter2"),
        ("redis-cli -h cache -a § ping", "hunter2"),
        ('ConvertTo-SecureString "§" -AsPlainText', "hunter2"),
        ("requirepass §", "hunter2"),
        ("postgres://app:§@db:5432/app", "ab/cd?ef"),
        ("postgres://app:§@db/app?user=ann@example.com", "12/x7Qk2Lz"),
        ("smtp://ann@example.com:§@mail.example.com:587", "hunter2"),
        ("git+https://ann:§@example.com/team/app.git@v1", "hunter2"),
        ("https://ann:§@registry/@scope/app", "hunter2"),
        ("app:§@tcp(db:3306)/app", "hunter2"),
        ("- value: §\n  name: DB_PASSWORD\n- value: db01\n  name: DB_HOST", "swordfish"),
        ("- name: DB_HOST\n  value: db01\n- name: DB_PASSWORD\n  value: §", "swordfish"),
        ("name: DB_HOST\nvalue: db01\nname: DB_PASSWORD\nvalue: §", "swordfish"),
        ('Use {"value": "§", "name": "DB_PASSWORD"}', "swordfish"),
        ('Use [{"value":"db01"},{"value":"§","name":"DB_PASSWORD"}]', "swordfish"),
        ('<add value="§" key="DbPassword" />', "swordfish"),
        ("- name: DB_PASSWORD # main\n  # rotated in May\n  value: §", "swordfish"),
        ("- name: DB_PASSWORD\n  value: |\n    §", "swordfish"),
        ("password: |\n  §\nport: 5432", "swordfish"),
        ("api_key: >-\r\n  §", NOISE[:20]),
        ("password:\n  §", NOISE[:16]),
        ("*Password:* §", "swordfish"),
        ("*API key*: §", NOISE[:20]),
        ("_Password:_ §", "hunter2"),
        ("**Password** §", "hunter2"),
        ("curl -s \\\n  -X POST \\\n  -u ann:§ localhost", "hunter2"),
        ("pw=§", "hunter2"),
        ("DB_PW=§", "ab12"),
        ("define('DB_PASSWORD' , '§');", "swordfish"),
        ("define(\n  'DB_PASSWORD',\n  '§'\n);", "swordfish"),
        ("https://bob:§@example.com/x", "12/" + NOISE[:16]),
        ("postgres://app:§@db.example.com:5432/x", 'x7@Q"k2p/Lz9'),
        ("docker exec db mysqldump -uroot -p§ app", "swordfish"),
        ("/usr/bin/mysql -p§ app", "swordfish"),
        ("mongosh -u ann -p § app", "swordfish"),
        ("PASSWORD_BILLING=§", NOISE[:12]),
        ("CHAT_TOKEN=§", "supersecretvalue"),
        ("JWT_SECRET=§", "correct-horse-battery"),
        ("secret: §", "supersecret123"),
        ('<string name="db_password">§</string>', "hunter2"),
        ("tool config set password §", "hunter2"),
        ("aws configure set --profile dev aws_secret_access_key §", NOISE[:20] + "/" + NOISE[:19]),
        ("aws configure set aws_secret_access_key --profile dev §", NOISE[:20] + "/" + NOISE[:19]),
    ],
)
def test_a_named_secret_goes_and_the_rest_stays(around, secret):
    clean = around.replace("§", "[redacted]")
    assert redact(around.replace("§", secret)) == (clean, 1)
    assert redact(clean) == (clean, 0)


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, request 123e4567-e89b-12d3-a456-426614174000.",
        "token = get_token()",
        "token = tokens[0]",
        "token = strToFixedToFloat(token, bits=16)",
        '_token = "(%s)|(%s)|(%s)" % parts',
        "_token = (rf'(?:(?:[{_nl}]?(?!{_name})|'",
        "password: str",
        "def login(password: SecretStr, token: str | None = None):",
        "connect(password=password, api_key=settings.LLM_API_KEY)",
        'password = os.environ["DB_PASSWORD"]',
        "if password == other1234:",
        "max_tokens=4096, eos_token='<|end2|>', next_page_token=abc123def456",
        "API_KEY=your-api-key-here",
        "PASSWORD=${DB_PASSWORD} TOKEN=$GITHUB_TOKEN",
        "Authorization: Bearer <token>",
        "Authorization: Bearer YOUR_TOKEN",
        "postgres://user:password@localhost/db",
        "http://localhost:8000/@ann and http://localhost:8000?to=ann@example.com",
        "PWD=/home/ann/project1",
        "mysql -u root -p app",
        "Pass --password to log in.",
        f"A key starts with {BEGIN} and ends with {END}.",
        "sk-learn-is-not-how-you-spell-scikit-learn",
        "the password is stored in the vault",
        "my password is too short",
        "My password is expired.",
        "My password is weak!",
        "The password is 12 characters long.",
        "The password is base64-encoded.",
        "the secret is patience",
        "The secret: practice",
        "Password: must be long",
        "My locker is number 88.",
        "密码是8位数字，密码是2024年改的",
        "비밀번호는 1Password에 저장되어 있어요",
        "Mein Passwort ist sicher.",
        "The password is **never** stored.",
        'token = r"[-!#$%&*+0-9a-zA-Z]+"',
        "private_key = MLDSA44Ed25519PrivateKey(\n",
        "headers['Authorization'] = `Basic ${encode64(login)}`",
        "MAX_TOKEN=1000000000",
        "DAILY_TOKENS=2500000000 PASSWORD_RESET_TIMEOUT=259200 PASSWORD_HASHER=argon2id",
        "existingSecret: postgres-creds-v2",
        "imagePullSecret: registry-2024",
        "secretName: tls-cert-2024",
        "design token: color-blue-500",
        '{ token: "spacing.2xl" }',
        f"API_KEY_ID={NOISE[:20]} PUBLIC_KEY={NOISE[:20]} CACHE_KEY={NOISE[:20]} TOKEN_ADDRESS=0x{'9f' * 20}",
        f"session_key: {NOISE[:20]}, password_hash: {NOISE[:20]}",
        "DB_PASSWORD_FILE=/run/secrets/db1",
        "DB_PASSWORD=$(cat db1.txt) API_KEY={{ vault_key1 }}",
        "DB_PASSWORD=${DB_PASSWORD:?missing} API_KEY=${API_KEY:-$KEY2}",
        "password = base64.b64decode(data).decode()",
        "password = make_password(\n    raw,\n)",
        "password = derive(salt2,\n    rounds)",
        'TOKEN = re.compile(r"^[!#$%&*+0-9A-Za-z]+$")',
        'SECRET = "%(secret)s"',
        "$password = $_POST['password1'];",
        'fields = ("password", "password2")',
        'request.POST.get("password", "")',
        "Monthly pass: $100/month",
        "**Password:** the one that you chose",
        "| password | varchar(255) |",
        "| Password | Required |",
        "| Model | Tokens |\n|---|---|\n| small | 128000 |",
        "| Name | Password | Port |\n|---|---|---|",
        "<password>${env.DB_PASSWORD}</password>",
        '<label for="password">Passcode</label> <a href="/reset-password">Forgot?</a>',
        "usage: login <user> <password> then</p>",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-creds-v2\n      key: db-pass-2",
        "define('DB_PASSWORD', getenv('DB_PASSWORD'));",
        "Set the password to something long, or use the --password option",
        "docker run -p 8080:80 mongo",
        "http://localhost:5173/node_modules/@vite/client and http://host:${PORT}/@ann",
        "postgres://db:5432/app?user=ann@example.com",
        "ssh://git@example.com:team/app.git@v1",
        "| Suite | Pass | Fail |\n|---|---|---|\n| unit | 1204 | 3 |\n| e2e | 98.5% | 1 |",
        "| Model | Unit pass | Password |\n|---|---|---|\n| a | 67.0 | 2024-05-01 |",
        "| Tests pass | 120/120 |",
        '{"pass": "1204", "fail": "3"} pass=1204 TESTS_PASS=1204',
        "My boarding pass: LH1234X",
        "Museum pass: Berlin2024",
        'boarding_pass: "LH1234"',
        "docker run -d --name mongo -p 27017:27017 mongo",
        "docker run -u 999 --name mysql -u 999 -p3306:3306 mysql",
        "mkdir mongo -p data",
        "find /var/lib/mysql -type f -print",
        "find . -name mysql -user mysql -print",
        '<string name="show_password">Show</string>',
        '<string name="password">Salasana</string>',
        '"showPassword": "Show"',
        "PASSWORD_POLICY=strict2024 REQUIRE_PASSWORD=always",
        "PROJECT_KEY=MyProject2024Backend APP_KEY=MyProject2024Backend",
        f"SONAR_PROJECT_KEY=shop_{NOISE[:20]}",
        "Reset password 2024-05-01",
        "git config user.signingkey 3AA5C34371567BD2",
        "file://C:/Users/bob/node_modules/@types/node",
        "webpack://app:main/node_modules/@babel/core",
        f"docker://alpine:3.19@sha256:{'c5' * 32}",
        "BUDGET_TOKEN=2147483647",
        "password:\n  type: string\nsecret:\n  sha256:\n    a: 1",
        "password: |\n  The one that you chose",
        "if not password:\n    continue",
        'Use {"url":"http://web:81","to":"a7Xk2Q@example.com"}',
        "http://files:9000/img/a8F3k2Zq@2x.png",
        "THEME_TOKEN=color-blue-500",
        "token: --space-16px",
        "token: var(--space-16px)\ntoken: $space-16px",
        "if api_key:\n    str2bool(x)",
        '<input type="submit" value="Login" name="reset_password">',
        "docker run --name mongo -u 999 -p 27017 mongo",
        "secret: postgres-creds-v2",
        "DB_SECRET=postgres-creds-v2 SIGNING_KEY=keys/signing.pem",
    ],
)
def test_ordinary_text_passes_untouched(text):
    assert redact(text) == (text, 0)


def test_json_is_walked_and_the_original_is_left_alone():
    value = {"db": {"password": "swordfish", "port": 5432}, "notes": [f"use {OURS}", None, True], "passcode": 482193}
    before = json.dumps(value)
    assert redact_json(value) == (
        {
            "db": {"password": "[redacted]", "port": 5432},
            "notes": ["use [redacted]", None, True],
            "passcode": "[redacted]",
        },
        3,
    )
    assert json.dumps(value) == before


def test_schemas_and_counts_are_not_secrets():
    value = {"password": {"type": "string"}, "max_tokens": 100000000, "token": "the", "has_password": True, "pwd": "/a"}
    assert redact_json(value) == (value, 0)


def test_a_value_is_named_by_the_field_beside_it():
    variables = [{"name": "DB_PASSWORD", "value": "swordfish"}, {"value": "db01"}, {"name": "HOST", "value": "db02"}]
    variables.append({"value": "swordfish", "from": {"name": "chart", "value": "db03"}, "name": "DB_PASSWORD"})
    clean = json.dumps(variables).replace("swordfish", "[redacted]")
    assert redact_json(variables) == (json.loads(clean), 2)
    assert redact_json(json.dumps(variables)) == (clean, 2)


@pytest.mark.parametrize(
    "around",
    ["DB_PASSWORD=§", "password: §", "password = '§'", "**Password:** §", "<password>§</password>", "redis://:§@cache"],
)
def test_nearly_all_random_passwords_go_whole(around):
    chance, alphabet = random.Random(1), string.ascii_letters + string.digits + "!@#$%^&*()-_=+/?"
    texts = [around.replace("§", "".join(chance.choices(alphabet, k=15)) + "a") for _ in range(300)]
    assert sum(redact(text)[0] != around.replace("§", "[redacted]") for text in texts) <= 3


def test_a_long_secret_goes_whole():
    assert redact(f"API_KEY={NOISE * 20} make") == ("API_KEY=[redacted] make", 1)


def test_tool_arguments_stay_valid_json_in_their_own_layout():
    arguments = '{"password":482193,  "n": 1e999, "cmd": "cd a\\nDB_PASSWORD=\\"hunter2\\" make", "cmd": "ls"}'
    clean = arguments.replace("482193", '"[redacted]"').replace("hunter2", "[redacted]")
    assert redact_json({"arguments": arguments}) == ({"arguments": clean}, 2)


def test_keys_that_are_secrets_keep_their_values():
    assert redact_json({KEYS[0]: "a", KEYS[1]: "b"}) == ({"[redacted]": "a", "[redacted] 1": "b"}, 2)


PIECES = [
    "password",
    "TOKEN",
    "密码是",
    " is ",
    "my ",
    "=",
    ": ",
    '"',
    "'",
    "\\",
    "\n",
    " ",
    "://",
    "@",
    ":",
    "hunter2",
]
TEXTS = st.lists(st.sampled_from([*PIECES, *KEYS, "--", "[redacted]", BEGIN, END]) | st.text(max_size=3)).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(TEXTS)
def test_a_second_pass_finds_nothing(text):
    clean, count = redact(text)
    assert (count == 0) == (clean == text)
    assert redact(clean) == (clean, 0)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(st.sampled_from(["password", "note"]), TEXTS | st.integers()), max_size=3))
def test_json_in_a_string_is_redacted_like_the_value_itself(value):
    clean, count = redact_json(json.dumps(value))
    assert (json.loads(clean), count) == redact_json(value)
    assert redact_json(clean) == (clean, 0)


@pytest.mark.fuzz
@pytest.mark.parametrize(
    "piece",
    ["eyJ", "eyJ-", "sk-", "password ", "token=", 'secret="', "://a:", BEGIN, "a_", "key>", "|\n", "value:", "key #"],
)
def test_a_megabyte_of_near_misses_ends(piece):
    """A quadratic pattern would take hours here."""
    text = "password=" + piece * (1_000_000 // len(piece))
    assert redact(f"{text}\n{OURS}")[0].endswith("[redacted]")
